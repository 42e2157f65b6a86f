import argparse
import sys

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, refuse_arguments


class Command(ClearErrors, ScrapyCommand):
    """Work out the stored sites' keywords and subjects again, with no new crawl."""

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.export.directory import Directory
        from aggregator.store.directory.rerank import rerank
        from aggregator.store.directory.search_index import catch_up

        refuse_arguments(args)
        pipelines = self.config.getdict("ITEM_PIPELINES")
        for name in (name for name, order in pipelines.items() if order is not None):
            if not str(name).startswith("aggregator."):
                print(f"warning: rerank runs no pipeline, so {name} has no say", file=sys.stderr)
        with self.database() as db:
            changed, total = rerank(db, config.analyzer(self.config))
            catch_up(db)
            folder = config.output_folder(self.config)
            Directory(db, folder).refresh()
        print(f"{changed:,} of {total:,} sites changed. Read {folder / 'index.md'}.")
