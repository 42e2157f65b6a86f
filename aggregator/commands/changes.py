import argparse
import json

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, refuse_arguments, show_table
from aggregator.strings import plural

CHANGES_DAYS = 30


class Command(ClearErrors, ScrapyCommand):
    """Show which sites are new, gone, back, moved or held."""

    usage = "[--since DATE] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since",
            metavar="DATE",
            default=f"{CHANGES_DAYS} days",
            help="such as 2025-03-31, yesterday or '2 weeks' (default: %(default)s)",
        )
        parser.add_argument("--json", action="store_true", help="a line of JSON for each change")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.store.directory import changes
        from aggregator.text.typed_dates import parse_since

        refuse_arguments(args)
        since = parse_since(opts.since, "--since")
        with self.database(writes=False, exports=False) as db:
            found = changes.since(db, since)
        if opts.json:
            for change in found:
                print(json.dumps(change, ensure_ascii=False))
            return
        period = f"{since:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        print(f"{plural(len(found), 'change') if found else 'No changes'} since {period} (UTC).")
        show_table([(c["at"][:10], c["change"], c["domain"], c["detail"]) for c in found])
