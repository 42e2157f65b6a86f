"""What a crawl shows as it runs: its progress, and Scrapy's line for each item."""

import asyncio
import logging
import sys
import time
from contextlib import suppress
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.logformatter import LogFormatter

from aggregator.errors import StorageError
from aggregator.spiders.base import GuardedSpider
from aggregator.strings import ERASE_LINE

_LIVE_SECONDS = 0.25
_LOG_SECONDS = 30.0
_REST_PER_COUNT = 50  # counting a long queue takes a while
_scraper_logger = logging.getLogger("scrapy.core.scraper")


class Progress:
    """One live line on a terminal, and a line now and then in a log."""

    def __init__(self, crawler: Crawler, spider: GuardedSpider) -> None:
        self.crawler = crawler
        self.spider = spider
        self.live = sys.stderr.isatty()
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (isinstance(crawler.spider, GuardedSpider) and crawler.spider.shows_progress):
            raise NotConfigured
        progress = cls(crawler, crawler.spider)
        crawler.signals.connect(progress.spider_opened, signals.spider_opened)
        crawler.signals.connect(progress.spider_closed, signals.spider_closed)
        return progress

    def spider_opened(self) -> None:
        self._task = asyncio.create_task(self._show())

    def spider_closed(self) -> None:
        if self._task:
            self._task.cancel()
        if self.live:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)

    async def _show(self) -> None:
        started = time.monotonic()
        rest = interval = _LIVE_SECONDS if self.live else _LOG_SECONDS
        with suppress(StorageError):  # the crawl reports that itself
            while True:
                await asyncio.sleep(rest)
                now = time.monotonic()
                done, counts = self.spider.progress()
                line = f"{counts} · {done / (now - started):.1f}/s"
                if self.live:
                    # The cursor goes back to the start, so that a log line overwrites this one.
                    print(f"{ERASE_LINE}{line}", end="\r", file=sys.stderr, flush=True)
                else:
                    self.spider.say(line)
                rest = max(interval, _REST_PER_COUNT * (time.monotonic() - now))


class ThriftyLogFormatter(LogFormatter):
    """Scrapy's loggers take every level, so it makes a record of each item only to discard it."""

    def scraped(self, item: Any, response: Any, spider: Spider) -> Any:
        return super().scraped(item, response, spider) if _shows_debug(_scraper_logger) else None


def _shows_debug(logger: logging.Logger | None) -> bool:
    while logger:
        for handler in logger.handlers:
            if handler.level <= logging.DEBUG:
                return True
        logger = logger.parent
    return False
