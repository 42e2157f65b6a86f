"""`scrapy crawl domains`: from a blog to the sites around it."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from twisted.python.failure import Failure

from aggregator import config, system
from aggregator.browser.renderer import Renderer, install_command
from aggregator.crawl.parsing import Parser
from aggregator.crawl.reader import VisitContext
from aggregator.crawl.report import announcement, summary
from aggregator.crawl.scheduler import VisitScheduler
from aggregator.errors import AggregatorError, CrawlError, InputError, StorageError
from aggregator.export.directory import prepare_output
from aggregator.extensions import say
from aggregator.items import ClaimedItem, SiteItem
from aggregator.models.options import Options
from aggregator.models.outcomes import Claim, Read
from aggregator.net.limiter import SharedLimiter
from aggregator.pipelines import fields
from aggregator.pipelines.records import site_record
from aggregator.signals import site_read
from aggregator.spiders.base import GuardedSpider
from aggregator.store.db.database import Database
from aggregator.store.directory.counts import count_listed
from aggregator.store.queue.frontier import Frontier, is_seed_server
from aggregator.store.status import count_shells, count_sites
from aggregator.text.document import PageText
from aggregator.urls import Url
from aggregator.workers.pool import WorkerPool


class DomainsSpider(GuardedSpider):
    name = "domains"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS": 1000,
        "CONCURRENT_ITEMS": 32,  # as many are stored in one transaction
    }

    frontier: Frontier | None = None
    walk: VisitScheduler | None = None
    _pool: WorkerPool | None = None
    _tickets: SharedLimiter | None = None
    _member_of: tuple[int, int] | None = None
    """In an extra worker, the run to join and how many workers it has."""

    def configure(self, arguments: dict[str, Any]) -> None:
        self._options = Options.parse({name: str(value) for name, value in arguments.items()})
        if self._member_of:
            self._options = Options(run=self._member_of[0], workers=self._member_of[1])
            self.writes_directory = self.shows_progress = False
        self._seed_count = len({seed.site for seed in self._options.seeds})
        self._rules = config.rules(self.settings)
        self._render_mode = config.render_mode(self.settings)
        self.folder = config.output_folder(self.settings)
        location = config.database_location(self.settings)
        prepare_output(self.folder)
        self.db = Database(location)
        connect = self.crawler.signals.connect
        connect(self._item_scraped, signals.item_scraped)
        connect(self._item_dropped, signals.item_dropped)
        connect(self._item_error, signals.item_error)

    def names_server(self, url: Url) -> bool:
        return is_seed_server(self.db, url)

    async def items(self) -> AsyncIterator[SiteItem]:
        system.on_stop_signal(self.db.reconnector.stop_waiting)
        renderer = Renderer(self.network, self.names_server)
        try:
            if self._render_mode == "always" and not await renderer.is_available():
                raise InputError(f"AGGREGATOR_RENDER=always needs a browser: {install_command()}")
            async for item in self._sites(None if self._render_mode == "never" else renderer):
                yield item
        finally:
            await renderer.close()

    async def _sites(self, renderer: Renderer | None) -> AsyncIterator[SiteItem]:
        frontier = self.frontier = Frontier(self.db, self._options, self._rules)
        workers = self._options.workers
        del self._options  # a seeds file can be long
        self._listed_at_start = count_listed(self.db)
        self._pool = WorkerPool(self.crawler, frontier.recorder)
        try:
            if not self._member_of:
                say(self.crawler, announcement(self.db, frontier))
                if renderer and count_shells(self.db) and await renderer.is_available():
                    frontier.queue_shells()
                await self._pool.start(workers, frontier.run.id)
            self.walk = self._new_walk(frontier, workers, renderer)
            if self.is_stopped:  # while we were starting
                return
            async for claim, read in self.walk.sites():
                item = _item(claim, read)
                self.crawler.signals.send_catch_log(site_read, item=item, claim=claim)
                yield item
        finally:
            if not (self.walk and self.walk.completed):
                self.stop()
            await self._pool.wait()

    def _new_walk(
        self, frontier: Frontier, workers: int, renderer: Renderer | None
    ) -> VisitScheduler:
        has_spare_core = system.cores() >= 2 * workers
        parser = Parser(config.shared_analyzer(self.crawler) if has_spare_core else None)
        tickets = self._tickets = SharedLimiter(frontier.exchange_tickets)
        system.calm_garbage_collector()
        return VisitScheduler(
            frontier,
            VisitContext(
                self.fetcher, frontier.rules, parser, renderer, self._render_mode == "always"
            ),
            self.guard,
            most_visits=system.affordable_connections(self.settings.getint("CONCURRENT_REQUESTS")),
            on_workers=lambda living: self.client.share_limits(max(living, workers), tickets),
        )

    def stop(self) -> None:
        super().stop()
        if self.walk:
            with suppress(StorageError):  # the next run frees the claims
                self.walk.stop()
        if self._tickets:
            self._tickets.close()
        if self._pool:
            self._pool.stop()

    def progress(self) -> tuple[int, str]:
        counts = count_sites(self.db)
        done = counts.listed - self._listed_at_start if self.frontier else 0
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

    def _conclude(self, frontier: Frontier) -> None:
        completed = bool(self.walk and self.walk.completed and not self.failure)
        frontier.leave(completed=completed and not self._member_of)
        if self._member_of:
            return
        counts, tally = count_sites(self.db), frontier.recorder.counts
        for name, value in {**counts._asdict(), "new": tally.newly_listed}.items():
            self.crawler.stats.set_value(f"aggregator/sites/{name}", value)
        again = f"{system.program()} crawl domains{config.typed_settings(self.settings)}"
        self.summary = summary(self.db, frontier, counts, self.folder, again, completed=completed)
        if hasattr(self, "_job"):  # the last line is a command to type, which scrapyd can't take
            self.summary = self.summary[:-1]
        failed = tally.seeds_skipped
        all_failed = len(failed) >= self._seed_count and not (tally.newly_listed or tally.revisited)
        if completed and failed and (not counts.listed or (self._seed_count and all_failed)):
            self.failure = CrawlError(f"no seed could be listed ({failed[0]})")

    async def _item_scraped(self, item: Any) -> None:
        await self._settle(item)

    async def _item_dropped(self, item: Any, exception: Exception) -> None:
        await self._settle(item, f"dropped by a pipeline: {exception}")

    async def _item_error(self, item: Any, failure: Failure) -> None:
        await self._settle(item, f"error in a pipeline: {type(failure.value).__name__}")

    async def _settle(self, item: Any, problem: str | None = None) -> None:
        """End the visit of a site that the export pipeline never stored."""
        adapter = ItemAdapter(item)
        domain = getattr(item, "claimed_as", None) or fields.string(adapter, "domain")
        if self.failure or not (self.walk and self.walk.awaits(domain)):
            return
        try:
            if problem:
                self.walk.skip(domain, problem)
            else:  # that pipeline is turned off
                await self.walk.list_site(
                    site_record(adapter), PageText.from_text(fields.text(adapter))
                )
        except AggregatorError as error:
            self.fail(error)


def _item(claim: Claim, read: Read) -> SiteItem:
    item = ClaimedItem(
        domain=claim.domain,
        url=str(read.url),
        html=read.document,
        links=[url.site for url in read.links],
        feeds=read.feeds,
        rendered=read.rendered,
        depth=claim.depth,
        found_on=claim.found_on,
        fetched_at=system.timestamp(),
    )
    item.claimed_as = claim.domain
    return item
