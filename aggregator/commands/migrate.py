import argparse

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError


class Command(ClearErrors, ScrapyCommand):
    """Move the output folder's SQLite crawl into PostgreSQL."""

    usage = "[postgresql://...]"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.store.db.database import Database
        from aggregator.store.status import count_sites
        from aggregator.store.transfer import transfer

        if len(args) == 1:
            self.config.set("AGGREGATOR_DATABASE", args[0], "cmdline")
        location = config.database_location(self.config)
        if len(args) > 1 or not isinstance(location, str):
            raise InputError(
                "give one postgresql:// URL, as the argument or as AGGREGATOR_DATABASE"
            )
        self.config.set("AGGREGATOR_DATABASE", "", "cmdline")
        with self.database() as source, Database(location) as target:
            transfer(source, target)
            counts = count_sites(target)
        print(f"{counts.listed:,} listed, {counts.queued:,} queued: now in {target.driver.name}.")
        print(f"Set AGGREGATOR_DATABASE to use it. {source.driver.name} still has the crawl too.")
