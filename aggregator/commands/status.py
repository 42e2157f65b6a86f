import argparse
import json

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, refuse_arguments
from aggregator.strings import one_line


class Command(ClearErrors, ScrapyCommand):
    """Show what is listed, queued and skipped, and why."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print it as JSON")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.store.status import status

        refuse_arguments(args)
        with self.database(writes=False, exports=False) as db:
            now = status(db)
        if opts.json:
            print(json.dumps(now, ensure_ascii=False))
            return
        rows = [
            (now["listed"], f"listed under {now['topics']:,} topics", ""),
            (now["starred"], "", "starred"),
            (now["hidden"], "", "hidden"),
            (now["queued"] + now["further_out"], "queued", ""),
            (now["further_out"], "", "beyond the last run's depth"),
            (now["skipped"], "skipped", ""),
            *((count, "", reason) for reason, count in now["skipped_for"].items()),
            (now["excluded"], "not crawled", ""),
            *((count, "", reason) for reason, count in now["excluded_for"].items()),
        ]
        for count, heading, detail in rows:
            if heading or count:
                print(f"{count:>9,} {heading}" if heading else f"{count:>13,} {one_line(detail)}")
        to_go = f", with {now['remaining']:,} sites to go" if now["remaining"] else ""
        if now["crawl"] != "none":
            print(f"The crawl is {now['crawl']}{'' if now['crawl'] == 'finished' else to_go}.")
