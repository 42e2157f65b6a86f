"""What both spiders share: guarded, polite downloads through Scrapy's engine."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from aggregator import config
from aggregator.crawl.helper import HelperProcess
from aggregator.errors import AggregatorError, CrawlError
from aggregator.net.addresses import AddressGuard
from aggregator.net.client import HttpClient
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Query, Reply
from aggregator.net.network import Network
from aggregator.signals import export_failed
from aggregator.strings import ERASE_LINE, printable
from aggregator.urls import Url

START_SCHEME = "aggregator"
_HANDLERS = {
    START_SCHEME: "aggregator.handlers.StartHandler",
    "http": "aggregator.handlers.GuardedDownloadHandler",
    "https": "aggregator.handlers.GuardedDownloadHandler",
}
# net/ does the work of these, and knows what they can't: which site a request is for, and
# which address it goes to.
_REPLACED = (
    "downloadtimeout.DownloadTimeoutMiddleware",
    "httpauth.HttpAuthMiddleware",
    "httpcompression.HttpCompressionMiddleware",
    "offsite.OffsiteMiddleware",
    "redirect.MetaRefreshMiddleware",
    "redirect.RedirectMiddleware",
    "retry.RetryMiddleware",
    "robotstxt.RobotsTxtMiddleware",
)


class GuardedSpider(Spider):
    """Subclasses give `configure`, `names_server`, `items`, `store_item` and `progress`."""

    writes_directory = shows_progress = True
    is_stopped = False
    summary: Sequence[str] = ()
    """What the crawl command prints at the end."""
    guard: AddressGuard
    network: Network
    helper: HelperProcess | None = None
    failure: AggregatorError | None = None
    """What stopped the crawl. The crawl command prints it and exits non-zero."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Arguments that start with "_" are scrapyd's.
        passed = {name: kwargs.pop(name) for name in list(kwargs) if name.startswith("_")}
        spider = super().from_crawler(crawler, *args, **passed)
        spider._fit_downloader(crawler.settings)
        config.check_settings(crawler.settings)
        spider.network = config.network(crawler.settings)
        spider.guard = AddressGuard(spider.network.allowed_networks, spider.names_server)
        config.shared_analyzer(crawler)  # its settings are checked before anything is written
        spider.configure(kwargs)
        crawler.signals.connect(spider.fail, export_failed)
        crawler.signals.connect(spider._close_client, signals.engine_stopped)
        return spider

    def _fit_downloader(self, settings: BaseSettings) -> None:
        """Entry by entry, so that a user's own handlers and middlewares add to ours."""
        additions: dict[str, dict[str, Any]] = {
            "DOWNLOAD_HANDLERS": _HANDLERS,
            "DOWNLOADER_MIDDLEWARES": {
                f"scrapy.downloadermiddlewares.{n}": None for n in _REPLACED
            },
            # One slot for all: Scrapy would keep one for every host, for minutes.
            "DOWNLOAD_SLOTS": {self.name: {"concurrency": 2**31, "delay": 0}},
        }
        for name, ours in additions.items():
            settings.set(name, ours | settings.getdict(name), settings.maxpriority())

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
        yield Request(f"{START_SCHEME}://{self.name}", self._run, dont_filter=True)

    async def _run(self, _: Response) -> AsyncIterator[Any]:
        watcher = asyncio.create_task(self._stop_with_engine())
        try:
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
        return Fetcher(self._download, agent=self.network.robots_agent, delay=self.network.delay)

    async def _download(self, query: Query) -> Reply:
        request = Request(
            str(query.url),
            method=query.method,
            headers=query.headers,
            body=query.body,
            meta={
                "download_slot": self.name,
                "download_maxsize": query.max_bytes or self._max_bytes,
                "verbatim_url": True,
            },
        )
        response = await self.crawler.engine.download_async(request)
        headers = {
            name.decode("latin-1").lower(): b"\n".join(values).decode("utf-8", "surrogateescape")
            for name, values in response.headers.items()
        }
        return Reply(
            query.url, response.status, headers, response.body, "truncated" in response.flags
        )

    @cached_property
    def _max_bytes(self) -> int:
        return self.settings.getint("DOWNLOAD_MAXSIZE") or 2**62

    async def _stop_with_engine(self) -> None:
        """On Ctrl-C the engine waits for us, and sends no signal. It only takes no more work."""
        engine = self.crawler.engine
        while engine.running and (engine.downloader.needs_backout() or not engine.needs_backout()):
            await asyncio.sleep(0.1)
        self.stop()

    async def _close_client(self) -> None:
        if "client" in vars(self):
            await self.client.close()
