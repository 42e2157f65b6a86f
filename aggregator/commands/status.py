import argparse
import json
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, refuse_arguments
from aggregator.strings import one_line, plural

if TYPE_CHECKING:
    from aggregator.store.status import Status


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
            (now["listed"], f"listed under {plural(now['topics'], 'topic')}", ""),
            (now["starred"], "", "starred"),
            (now["hidden"], "", "hidden"),
            (now["held"], "", "held, having turned into something else"),
            (now["failing"], "", "could not be read at the last visit"),
            (now["candidates"], "", "candidates, not published unless approved"),
            *(_member_rows(now) if now["members"] else ()),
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
        if now["crawl"] != "none":
            print(f"The crawl is {now['crawl']}{_what_is_left(now)}.")


def _member_rows(now: "Status") -> list[tuple[int, str, str]]:
    return [
        (now["published"], "published", ""),
        (now["members"], "members", ""),
        (now["members_unlisted"], "", "not listed"),
    ]


def _what_is_left(now: "Status") -> str:
    if now["crawl"] == "finished":
        further = plural(now["further_out"], "site")
        return f" as far as its depth, with {further} further out" if now["further_out"] else ""
    if now["remaining"] == 0 and now["crawl"] == "stopped":
        return f" at its max_sites, with {plural(now['queued'], 'site')} still queued"
    return f", with {plural(now['remaining'], 'site')} to go" if now["remaining"] else ""
