"""Scrapy's `crawl`, made quiet, with errors as one line and an exit status that tells."""

import argparse
import asyncio
import logging
import sys
from collections.abc import Sequence

from scrapy.commands import crawl
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from aggregator import __version__
from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError, suggest
from aggregator.strings import printable

logger = logging.getLogger(__name__)

# At INFO these list versions, settings, components and counters.
_WORDY_LOGGERS = (
    "scrapy.addons",
    "scrapy.crawler",
    "scrapy.extensions.logstats",
    "scrapy.middleware",
    "scrapy.statscollectors",
    "scrapy.utils.log",
)


class Command(ClearErrors, crawl.Command):
    """Crawl the sites around a blog (domains), or scrape one by a JSON plan (plan)."""

    usage = "[options] domains|plan"
    requires_crawler_process = True
    default_settings = {  # noqa: RUF012
        "FEED_STORAGES": dict.fromkeys(("", "file"), "aggregator.exporters.ReportingFileStorage")
    }

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        quieten(self.config)

    def _spider_name(self, args: list[str]) -> str:
        assert self.crawler_process
        names = self.crawler_process.spider_loader.list()
        if not args:
            raise UsageError
        if args[0] not in names:
            raise InputError(f"no spider {args[0]!r}; {suggest(args[0], names)}")
        if args[1:]:
            raise InputError(f"unexpected {args[1]!r}: arguments are given as -a NAME=VALUE")
        return args[0]

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.store.queue.ending import finishing_last

        with finishing_last():
            self._crawl(args, opts)

    def _crawl(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.export.last_copy import protect_last_copy
        from aggregator.spiders.base import GuardedSpider
        from aggregator.spiders.domains import DomainsSpider

        assert self.crawler_process
        name = self._spider_name(args)
        if name == "domains":  # before the spider makes a new database
            folder = config.output_folder(self.config)
            protect_last_copy(folder, config.database_location(self.config), thorough=False)
        if self.config["LOG_FILE"]:
            logger.info("Aggregator %s starts the %s spider", __version__, name)
        crawler = self._create_crawler(name)
        run_to_its_end(self.crawler_process, crawler, **opts.spargs)
        if self.crawler_process.bootstrap_failed or not _ended_well(crawler):
            self.exitcode = 1
        if isinstance(spider := crawler.spider, GuardedSpider):
            lines = list(spider.summary)
            has_failed = self.exitcode or spider.failure  # a feed may fail after the spider closes
            if isinstance(spider, DomainsSpider) and spider.next_step and not has_failed:
                lines.append(spider.next_step)
            self._show(crawler, lines)
            if spider.failure:
                raise spider.failure

    def _show(self, crawler: Crawler, summary: Sequence[str]) -> None:
        feeds_on_stdout = any(
            str(uri).startswith("stdout:") for uri in crawler.settings.getdict("FEEDS")
        )
        for line in summary:
            if crawler.settings["LOG_FILE"]:
                logger.info("%s", line)
            print(printable(line), file=sys.stderr if feeds_on_stdout else sys.stdout)
        sys.stdout.flush()  # before the run counts as finished


def quieten(settings: Settings) -> None:
    """Log only what is worth reading, unless the user has chosen a level."""
    if settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["default"]:
        settings.set("LOG_LEVEL", "INFO" if settings["LOG_FILE"] else "WARNING", "command")
        for name in _WORDY_LOGGERS:  # a filter, since Scrapy resets their levels
            logging.getLogger(name).addFilter(lambda record: record.levelno > logging.INFO)


def run_to_its_end(process: CrawlerProcessBase, crawler: Crawler, /, **arguments: object) -> None:
    """Raises what kept the spider from starting."""
    task = process.crawl(crawler, **arguments)
    process.start()
    if isinstance(task, asyncio.Task) and task.done() and not task.cancelled():
        task.result()


def _ended_well(crawler: Crawler) -> bool:
    from aggregator.spiders.base import GOOD_ENDINGS
    from aggregator.spiders.feed_guard import has_failed_feed

    stats = crawler.stats.get_stats()
    has_failed = has_failed_feed(crawler) or stats.get("finish_reason_error")
    return str(stats.get("finish_reason")).startswith(GOOD_ENDINGS) and not has_failed
