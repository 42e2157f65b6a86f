import argparse
import sys

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, add_result_options, site_heading
from aggregator.errors import InputError
from aggregator.strings import one_line

_LINKS_SHOWN = 5


class Command(ClearErrors, ScrapyCommand):
    """Rank sites by the topics and links that they share with one."""

    usage = "[--json] [--limit N] DOMAIN"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_result_options(parser)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.files import json_line
        from aggregator.store.directory.lookup import listed_site
        from aggregator.store.directory.similar import similar_sites

        if len(args) != 1:
            raise InputError(f"usage: scrapy similar {self.usage}")
        with self.database(writes=False, exports=False) as db:
            found = similar_sites(db, listed_site(db, args[0])[0], opts.limit)
        for site, _, topics, links in found:
            if opts.json:
                sys.stdout.write(json_line(site))
                continue
            print(site_heading(site))
            if topics:
                print(f"  Also on {one_line(', '.join(topics))}")
            if links:
                more = f" and {len(rest)} more" if (rest := links[_LINKS_SHOWN:]) else ""
                print(f"  Also links to {', '.join(links[:_LINKS_SHOWN])}{more}")
        if not found:
            print("No site shares a topic or a link with it.", file=sys.stderr)
