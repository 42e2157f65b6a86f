"""One list's pages, and why they ended."""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from aggregator.errors import CrawlError
from aggregator.net.addresses import FAKE_DNS_ADVICE
from aggregator.net.chains import is_transient
from aggregator.net.messages import (
    BadPage,
    FakeAddress,
    FetchError,
    Ignored,
    Query,
    Refused,
    Unreachable,
)
from aggregator.seeker.endings import (
    NotFound,
    Obstacle,
    Progress,
    Wall,
    check_empty,
    check_first,
    check_rows,
    quoted,
)
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.next_page import next_cursor, next_link
from aggregator.seeker.pace import Pace, is_throttling
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.source import Source
from aggregator.urls import Url, parse_url

__all__ = ["Opened", "Pace", "Page", "Pager", "Position", "failure"]

EMPTY_PAGES = 10
"""How many empty answers in a row an API's cursor or link is followed through."""
_GONE = (404, 410)
_NO_SUCH_NUMBER = (400, 404, 410, 416, 422)
_FOR_GOOD = (Refused, FakeAddress, Ignored)
_IF_NORMAL = "If the list does end there, say so with end, endStatus or maxPages"

T = TypeVar("T")
Position = dict[str, Any]


class Opened(NamedTuple):
    source: Source
    headers: Mapping[str, str] = {}


class Page(NamedTuple):
    source: Source
    harvest: PageHarvest


@dataclass(frozen=True)
class _Step:
    """How to ask for a page. With nothing set, as the plan has it."""

    number: int | None = None
    link: str | None = None
    cursor: Any = None
    label: str | None = None
    is_sure: bool = True


class _End(Exception):
    """The list has honestly ended. The message says how."""


class Pager:
    def __init__(
        self,
        paged: Paged,
        requests: PageRequests,
        open_page: Callable[[Query], Awaitable[Opened]],
        harvest: Callable[[Source], PageHarvest],
        *,
        position: Position | None = None,
        pace: Pace | None = None,
    ) -> None:
        """`harvest` must have no side effects: it also sees pages that are not given out."""
        self._paged, self._requests = paged, requests
        self._open, self._harvest = open_page, harvest
        self._pace = pace or Pace()
        self.position: Position = position or {"pages": 0}
        """Where to go on, after the page that was given last. It holds no secret."""
        self.count = 0
        self.ending = ""
        """Why there are no more pages. Blank for a list without paging."""
        self.notes: list[str] = []
        self._rows = self._page_size = 0
        self._first_digest = ""
        self._digests: set[str] = set()
        self._urls: set[Url] = set()
        self._cursors: set[str] = set()
        self._pinned: set[str] = set()
        self._had_forward_link = False
        self._referer: Url | None = None
        self._probed: dict[tuple[Url, bytes], ListPage] = {}

    async def pages(self) -> AsyncIterator[Page]:
        """The first may be empty. Raises CrawlError if one can't be had."""
        given = self.position["pages"]
        try:
            step, page = await (self._resume() if "step" in self.position else self._start())
            while True:
                self._record(step, page)
                if self.count > given:
                    self.position = self._position_at(step)
                    yield Page(page.source, page.harvest)
                if not (self._paged.next or self._paged.page_param):
                    return
                step, page = await self._advance(step, page)
        except _End as end:
            self.ending = str(end)

    def _record(self, step: _Step, page: ListPage) -> None:
        marks = set(page.marks)
        if self._urls:
            self._pinned &= marks
        else:
            self._pinned = marks
            self._had_forward_link = bool(self._paged.page_param and page.forward_link)
        self._first_digest = self._first_digest or page.digest
        self._digests |= {page.digest, self._first_digest}
        self._urls |= {self._query(step).url, page.source.url}
        self._referer = page.source.url
        self._cursors.add(repr(step.cursor))
        self.count += 1
        self._rows += page.size
        self._page_size = max(self._page_size, page.size)
        if page.rows:
            self._pace.note_answer(self._query(step).url)

    def _position_at(self, step: _Step) -> Position:
        texts = json.dumps([step.link, step.cursor, step.label], ensure_ascii=False)
        if self._requests.variables.shows_in(texts):
            return {"pages": self.count}  # so the way here will be walked again
        return {
            "pages": self.count,
            "rows": self._rows,
            "first": self._first_digest,
            "step": asdict(step),
        }

    async def _resume(self) -> tuple[_Step, ListPage]:
        """Read the last page again, to learn what a good one is like and where it leads."""
        step = _Step(**self.position["step"])
        self._referer = self._requests.first().url
        self._pace.note_answer(self._query(step).url)

        async def read() -> ListPage:
            page = await self._fetch(step)
            if not page.rows and self.position["rows"]:
                check_first(page, site_has_answered=True)
                raise Obstacle("the page to carry on from has no rows now. Try -a restart=true")
            return page

        page = await self._persist(step, read)
        self.count, self._rows = self.position["pages"] - 1, self.position["rows"] - page.size
        self._first_digest = self.position["first"]
        return step, page

    async def _start(self) -> tuple[_Step, ListPage]:
        requests = self._requests
        step = _Step(number=requests.first_number)
        if requests.is_template and requests.first_number is None:
            if found := await self._find_first():
                return found
            step = _Step(number=1)

        async def read() -> ListPage:
            page = await self._fetch(step)
            if not self._is_last(page):
                if not page.rows:
                    has_answered = self._pace.has_answered(self._query(step).url)
                    check_first(page, site_has_answered=has_answered)
                self._check_expected(page)
            return page

        try:
            return step, await self._persist(step, read, is_first=True)
        except CrawlError as error:
            if requests.counts_in_address and _status(error.__cause__) in _GONE:
                name = self._paged.page_param
                raise CrawlError(
                    f"{error}. If the first page has another address, start there and use next, "
                    f"or leave it out with -a params={name}=2"
                ) from None
            raise

    async def _find_first(self) -> tuple[_Step, ListPage] | None:
        """What comes before `list_1.html`, or in its place: `list_0.html` or `list.html`."""
        one = await self._probe(_Step(number=1), None)
        steps = [_Step(link=str(k.url)) for k in (one.pager_links if one else []) if k.is_backward]
        steps = [*steps[:1], _Step()]
        if plain := self._requests.unnumbered(in_any_folder=one is None):
            steps.append(_Step(link=str(plain.url)))
        for step in steps:
            page = await self._probe(step, None)
            if not page or (self._paged.expect and not page.matches(self._paged.expect)):
                continue
            if one is None:
                if step.link or page.source.url == self._query(step).url:
                    return step, page
            # Some sites answer 0 with their last page, or with any page at all.
            elif page.size >= one.size and page.keeps_frame_of(one):
                is_redirected = page.source.url != self._query(step).url
                if not is_redirected and (page.forward_link or not one.forward_link):
                    return (_Step(number=1), one) if page.is_like(one) else (step, page)
        return (_Step(number=1), one) if one else None

    async def _probe(self, step: _Step, last: ListPage | None) -> ListPage | None:
        """A page that may well not exist. None if it has no rows."""

        async def read() -> ListPage | None:
            try:
                page = await self._fetch(step)
                if page.rows:
                    query = self._query(step)
                    self._probed[query.url, query.body] = page
                    self._pace.note_answer(query.url)
                    return page
                if last is None:
                    check_first(page, site_has_answered=self._pace.has_answered(page.source.url))
                elif not self._is_last(page):
                    check_empty(page, last, is_expected=self._check_expected(page))
            except FetchError as error:
                is_absent = _status(error) in (*_NO_SUCH_NUMBER, self._paged.end_status)
                # A site may refuse a number that it never uses in any way it likes.
                is_guess = step.number is None or (last and self._paged.page_step > 1)
                if not is_absent and (_hides_the_page(error) or not is_guess):
                    raise
            return None

        return await self._persist(step, read, is_first=last is None)

    async def _advance(self, step: _Step, last: ListPage) -> tuple[_Step, ListPage]:
        if self._is_last(last):
            raise _End("the last page matches `end`")
        if not last.rows and not (last.source.is_json and self._paged.next):
            raise _End("the first page is empty")
        if self.count >= self._paged.max_pages:
            with suppress(Obstacle):
                self._lead(step, last)  # which may show that there was no more anyway
            self.notes.append(f"Stopped at maxPages ({self.count}). There may be more.")
            raise _End("maxPages was reached")
        step = await self._step_after(step, last)
        for _ in range(EMPTY_PAGES):
            page = await self._persist(step, partial(self._read_next, step, last), last=last)
            if page.rows:
                self._probed.clear()
                return step, page
            self._cursors.add(repr(step.cursor))
            self._urls.add(self._query(step).url)
            step = self._lead(step, page)
        raise _End(f"the next {EMPTY_PAGES} pages are empty")

    async def _step_after(self, step: _Step, last: ListPage) -> _Step:
        if self._paged.page_param and step.number is None:
            return _Step(number=await self._second_number(last))
        pages = [last]

        async def read() -> _Step:
            return self._lead(step, pages.pop() if pages else await self._fetch_again(step))

        with suppress(Obstacle):  # as a rule there is no need to ask, and so none to wait
            return self._lead(step, last)
        return await self._persist(step, read, last=last)

    async def _fetch_again(self, step: _Step) -> ListPage:
        page = await self._fetch(step)
        if not page.rows:
            raise Obstacle("its way on leads back, and now it has no rows")
        return page

    async def _second_number(self, first: ListPage) -> int:
        """The plan gives no first value, so the site must show whether it counts from 0 or 1."""
        size = self._paged.page_step
        for number in (size, size + 1) if first.forward_link else ():
            if self._links_to(first, number, only_forward=True):
                return number
        one = await self._probe(_Step(number=1), first)
        if one is None:
            return max(size, 2)
        is_first_again = one.is_like(first) or self._is_sent_back(_Step(number=1), one, first)
        return size + 1 if is_first_again else size

    def _lead(self, step: _Step, page: ListPage) -> _Step:
        """The step after a page. Raises _End if there is none, and an Obstacle if it leads back."""
        way = self._paged.next
        if way is None:
            return _Step(number=(step.number or 0) + self._paged.page_step)
        if way.param:
            cursor = next_cursor(way, page)
            following = None if cursor is None else _Step(cursor=cursor)
            what, is_old = "cursor", repr(cursor) in self._cursors or cursor == step.cursor
        else:
            choice = next_link(way, page, step.label, self._urls)
            link = choice.link if choice else None
            following = choice and _Step(
                link=str(choice.link.url), label=choice.link.label, is_sure=choice.is_sure
            )
            what, is_old = "next link", link is not None and link.url in self._urls
            if link and link.url == page.source.url:
                following = None
        if following is None:
            if page.has_more and page.rows:
                raise Obstacle(f"it says there is more, but `next` finds no {what}")
            if self.count == 1 and page.rows and page.has_more is None:
                self.notes.append("`next` found no link to follow on the first page.")
            if page.rows:
                self._note_shortfall(page)
            raise _End(f"the last page has no {what}")
        if not is_old:
            return following
        if not page.rows:
            raise _End("the next page is empty")
        if self._progress().is_complete(page) or not following.is_sure:
            raise _End("the site says that was the last page")
        raise Obstacle(f"its {what} leads back to an earlier page")

    async def _read_next(self, step: _Step, last: ListPage) -> ListPage:
        """The next page, which is empty only if an API leads on from it."""
        try:
            page = await self._fetch(step)
            await self._judge(step, page, last)
        except FetchError as error:
            status = _status(error)
            if status and status == self._paged.end_status:
                raise _End(f"the next page answers HTTP {status}, the plan's endStatus") from None
            if self._is_excused(error, step, last):
                raise _End("the site says that was the last page") from None
            if status in _GONE and step.number is not None:
                if not (promise := self._promise(step, last) or self._hint(step, last)):
                    raise _End("the next page does not exist") from None
                raise Obstacle(f"{error}, but {promise}") from None
            raise
        return page

    async def _judge(self, step: _Step, page: ListPage, last: ListPage) -> None:
        is_repeat = bool(page.rows) and (
            page.digest in self._digests or self._is_sent_back(step, page, last)
        )
        is_new = self._has_new_rows(page) and not is_repeat
        if self._is_last(page):
            if is_new:
                return
            raise _End("the next page matches `end`")
        if is_new:
            check_rows(page, last)
            self._check_expected(page)
        elif is_repeat:
            await self._judge_repeat(step, page, last)
        else:
            await self._judge_empty(step, page, last)

    async def _judge_repeat(self, step: _Step, page: ListPage, last: ListPage) -> None:
        is_same = page.is_like(last)
        what = "repeats the one before" if is_same else "leads back to an earlier one"
        is_counted = step.number is not None
        if is_counted and self.count == 1:
            what += f", as if the site ignored `{self._paged.page_param}`"
        asked = self._query(step).url
        if not step.is_sure and not is_same and page.source.url == asked:
            raise _End("the last page only links back")
        if step.link and is_same and _numbers(asked) - _numbers(last.source.url) in ({"0"}, {"1"}):
            raise _End("the last page's next link leads to itself")
        promise = self._promise(step, last)
        if not is_same or self.count == 1 or step.cursor is not None:
            if not is_counted:
                raise Obstacle(f"this page {what}")
            promise = promise or self._hint(step, last)
        if not promise and (not is_same or self._hint(step, last)):
            promise = await self._look_ahead(step, page)
        if promise:
            raise Obstacle(f"this page {what}, but {promise}")
        raise _End(f"the next page {what}")

    async def _judge_empty(self, step: _Step, page: ListPage, last: ListPage) -> None:
        is_expected = self._paged.expect is not None and page.matches(self._paged.expect)
        is_plain = check_empty(page, last, is_expected=is_expected)
        self._check_expected(page)
        said = "" if page.source.is_json else page.news(last)
        what = "has only rows that every page has" if page.rows else "is empty"
        what += f", and says {quoted(said)}" if said else ""
        if page.source.is_json and is_plain:
            if self._paged.next and not page.rows and page.has_more is not False:
                return  # an API may filter a whole page away, and lead on
            self._note_shortfall(last)
            raise _End(f"the next page {what}")
        promise = self._promise(step, last)
        if not promise and not is_plain and (said or self._hint(step, last)):
            promise = await self._look_ahead(step, page)
        if promise:
            raise Obstacle(f"this page {what}, but {promise}")
        raise _End(f"the next page {what}")

    async def _look_ahead(self, step: _Step, page: ListPage) -> str:
        """Where a page may be the end or a gap, the one after it tells."""
        try:
            following = self._lead(step, page) if step.link is None or page.forward_link else None
            after = await self._fetch(following) if following else None
        except _End:
            return ""
        except FetchError as error:
            if is_throttling(error):
                raise
            return ""
        is_new = after and self._has_new_rows(after) and after.digest not in self._digests
        return "a later page has rows" if after and is_new and not after.is_like(page) else ""

    def _has_new_rows(self, page: ListPage) -> bool:
        return not self._pinned.issuperset(page.marks)

    def _is_sent_back(self, step: _Step, page: ListPage, last: ListPage) -> bool:
        query, url = self._query(step), page.source.url
        is_home = url.location == "/" and last.source.url.location != "/"
        if url == query.url or query.body:
            return False
        # A site that keeps our place in a session shows every page at one address.
        return page.is_like(last) if url == last.source.url else url in self._urls or is_home

    def _promise(self, step: _Step, last: ListPage) -> str:
        """How the last page says that the list goes on at least to this step."""
        if step.number is not None:
            beyond = step.number + self._paged.page_step
            if self._links_to(last, beyond) and self._links_to(last, step.number):
                return "the pager lists later pages"
        return self._progress().promise(last)

    def _hint(self, step: _Step, last: ListPage) -> str:
        """Weaker than a promise, since some sites show a next link on every page."""
        if step.number is not None and not self._links_to(last, step.number):
            itself = step.number - self._paged.page_step
            if not last.forward_link or self._links_to(last, itself, only_forward=True):
                return ""
        return "the page before links to a next one"

    def _links_to(self, page: ListPage, number: int, *, only_forward: bool = False) -> bool:
        query = self._requests.numbered(number)
        links = (link for link in page.pager_links if link.is_forward or not only_forward)
        return not query.body and any(_is_same_address(link.url, query.url) for link in links)

    def _is_excused(self, error: FetchError, step: _Step, last: ListPage) -> bool:
        """Whether it is only how the site answers for a page past one that it called its last."""
        if _hides_the_page(error) or isinstance(error, _FOR_GOOD):
            return False
        progress = self._progress()
        has_lost_its_link = self._had_forward_link and not self._hint(step, last)
        return progress.is_complete(last) or (has_lost_its_link and not progress.promise(last))

    def _progress(self) -> Progress:
        first, size = self._requests.first_number or 0, self._paged.page_step
        skipped = max(first - 1, 0) if size == 1 else first // size
        return Progress(
            self.count + skipped, self._rows + skipped * self._page_size, self._page_size
        )

    def _note_shortfall(self, last: ListPage) -> None:
        if last.has_more is None and (promise := self._progress().promise(last)):
            self.notes.append(f"The list ended after {self._rows:,} rows, though {promise}.")

    def _is_last(self, page: ListPage) -> bool:
        return self._paged.end is not None and page.matches(self._paged.end)

    def _check_expected(self, page: ListPage) -> bool:
        if self._paged.expect and not page.matches(self._paged.expect):
            raise Obstacle("the page does not match `expect`")
        return self._paged.expect is not None

    def _query(self, step: _Step) -> Query:
        requests, way = self._requests, self._paged.next
        if step.link and (url := parse_url(step.link)):
            return Query(url)
        if step.cursor is not None and way and way.param:
            return requests.with_cursor(way.param, step.cursor)
        if step.number is None and requests.is_template:
            return requests.numbered(0)
        is_first = step.number in (None, requests.first_number)
        return requests.first() if is_first else requests.numbered(step.number or 0)

    async def _fetch(self, step: _Step) -> ListPage:
        query = self._query(step)
        if page := self._probed.pop((query.url, query.body), None):
            return page
        source, headers = await self._open(replace(query, referer=self._referer))
        return ListPage(source, self._harvest(source), headers)

    async def _persist(
        self,
        step: _Step,
        read: Callable[[], Awaitable[T]],
        *,
        is_first: bool = False,
        last: ListPage | None = None,
    ) -> T:
        query = self._query(step)
        is_list = bool(self._paged.next or self._paged.page_param)

        def is_worth_waiting(error: FetchError) -> bool:
            if isinstance(error, _FOR_GOOD) or not (is_list or query.method == "GET"):
                return False  # a lone POST may have taken effect
            if not is_first or is_throttling(error):
                return True
            # A first page more often fails by a mistake in the plan, which is best told at once.
            may_pass = is_transient(error) or isinstance(error, Obstacle) or _status(error) == 403
            return may_pass and self._pace.has_answered(query.url)

        try:
            return await self._pace.persist(query.url, read, is_worth_waiting)
        except FetchError as error:
            where = f"page {self.count + 1}, {query.url}" if last and query.body else query.url
            problem = failure(where, error)
            may_be_the_end = isinstance(error, Obstacle | BadPage) and not isinstance(error, Wall)
            if last and may_be_the_end and not is_throttling(error):
                problem = CrawlError(f"{problem}. {_IF_NORMAL}")
            raise problem from error


def _status(error: BaseException | None) -> int:
    return error.status if isinstance(error, BadPage) else 404 if isinstance(error, NotFound) else 0


def _hides_the_page(error: FetchError) -> bool:
    """Whether it would have come for any page, and so says nothing of this one."""
    is_outage = isinstance(error, Unreachable) or _status(error) in (502, 503, 504)
    return is_outage or isinstance(error, Wall) or is_throttling(error)


def _numbers(url: Url) -> set[str]:
    return set(re.findall(r"\d+", url.location))


def _is_same_address(one: Url, other: Url) -> bool:
    return one.path == other.path and set(one.query[1:].split("&")) == set(
        other.query[1:].split("&")
    )


def failure(where: object, error: FetchError) -> CrawlError:
    hint = f". {FAKE_DNS_ADVICE}" if isinstance(error, FakeAddress) else ""
    return CrawlError(f"{where}: {error}{hint}")
