import argparse
import sys

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, add_result_options, site_heading
from aggregator.errors import InputError
from aggregator.strings import one_line, printable


class Command(ClearErrors, ScrapyCommand):
    """Search the directory."""

    usage = "[--json] [--limit N] WORD..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_result_options(parser)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.files import json_line
        from aggregator.store.directory.search import search

        if not args:
            raise InputError(f"usage: scrapy search {self.usage}")
        with self.database(writes=False, exports=False) as db:
            hits = search(db, " ".join(args), opts.limit)
        bold = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
        for site, _, snippet in hits:
            if opts.json:
                sys.stdout.write(json_line(site))
                continue
            print(site_heading(site))
            topics = one_line(" · ".join(keyword["word"] for keyword in site["keywords"]))
            pieces = (
                (bold if matches else "{}").format(printable(text)) for text, matches in snippet
            )
            for line in filter(None, ["".join(pieces), topics]):
                print(f"  {line}")
        if not hits:
            print("No site matches.", file=sys.stderr)
