import argparse

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError
from aggregator.strings import one_line


class Command(ClearErrors, ScrapyCommand):
    """Show the links from a seed to a site, or why it was left out."""

    usage = "DOMAIN"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.store.directory.lookup import standing

        if len(args) != 1:
            raise InputError(f"usage: scrapy why {self.usage}")
        with self.database(writes=False, exports=False) as db:
            site = standing(db, args[0])
        failing = ", but its last visit failed" if site.status in ("listed", "hidden") else ""
        reason = f"{failing}: {site.reason}" if site.reason else ""
        print(one_line(f"{site.domain} is {site.status}{reason}"))
        print(" → ".join(site.chain) if site.depth else "It is a seed.")
