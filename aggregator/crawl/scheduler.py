"""Keeping visits under way, and handing on the sites that they read."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial

from aggregator.crawl.admission import Admission
from aggregator.crawl.batching import BatchWriter, wait_until_writable
from aggregator.crawl.interception import InterceptionDetector
from aggregator.crawl.outage import OutageDetector, State
from aggregator.crawl.reader import VisitContext
from aggregator.crawl.recognition import Recognizer
from aggregator.crawl.visit import Visit
from aggregator.errors import StorageError
from aggregator.models.answers import answer_of
from aggregator.models.outcomes import (
    NOT_A_BLOG,
    Claim,
    Interrupted,
    NoAnswer,
    Outcome,
    Read,
    Section,
    Skipped,
    Unchanged,
)
from aggregator.models.site import Site
from aggregator.net.addresses import AddressGuard
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.recorder import Listing
from aggregator.text.document import Content

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.2


class VisitScheduler:
    def __init__(
        self,
        frontier: Frontier,
        context: VisitContext,
        guard: AddressGuard,
        *,
        most_visits: int,
        on_workers: Callable[[int], None],
    ) -> None:
        """`on_workers` is told from time to time how many processes share the crawl."""
        self._on_workers = on_workers
        self._frontier = frontier
        self._context = context
        self._admission = Admission(most_visits)
        self._news = asyncio.Event()
        self._batch_writer = BatchWriter(frontier.recorder)
        self._interception = InterceptionDetector(
            frontier, self._look_at, self._is_reading_seeds, self._news.set
        )
        self._recognizer = Recognizer(frontier.db, context, self._look_at)
        self._outage = OutageDetector(frontier, context.fetcher, guard, self._news.set, self._blame)
        self._visits: dict[asyncio.Task[Outcome], tuple[Claim, float]] = {}
        self._ended: list[asyncio.Task[Outcome]] = []
        self._handed_on: dict[str, tuple[Claim, Read]] = {}
        self._sections: list[tuple[Claim, Section]] = []
        self._woken_at = float("-inf")
        self._stopped = False
        self.completed = False

    async def sites(self) -> AsyncIterator[tuple[Claim, Read]]:
        """Each site to list. Each must come back to `list_site` or `skip`."""
        frontier = self._frontier
        while not self._stopped:
            self._news.clear()
            ended, self._ended = self._ended, []
            for task in ended:
                if self._stopped:
                    return
                claim, started = self._visits.pop(task)
                outcome = task.result()
                if isinstance(outcome, NoAnswer):
                    self._outage.hold(claim, outcome)
                else:
                    self._interception.check(claim, outcome, started)
            unchanged = []
            while cleared := self._interception.cleared():
                claim, outcome = cleared
                if isinstance(outcome, Read) and outcome.rejection:
                    frontier.recorder.record(claim, outcome.rejection)
                elif isinstance(outcome, Read) and not claim.may_list(outcome.fields["kind"]):
                    frontier.recorder.record(claim, _left_out(outcome, NOT_A_BLOG, final=True))
                elif isinstance(outcome, Unchanged):
                    unchanged.append(claim)
                elif isinstance(outcome, Section):
                    self._sections.append((claim, outcome))
                elif isinstance(outcome, Read):
                    self._handed_on[claim.domain] = (claim, outcome)
                    yield claim, outcome
                elif isinstance(outcome, NoAnswer):
                    failure = Skipped(outcome.reason)
                    if outcome.fake_address:
                        failure = Skipped(outcome.reason, final=True, cause="private")
                    frontier.recorder.record(claim, failure)
                elif isinstance(outcome, Interrupted):
                    reason = f"every page began to give one answer ({answer_of(claim, outcome)})"
                    frontier.recorder.record(claim, Skipped(reason))
                else:
                    frontier.recorder.record(claim, outcome)
            if unchanged:
                frontier.recorder.record_unchanged(unchanged)
            await self._admission.measure_lag()
            await wait_until_writable(frontier.db)
            if self._stopped:
                return
            if self._sections:
                self._sections = frontier.recorder.merge_sections(self._sections)
            self._outage.review(idle=False)
            idle = self._start_visits() and not (self._visits or self._handed_on)
            self._interception.review(idle=idle, storing=bool(self._handed_on))
            if self._interception.is_settled and self._has_ended(idle=idle):
                self._interception.review(idle=True, storing=False)  # slow visits may be left
                if self._interception.is_confirmed:
                    break
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._news.wait()
        self.completed = not self._stopped

    async def list_site(self, record: Site, text: Content) -> Site | None:
        """The record as its curator has it, or None if faster sites have filled the run."""
        claim, read = self._handed_on[record["domain"]]
        record["depth"], record["found_on"] = claim.depth, claim.found_on  # the queue's to say
        site = await self._batch_writer.list_site(Listing(claim, read, record, text))
        self._take_back(claim.domain)
        return site

    def skip(self, domain: str, reason: str) -> None:
        claim, read = self._take_back(domain)
        self._frontier.recorder.record(claim, _left_out(read, reason))

    def _take_back(self, domain: str) -> tuple[Claim, Read]:
        self._news.set()
        return self._handed_on.pop(domain)

    def stop(self) -> None:
        """Break off all visits and queue their sites again."""
        self._stopped = True
        self._news.set()
        visits, self._visits = self._visits, {}
        for task in visits:
            task.cancel()
        held = self._outage.abandon() + self._interception.abandon()
        held += [claim for claim, _ in self._sections]
        self._sections = []
        self._frontier.release([claim for claim, _ in visits.values()] + held)

    def _blame(self, claim: Claim, failure: NoAnswer) -> None:
        self._interception.check(claim, failure, time.monotonic())
        self._news.set()

    def _is_reading_seeds(self) -> bool:
        return any(
            claim.is_seed for claim, _ in (*self._visits.values(), *self._handed_on.values())
        )

    def _has_ended(self, *, idle: bool) -> bool:
        frontier = self._frontier
        if not idle or self._sections:
            return self._has_filled_the_run()
        if self._outage.state is not State.ONLINE:
            self._outage.review(idle=not frontier.others_are_reading())
            return False
        return frontier.is_full or (not frontier.run.forever and frontier.is_exhausted())

    def _has_filled_the_run(self) -> bool:
        """Whether all that is left are slow visits whose places others have taken."""
        return (
            not self._handed_on
            and self._frontier.is_full
            and not any(claim.is_revisit for claim, _ in self._visits.values())
            and self._outage.state is State.ONLINE
        )

    def _start_visits(self) -> bool:
        """Returns whether there was nothing to start."""
        now = time.monotonic()
        if now - self._woken_at > _TICK_SECONDS:
            self._woken_at = now
            self._frontier.queue_due_sites()
            self._on_workers(self._frontier.worker_count)
        if self._outage.should_pause or self._interception.should_pause:
            return True
        helper = self._context.helper
        backlog = len(self._handed_on) + (helper.backlog if helper else 0)
        if not (room := self._admission.room(self._visits.values(), backlog)):
            return False
        claims = self._frontier.claim(room)
        if helper:
            helper.expect(len(claims))
        for claim in claims:
            if claim.home.is_on_platform and self._frontier.worker_count > 1:
                self._context.fetcher.take_over(claim.home)
            task = asyncio.create_task(self._visit(claim))
            task.add_done_callback(self._on_end)
            self._visits[task] = (claim, now)
        return not claims

    def _on_end(self, task: asyncio.Task[Outcome]) -> None:
        self._ended.append(task)
        self._news.set()

    async def _visit(self, claim: Claim) -> Outcome:
        outcome = await self._look_at(claim, partial(self._make_way, claim))
        self._admission.note_end(claim)
        checked = await self._recognizer.check(claim, outcome)
        checked.over_http = outcome.over_http
        return checked

    def _make_way(self, claim: Claim) -> None:
        self._frontier.mark_late(claim)
        if self._context.fetcher.has_timed_out(claim.home):
            self._admission.note_stall(claim)

    async def _look_at(self, claim: Claim, on_stall: Callable[[], None] = lambda: None) -> Outcome:
        try:
            return await Visit(claim, self._context, on_stall).run()
        except StorageError:
            raise
        except Exception as error:  # a page that trips us up costs one site, not the crawl
            logger.exception("Error while reading %s", claim.domain)
            return Skipped(f"internal error: {type(error).__name__}", cause="unchecked")


def _left_out(read: Read, reason: str, *, final: bool = False) -> Skipped:
    return Skipped(reason, read.links, final, cause="unchecked", link_roles=read.link_roles)
