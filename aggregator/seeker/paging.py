"""One list's pages, and why they ended."""

import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from aggregator import limits
from aggregator.errors import CrawlError
from aggregator.net.addresses import FAKE_DNS_ADVICE
from aggregator.net.chains import is_transient
from aggregator.net.messages import BadPage, FakeAddress, FetchError, Query
from aggregator.seeker.counting import first_page, second_number
from aggregator.seeker.endings import (
    FOR_GOOD,
    GONE,
    Obstacle,
    check_expected,
    check_first,
    status_of,
)
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.notes import stopped_at_max_pages
from aggregator.seeker.pace import AdaptivePace, hides_the_page, is_throttling
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.script_links import leads_on_by_script
from aggregator.seeker.second_look import SecondLook
from aggregator.seeker.source import Source
from aggregator.seeker.trail import End, NoWayOn, SameAgain, Step, Trail
from aggregator.urls import Url

__all__ = ["AdaptivePace", "Opened", "Page", "Pager", "Position", "failure"]

_NO_SUCH_NUMBER = (*GONE, 400, 416, 422)
_IF_NORMAL = "If the list does end there, say so with end, endStatus or maxPages"
_SCRIPT_LINK = 'its next link is a script, which needs a browser. Write next as {"click": CSS}'

T = TypeVar("T")
Position = dict[str, Any]


class Opened(NamedTuple):
    source: Source
    headers: Mapping[str, str] = {}


class Page(NamedTuple):
    source: Source
    harvest: PageHarvest


class Pager:
    def __init__(
        self,
        paged: Paged,
        requests: PageRequests,
        open_page: Callable[[Query], Awaitable[Opened]],
        harvest: Callable[[Source], PageHarvest],
        *,
        position: Position | None = None,
        pace: AdaptivePace | None = None,
    ) -> None:
        """`harvest` must have no side effects: it also sees pages that are not given out."""
        self._paged, self._requests = paged, requests
        self._open, self._harvest = open_page, harvest
        self._pace = pace or AdaptivePace()
        self._is_list = bool(paged.next or paged.page_param)
        self._trail = Trail(paged, requests)
        self._referer: Url | None = None
        self._last_step = Step()
        self._probed: dict[tuple[Url, bytes], ListPage] = {}
        self.position: Position = position or {"pages": 0}
        """Where to go on, after the page that was given last. It holds no secret."""
        self.ending = ""
        """Why there are no more pages. Blank for a list without paging."""
        self.notes = [
            f"{{{name}}} was sent as it is written. To fill it in, name it in each or pageParam."
            for name in requests.unfilled
        ]

    @property
    def count(self) -> int:
        return self._trail.pages

    async def pages(self) -> AsyncGenerator[Page]:
        """The first may be empty. Raises CrawlError if one can't be had."""
        given = self.position["pages"]
        step, page = await (self._resume() if "step" in self.position else self._start())
        while True:
            self._trail.add(step, page)
            self._referer, self._last_step = page.source.url, step
            if self.count > given:
                self.position = self._position_at(step)
                yield Page(page.source, page.harvest)
            if not self._is_list:
                return
            try:
                if self.count >= self._paged.max_pages:
                    self._stop_at_the_limit(step)
                    return
                step, page = await self._advance(step)
            except End as end:
                self._finish(end)
                return

    def _position_at(self, step: Step) -> Position:
        texts = json.dumps([step.link, step.cursor, step.label], ensure_ascii=False)
        if self._requests.variables.shows_in(texts):
            return {"pages": self.count}  # so the way here will be walked again
        rows, first = self._trail.rows, self._trail.first_digest
        return {"pages": self.count, "rows": rows, "first": first, "step": asdict(step)}

    def _stop_at_the_limit(self, step: Step) -> None:
        """Raises End if there was no more anyway."""
        self._check_not_last()
        try:
            with suppress(Obstacle):
                self._trail.step_after(step, self._trail.last)
        except NoWayOn:
            if not self._has_script_link():
                raise
        self.ending = "maxPages was reached"
        self.notes.append(stopped_at_max_pages(self.count))

    def _has_script_link(self) -> bool:
        way, trail = self._paged.next, self._trail
        if way is None or trail.is_complete():
            return False
        return leads_on_by_script(way, trail.last, self.count, has_more=bool(trail.shortfall()))

    def _finish(self, end: End) -> None:
        last = self._trail.last
        if isinstance(end, NoWayOn) and self._has_script_link():
            raise CrawlError(f"{last.source.url}: {_SCRIPT_LINK}. {_IF_NORMAL}")
        self.ending = str(end)
        if not last.rows or self._paged.end or self._paged.end_status:
            return
        if shortfall := self._trail.shortfall():
            pages, rows = self._trail.reached()
            place = f"row {rows:,}" if pages == self.count else f"page {pages:,}"
            self.notes.append(f"The list ended at {place}, though {shortfall}.")
        elif end.doubt:
            self.notes.append(end.doubt)
        elif isinstance(end, SameAgain):
            self.notes.append("The first page's next link gave the same rows again.")
        elif self.count == 1 and isinstance(end, NoWayOn) and last.has_more is None:
            self.notes.append("`next` found no link to follow on the first page.")

    async def _resume(self) -> tuple[Step, ListPage]:
        """Read the last page again, to learn what a good one is like and where it leads."""
        position, trail = self.position, self._trail
        step = Step(**position["step"])
        self._referer = self._requests.first().url
        self._pace.note_answer(trail.query(step).url)

        async def read() -> ListPage:
            page = await self._fetch(step)
            if not page.rows and position["rows"]:
                check_first(page, site_has_answered=True)
                raise Obstacle("the page to carry on from has no rows now. Try -a restart=true")
            return page

        page = await self._persist(step, read, is_first=False)
        trail.pages, trail.rows = position["pages"] - 1, position["rows"] - page.size
        trail.first_digest = position["first"]
        return step, page

    async def _start(self) -> tuple[Step, ListPage]:
        requests = self._requests
        step = Step(number=requests.first_number)
        if requests.is_template and requests.first_number is None:
            if found := await first_page(self._trail, requests, self._probe):
                return found
            step = Step(number=1)
        try:
            return step, await self._persist(step, partial(self._read_first, step), is_first=True)
        except CrawlError as error:
            if not (requests.counts_in_address and status_of(error.__cause__) in GONE):
                raise
            raise CrawlError(
                f"{error}. If the first page has another address, start there and use next, "
                f"or leave it out with -a params={self._paged.page_param}=2"
            ) from None

    async def _read_first(self, step: Step) -> ListPage:
        url = self._trail.query(step).url
        has_answered = self._pace.has_answered(url)
        page = await self._fetch(step)
        if not page.is_end(self._paged):
            if not page.rows:
                check_first(page, site_has_answered=has_answered)
            check_expected(page, self._paged)
        if page.rows:
            self._pace.note_answer(url)
        return page

    async def _probe(self, step: Step) -> ListPage | None:
        # A site may refuse a number that it never uses in any way it likes.
        is_guess = step.number is None or (self.count > 0 and self._paged.page_step > 1)
        query = self._trail.query(step)

        async def read() -> ListPage | None:
            try:
                page = await (self._fetch(step) if self.count else self._read_first(step))
                if self.count and not page.rows and not page.is_end(self._paged):
                    self._trail.check_empty(page)
            except FetchError as error:
                is_absent = status_of(error) in (*_NO_SUCH_NUMBER, self._paged.end_status)
                if is_absent or (is_guess and not hides_the_page(error)):
                    return None
                raise
            self._probed[query.url, query.body] = page
            return page if page.rows else None

        return await self._persist(step, read, is_first=not self.count)

    def _check_not_last(self) -> None:
        last = self._trail.last
        if last.is_end(self._paged):
            raise End("the last page matches `end`")
        if not last.rows and not (last.source.is_json and self._paged.next):
            raise End("the first page is empty")

    async def _advance(self, step: Step) -> tuple[Step, ListPage]:
        self._check_not_last()
        step = await self._step_after(step)
        for _ in range(limits.EMPTY_PAGES):
            page = await self._persist(step, partial(self._read_next, step), is_first=False)
            self._probed.clear()
            if page.rows:
                self._pace.note_answer(self._trail.query(step).url)
                return step, page
            self._trail.pass_over(step, page)
            step = self._trail.step_after(step, page)
        raise End(f"the next {limits.EMPTY_PAGES} pages are empty")

    async def _step_after(self, step: Step) -> Step:
        trail = self._trail
        if self._paged.page_param and step.number is None:
            return Step(number=await second_number(trail, self._paged.page_step, self._probe))
        with suppress(Obstacle):
            return trail.step_after(step, trail.last)

        async def read_again() -> Step:
            page = await self._fetch(step)
            return trail.step_after(step, page if page.digest == trail.last.digest else trail.last)

        return await self._persist(step, read_again, is_first=False, number=self.count)

    async def _read_next(self, step: Step) -> ListPage:
        page = None
        second_look = SecondLook(self._paged, self._trail, self._last_step, self._peek)
        try:
            try:
                page = await self._fetch(step)
                self._trail.judge(step, page)
            except FetchError as error:
                raise self._trail.judge_failure(step, error) from None
        except End as end:
            await second_look.check_end(end, step, page)
            raise
        if page.rows and not (self._paged.expect or page.is_end(self._paged)):
            await second_look.check_shape(page)
        return page

    async def _peek(self, step: Step) -> ListPage | None:
        """A page that is only evidence. None if it can't be had."""
        query = self._trail.query(step)
        self._probed.pop((query.url, query.body), None)  # only a fresh answer tells
        await self._pace.turn(query.url)
        try:
            return await self._fetch(step)
        except FetchError as error:
            if is_throttling(error):
                raise
            return None

    async def _fetch(self, step: Step) -> ListPage:
        query = self._trail.query(step)
        if page := self._probed.pop((query.url, query.body), None):
            return page
        source, headers = await self._open(replace(query, referer=self._referer))
        return ListPage(source, self._harvest(source), headers)

    async def _persist(
        self, step: Step, read: Callable[[], Awaitable[T]], *, is_first: bool, number: int = 0
    ) -> T:
        """Try for a while, and then name the page. `number` is its place, if it is not the next."""
        query = self._trail.query(step)

        def is_worth_waiting(error: FetchError) -> bool:
            if isinstance(error, FOR_GOOD) or not (self._is_list or query.method == "GET"):
                return False  # a lone POST may have taken effect
            if not is_first or is_throttling(error):
                return True
            # A first page more often fails by a mistake in the plan, which is best told at once.
            may_pass = is_transient(error) or isinstance(error, Obstacle) or status_of(error) == 403
            return may_pass and self._pace.has_answered(query.url)

        try:
            return await self._pace.persist(query.url, read, is_worth_waiting)
        except FetchError as error:
            place = f" (page {number or self.count + 1})" if self.count and query.body else ""
            problem = failure(f"{query.url}{place}", error)
            if self.count and isinstance(error, Obstacle | BadPage) and not hides_the_page(error):
                problem = CrawlError(f"{problem}. {_IF_NORMAL}")
            raise problem from error


def failure(where: object, error: FetchError) -> CrawlError:
    hint = f". {FAKE_DNS_ADVICE}" if isinstance(error, FakeAddress) else ""
    return CrawlError(f"{where}: {error}{hint}")
