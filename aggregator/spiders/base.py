"""What both spiders share: guarded, polite downloads through Scrapy's engine."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import cached_property
from traceback import clear_frames
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest, UsageError
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.internet.defer import Deferred

from aggregator import config
from aggregator.crawl.helped_analyzer import HelpedAnalyzer
from aggregator.errors import AggregatorError, CrawlError
from aggregator.net.addresses import AddressGuard
from aggregator.net.client import HttpClient
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Busy, Ignored, Query, Reply
from aggregator.net.network import Network
from aggregator.signals import export_failed
from aggregator.spiders.downloader import (
    fit_downloader,
    forbid_fast_stop,
    ignored_settings,
    leave_out,
)
from aggregator.spiders.feed_guard import FeedGuard, choose_feed_mode
from aggregator.spiders.messages import REPLY, as_reply, as_request
from aggregator.spiders.shortcut import Shortcut
from aggregator.strings import ERASE_LINE, printable
from aggregator.system import calm_garbage_collector
from aggregator.urls import Url

START_URL = "aggregator://start"
GOOD_ENDINGS = ("finished", "shutdown", "closespider_")
_REMOTE_CONTROL = "scrapy.extensions.remote_control.RemoteControl"


class GuardedSpider(Spider):
    """Subclasses give `configure`, `names_server`, `items`, `store_item` and `progress`."""

    writes_directory = shows_progress = True
    is_stopped = False
    summary: Sequence[str] = ()
    """What the crawl command prints at the end."""
    guard: AddressGuard
    network: Network
    analyzer: HelpedAnalyzer | None = None
    failure: AggregatorError | None = None
    """What stopped the crawl. The crawl command prints it and exits non-zero."""
    _feed_guard: FeedGuard

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        # `fetch`, `view` and `parse` replace start(), and `shell` alone sets a filter.
        is_shell = settings.getpriority("DUPEFILTER_CLASS") == SETTINGS_PRIORITIES["command"]
        if is_shell or cls.start.__module__.startswith("scrapy.commands"):
            raise UsageError(f"the {cls.name} spider runs only under `crawl`", print_help=False)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Arguments that start with "_" are scrapyd's.
        passed = {name: kwargs.pop(name) for name in list(kwargs) if name.startswith("_")}
        spider = super().from_crawler(crawler, *args, **passed)
        config.check_settings(crawler.settings)
        spider.network = config.network(crawler.settings)
        ignored = list(ignored_settings(crawler.settings, spider.name))
        crawler.settings.set("USER_AGENT", spider.network.user_agent, "cmdline")  # with the contact
        fit_downloader(crawler.settings, spider.name)
        choose_feed_mode(crawler.settings)
        spider._feed_guard = FeedGuard(crawler, spider.fail)  # it must hear of a feed's end first
        if not crawler.settings.getbool("REMOTE_CONTROL_ENABLED"):  # it imports aiohttp
            leave_out(crawler.settings, "EXTENSIONS_BASE", [_REMOTE_CONTROL])
        spider.guard = AddressGuard(spider.network.allowed_networks, spider.names_server)
        config.shared_analyzer(crawler)  # its settings are checked before anything is written
        spider.configure(kwargs)
        if spider.shows_progress:  # an extra worker would repeat them
            for line in ignored:
                spider.say(f"warning: {line}")
        crawler.signals.connect(spider.fail, export_failed)
        crawler.signals.connect(spider._close_client, signals.engine_stopped)
        return spider

    @staticmethod
    def close(spider: Spider, reason: str, error: bool = False) -> Deferred[None] | None:
        assert isinstance(spider, GuardedSpider)
        if error or not reason.startswith(GOOD_ENDINGS):
            spider.fail(_closed_for(reason))
        return Spider.close(spider, reason)

    def configure(self, arguments: dict[str, Any]) -> None:
        """Read the `-a` arguments. Raises InputError."""
        raise NotImplementedError

    def names_server(self, url: Url) -> bool:
        """Whether the user named this server, which may then have a private address."""
        raise NotImplementedError

    def items(self) -> AsyncIterator[Any]:
        raise NotImplementedError

    async def store_item(self, item: ItemAdapter) -> Mapping[str, Any]:
        """Store an item for the export pipeline, and return its line of JSON."""
        raise NotImplementedError

    def say(self, message: str | None) -> None:
        """Tell the user, whatever the log level. The log file, if any, is told too."""
        if message:
            if self.settings["LOG_FILE"]:
                self.logger.info("%s", message)
            erase = ERASE_LINE if sys.stderr.isatty() else ""
            print(erase + printable(message), file=sys.stderr, flush=True)

    def stop(self) -> None:
        """Break off whatever is under way. May be called more than once."""
        self.is_stopped = True

    def progress(self) -> tuple[int, str]:
        """How many items this run has given, and a line of counts."""
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        # Items come from a callback, because the engine never finishes closing if it is
        # stopped while an item from start() is in the pipelines.
        # It is the errback too, since a user's middleware may drop the response.
        meta = {"dont_cache": True}
        yield Request(START_URL, self._run, errback=self._run, meta=meta, dont_filter=True)

    async def _run(self, _: object) -> AsyncIterator[Any]:
        calm_garbage_collector()
        forbid_fast_stop(self.crawler.engine.downloader)
        watcher = asyncio.create_task(self._stop_with_engine())
        try:
            self._feed_guard.start()
            async for item in self.items():
                yield item
        except AggregatorError as error:
            self.fail(error)
        except Exception as error:
            self.fail(CrawlError(f"internal error: {error!r}"))
            raise
        finally:
            watcher.cancel()
            self.stop()

    def fail(self, error: AggregatorError) -> None:
        self.failure = self.failure or error
        self.stop()

    @cached_property
    def client(self) -> HttpClient:
        return self.network.client(self.guard)

    @cached_property
    def fetcher(self) -> Fetcher:
        network = self.network
        return Fetcher(self._download, network.robots_agent, network.pace, network.host_paces)

    @cached_property
    def _shortcut(self) -> Shortcut:
        return Shortcut(self.crawler, self.client)

    async def _download(self, query: Query) -> Reply:
        if self._shortcut.takes(query):
            return await self._shortcut.download(query)
        request = as_request(query)
        try:
            response = await self.crawler.engine.download_async(request)
        except IgnoreRequest as error:
            clear_frames(error.__traceback__)  # Scrapy waits for the response to be freed
            raise Ignored(request.meta.get(REPLY)) from None
        except CloseSpider as error:
            self.fail(_closed_for(error.reason))
            await asyncio.sleep(0)  # to be cancelled, if stopping does that to us
            raise Busy("the crawl was stopped") from None
        return as_reply(query, request, response)

    async def _stop_with_engine(self) -> None:
        """On Ctrl-C the engine waits for us, and sends no signal."""
        while self.crawler.engine.running:
            await asyncio.sleep(0.1)
        self.stop()

    async def _close_client(self) -> None:
        if "client" in vars(self):
            await self.client.close()


def _closed_for(reason: str) -> CrawlError:
    return CrawlError(f"a component has closed the spider: {reason}")
