"""`scrapy crawl domains`: from a blog to the sites around it."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from itemadapter import ItemAdapter, is_item
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from aggregator import config, system
from aggregator.arguments import as_integer
from aggregator.browser.renderer import Renderer
from aggregator.crawl.helped_analyzer import HelpedAnalyzer
from aggregator.crawl.helper import HelperProcess
from aggregator.crawl.member_list import fetch_members
from aggregator.crawl.reader import VisitContext
from aggregator.crawl.report import announcement, next_step, no_seed_complaint, summary
from aggregator.crawl.scheduler import VisitScheduler
from aggregator.errors import AggregatorError, CrawlError, InputError, StorageError
from aggregator.export.directory import prepare_output
from aggregator.items import content, post_records, site_record, string
from aggregator.models.options import Options
from aggregator.models.outcomes import Claim, Read
from aggregator.models.post import last_posted
from aggregator.models.site import Site
from aggregator.net.limiter import SharedLimiter
from aggregator.signals import site_read
from aggregator.spiders.base import GuardedSpider
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import Database
from aggregator.store.directory import privacy
from aggregator.store.directory.listings import count_listed
from aggregator.store.directory.posts import recall
from aggregator.store.directory.refiling import refile_if_due
from aggregator.store.queue.checkpoints import Checkpoints
from aggregator.store.queue.frontier import Frontier, is_seed_server
from aggregator.store.queue.graph import friends_of
from aggregator.store.status import count_shells, count_sites
from aggregator.urls import Url
from aggregator.workers.pool import WorkerPool


class DomainsSpider(GuardedSpider):
    name = "domains"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS": 1000,
        "CONCURRENT_ITEMS": 100,  # as many are stored in one transaction
    }

    frontier: Frontier | None = None
    scheduler: VisitScheduler | None = None
    next_step: str | None = None
    """What the crawl command prints after the summary, unless the run has failed."""
    _browser_advice = ""
    _is_exporting = False
    _pool: WorkerPool | None = None
    _tickets: SharedLimiter | None = None
    _joins_run: tuple[int, int] | None = None
    """In an extra worker, the run to join and how many workers it has."""

    def configure(self, arguments: dict[str, Any]) -> None:
        self._options = Options.parse({name: str(value) for name, value in arguments.items()})
        if self._joins_run:
            self._options = Options(run=self._joins_run[0], workers=self._joins_run[1])
            self.writes_directory = self.shows_progress = False
        depth_limit = as_integer("DEPTH_LIMIT", str(self.settings["DEPTH_LIMIT"] or 0))
        self._options = replace(self._options, depth_limit=depth_limit or None)
        self._in_pipelines: dict[str, tuple[dict[str, Any], Read]] = {}
        self.helper = HelperProcess(
            config.shared_analyzer(self.crawler),
            has_spare_core=system.cores() >= 2 * self._options.workers,
        )
        self.analyzer = HelpedAnalyzer(self.helper)
        self._seed_count = len({seed.likely_site for seed in self._options.seeds})
        self._members_address = self._options.members_address
        for complaint in self._options.bad_seeds:
            self.say(f"warning: seeds: {complaint}")
        self._rules = config.rules(self.settings)
        self._render_mode = config.render_mode(self.settings)
        self.folder = config.output_folder(self.settings)
        location = config.database_location(self.settings)
        prepare_output(self.folder)
        self.db = Database(location)
        refile_if_due(self.db)
        connect = self.crawler.signals.connect
        connect(self._item_scraped, signals.item_scraped)
        connect(self._item_dropped, signals.item_dropped)
        connect(self._item_error, signals.item_error)

    def names_server(self, url: Url) -> bool:
        is_the_lists = self._members_address and url.has_server_of(self._members_address)
        return is_the_lists or is_seed_server(self.db, url)

    async def items(self) -> AsyncIterator[dict[str, Any]]:
        system.on_stop_signal(self.db.reconnector.stop_waiting)
        renderer = Renderer(self.network, self.names_server)
        try:
            if self._render_mode == "always" and not await renderer.is_available():
                raise InputError(f"AGGREGATOR_RENDER=always needs a browser: {renderer.advice}")
            with damage_reported(self.db.location):
                async for item in self._sites(None if self._render_mode == "never" else renderer):
                    yield item
        finally:
            await renderer.close()
            is_off = self._render_mode == "never"
            self._browser_advice = "set AGGREGATOR_RENDER=auto" if is_off else renderer.advice

    async def _sites(self, renderer: Renderer | None) -> AsyncIterator[dict[str, Any]]:
        if self._members_address:
            context = VisitContext(self.fetcher, self._rules, renderer=renderer)
            members = await fetch_members(self._members_address, context)
            self._options = replace(self._options, members=members)
        for complaint in self._options.members.complaints if self._options.members else ():
            self.say(f"warning: members: {complaint}")
        frontier = self.frontier = Frontier(self.db, self._options, self._rules)
        workers = self._options.workers
        if frontier.list_changes:
            self._seed_count += frontier.list_changes.total
        del self._options  # a seeds file can be long
        self._listed_at_start = count_listed(self.db)
        self._pool = WorkerPool(self.crawler, frontier.recorder)
        try:
            if not self._joins_run:
                self.say(announcement(self.db, frontier))
                if renderer and count_shells(self.db) and await renderer.is_available():
                    frontier.queue_shells()
                await self._pool.start(workers, frontier.run.id)
            self.scheduler = self._new_scheduler(frontier, workers, renderer)
            if self.is_stopped:  # while we were starting
                return
            async for claim, read in self.scheduler.sites():
                yield self._hand_on(claim, read)
        finally:
            if not (self.scheduler and self.scheduler.completed):
                self.stop()
            await self._pool.wait()
        if renderer and not (self._joins_run or self.is_stopped) and count_shells(self.db):
            await renderer.is_available()  # to say why not, if only other workers have asked

    def _hand_on(self, claim: Claim, read: Read) -> dict[str, Any]:
        item = _item(claim, read)
        self._in_pipelines[claim.domain] = (item, read)
        self.crawler.signals.send_catch_log(site_read, item=item, claim=claim)
        return item

    def _new_scheduler(
        self, frontier: Frontier, workers: int, renderer: Renderer | None
    ) -> VisitScheduler:
        tickets = self._tickets = SharedLimiter(frontier.exchange_tickets)
        system.calm_garbage_collector()
        checkpoints = Checkpoints(self.db)
        checkpoints.drop_orphans()
        self.helper.outlook.room_for_links = 0 if frontier.run.depth == 0 else frontier.room()
        context = VisitContext(
            self.fetcher,
            frontier.rules,
            self.helper,
            renderer,
            renders_everything=self._render_mode == "always",
            checkpoints=checkpoints,
            recall=partial(recall, self.db),
            recall_friends=partial(friends_of, self.db),
        )
        return VisitScheduler(
            frontier,
            context,
            self.guard,
            most_visits=system.affordable_connections(self.settings.getint("CONCURRENT_REQUESTS")),
            on_workers=lambda living: self.client.share_limits(max(living, workers), tickets),
        )

    def stop(self) -> None:
        super().stop()
        if self.scheduler:
            with suppress(StorageError):  # the next run frees the claims
                self.scheduler.stop()
        self.helper.close()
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
        completed = bool(self.scheduler and self.scheduler.completed and not self.failure)
        frontier.leave(completed=completed and not self._joins_run)
        if self._joins_run:
            return
        counts, done = count_sites(self.db, frontier.run), frontier.recorder.counts
        for name, value in {**counts._asdict(), "new": done.newly_listed}.items():
            self.crawler.stats.set_value(f"aggregator/sites/{name}", value)
        self.summary = summary(
            self.db, frontier, counts, self.folder, self._browser_advice, completed=completed
        )
        if not hasattr(self, "_job"):  # it is a command to type, which scrapyd can't take
            again = f"{system.program()} crawl domains{config.typed_settings(self.settings)}"
            self.next_step = next_step(self.db, frontier, counts, again)
        failed = done.seeds_skipped
        all_failed = len(failed) >= self._seed_count and not (done.newly_listed or done.revisited)
        if completed and failed and (not counts.listed or (self._seed_count and all_failed)):
            self.failure = CrawlError(no_seed_complaint(self.db, failed))

    async def store_item(self, item: ItemAdapter) -> Site:
        """List a site, in one transaction with the end of its visit. Feeds get no hidden one."""
        self._is_exporting = True
        site = privacy.unless_hidden(self.db, await self._list_site(item))
        if site is None:
            raise DropItem("the site is hidden", log_level="DEBUG")
        return site

    async def _list_site(self, item: ItemAdapter) -> Site:
        assert self.scheduler
        record = site_record(item)
        if record["domain"] not in self._in_pipelines:
            raise CrawlError(
                f"a pipeline has changed the `domain` of {record['url']} to "
                f"{record['domain']!r}. It names the site in the crawl, and must be kept"
            )
        _take_posts(item, record, self._in_pipelines[record["domain"]][1])
        site = await self.scheduler.list_site(record, content(item))
        del self._in_pipelines[record["domain"]]
        if site is None:
            raise DropItem("max_sites has been reached", log_level="DEBUG")
        return site

    async def _item_scraped(self, item: Any, response: Response | None) -> None:
        """List a site that the export pipeline never saw, as when it is turned off."""
        if response is None or self.failure:  # without a response it is an extra worker's
            return
        adapter = ItemAdapter(item if is_item(item) else {})
        if self._is_exporting and string(adapter, "domain") not in self._in_pipelines:
            return
        try:
            with suppress(DropItem):
                await self._list_site(adapter)
        except AggregatorError as error:
            self.fail(error)
        except Exception as error:  # left as it is, the site would be awaited for ever
            self.fail(CrawlError(f"a pipeline gave an item that can't be stored: {error!r}"))

    def _item_dropped(self, item: Any, exception: Exception) -> None:
        self._skip(item, f"dropped by a pipeline: {exception}")

    def _item_error(self, item: Any, failure: Failure) -> None:
        self._skip(item, f"error in a pipeline: {type(failure.value).__name__}")

    def _skip(self, item: Any, reason: str) -> None:
        # Scrapy gives back the item that it was given, whose `domain` may have been changed.
        waiting = self._in_pipelines.items()
        domain = next((name for name, (sent, _) in waiting if sent is item), None)
        if domain and self.scheduler and not self.failure:
            del self._in_pipelines[domain]
            try:
                self.scheduler.skip(domain, reason)
            except AggregatorError as error:
                self.fail(error)


def _take_posts(item: ItemAdapter, record: Site, read: Read) -> None:
    """Have the posts stored as the pipelines left them."""
    if item.get("posts") is not None:
        found = read.fields["posts"]
        if item["posts"] != found and (edited := post_records(item, record)) != found:
            read.unedited_posts, read.fields["posts"] = found, edited
        if record["last_posted"] == read.fields["last_posted"]:  # or a pipeline has set it
            record["last_posted"] = last_posted(read.fields["posts"])


def _item(claim: Claim, read: Read) -> dict[str, Any]:
    """`html` is already parsed, since the visit needed its links. It has the text of all pages."""
    return {
        "domain": claim.domain,
        "html": read.document,
        **read.fields,
        "posts": [post | {"tags": list(post["tags"])} for post in read.fields["posts"]],
        "depth": claim.depth,
        "found_on": claim.found_on,
        "fetched_at": system.timestamp(),
    }
