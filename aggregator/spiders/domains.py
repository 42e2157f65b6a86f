"""`scrapy crawl domains`: from a blog to the sites around it."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from filelock import FileLock, Timeout
from itemadapter import ItemAdapter
from scrapy import signals
from twisted.python.failure import Failure

from aggregator import config, system
from aggregator.crawl.options import Options
from aggregator.crawl.parsing import Parser
from aggregator.crawl.reader import Means
from aggregator.crawl.report import announcement, summary
from aggregator.crawl.walk import Walk
from aggregator.errors import CrawlError, InputError, StorageError
from aggregator.export.directory import prepare_output
from aggregator.extensions.progress import say
from aggregator.items import VisitedSite
from aggregator.spiders.base import GuardedSpider
from aggregator.store.counts import count_sites
from aggregator.store.database import FILE_NAME, Database
from aggregator.store.frontier import Frontier, is_seed_server
from aggregator.urls import Url


class DomainsSpider(GuardedSpider):
    name = "domains"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS": 1000,
        "CONCURRENT_ITEMS": 2,  # longer bursts of pipeline work leave the parsing process idle
    }

    frontier: Frontier | None = None
    _walk: Walk | None = None

    def configure(self, arguments: dict[str, Any]) -> None:
        self._options = Options.parse({name: str(value) for name, value in arguments.items()})
        self._seed_count = len({seed.site for seed in self._options.seeds})
        self._rules = config.rules(self.settings)
        self.folder = config.output_folder(self.settings)
        prepare_output(self.folder)
        self._lock = FileLock(self.folder / ".crawl.lock", blocking=False)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"another crawl is running in {self.folder}: wait for it to end, "
                "or choose another folder with -s AGGREGATOR_OUTPUT=DIR"
            ) from None
        self.db = Database(self.folder / FILE_NAME)
        connect = self.crawler.signals.connect
        connect(self._item_scraped, signals.item_scraped)
        connect(self._item_dropped, signals.item_dropped)
        connect(self._item_error, signals.item_error)

    def names_server(self, url: Url) -> bool:
        return is_seed_server(self.db, url)

    async def items(self) -> AsyncIterator[VisitedSite]:
        frontier = self.frontier = Frontier(self.db, self._options, self._rules)
        del self._options  # a seeds file can be long
        say(self.crawler, announcement(self.db, frontier))
        tokenizer = config.shared_analyzer(self.crawler).tokenizer
        system.calm_garbage_collector()
        self._walk = Walk(
            frontier,
            Means(self.fetcher, frontier.rules, Parser(tokenizer if system.cores() > 1 else None)),
            self.guard,
            most_visits=system.affordable_connections(self.settings.getint("CONCURRENT_REQUESTS")),
        )
        async for claim, read in self._walk.sites():
            item = VisitedSite(
                domain=claim.domain,
                url=str(read.url),
                html=read.document,
                links=[url.site for url in read.links],
                feeds=read.feeds,
                depth=claim.depth,
                found_on=claim.found_on,
                fetched_at=system.timestamp(),
            )
            item.ledger, item.claim, item.read = frontier.ledger, claim, read
            yield item

    def stop(self) -> None:
        if self._walk:
            with suppress(StorageError):  # the next run frees the claims
                self._walk.stop()

    def progress(self) -> tuple[int, str]:
        counts = count_sites(self.db)
        done = self.frontier.ledger.newly_listed if self.frontier else 0
        return (
            done,
            f"{counts.listed:,} listed · {counts.queued:,} queued · {counts.skipped:,} skipped",
        )

    def closed(self, reason: str) -> None:
        self.stop()
        try:
            with self.db:
                if self.frontier:
                    self._conclude(self.frontier)
        except StorageError as error:
            self.fail(error)
        finally:
            self._lock.release()

    def _conclude(self, frontier: Frontier) -> None:
        completed = bool(self._walk and self._walk.completed and not self.failure)
        frontier.leave(completed=completed)
        counts, ledger = count_sites(self.db), frontier.ledger
        for name, value in {**counts._asdict(), "new": ledger.newly_listed}.items():
            self.crawler.stats.set_value(f"aggregator/sites/{name}", value)
        again = f"{system.program()} crawl domains{config.typed_settings(self.settings)}"
        self.summary = summary(self.db, frontier, counts, self.folder, again, completed=completed)
        failed = ledger.seeds_left_out
        all_failed = len(failed) >= self._seed_count and not (
            ledger.newly_listed or ledger.revisited
        )
        if completed and failed and (not counts.listed or (self._seed_count and all_failed)):
            self.failure = CrawlError(f"no seed could be listed ({failed[0]})")

    def _item_scraped(self, item: Any) -> None:
        self._settle(item)

    def _item_dropped(self, item: Any, exception: Exception) -> None:
        is_full = self.frontier and self.frontier.is_full
        self._settle(item, None if is_full else f"dropped by a pipeline: {exception}")

    def _item_error(self, item: Any, failure: Failure) -> None:
        self._settle(item, f"error in a pipeline: {type(failure.value).__name__}")

    def _settle(self, item: Any, problem: str | None = None) -> None:
        if self._walk:
            try:
                self._walk.settled(ItemAdapter(item)["domain"], None if self.failure else problem)
            except StorageError as error:
                self.fail(error)
