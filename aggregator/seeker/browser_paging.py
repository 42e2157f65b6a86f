"""One list's pages, reached by clicking or scrolling in a browser."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from aggregator import limits
from aggregator.browser.patience import Patience
from aggregator.browser.renderer import Renderer
from aggregator.net.chains import is_transient
from aggregator.net.messages import FetchError, Query
from aggregator.seeker import wording
from aggregator.seeker.endings import Obstacle, check_empty, check_first, check_rows, quoted
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.loads import Loads
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.new_rows import NewRows
from aggregator.seeker.notes import stopped_at_max_pages
from aggregator.seeker.pace import AdaptivePace, is_throttling
from aggregator.seeker.paging import Page, Position, failure
from aggregator.seeker.session import Session
from aggregator.seeker.source import Source, decode_page
from aggregator.seeker.trail import SAID_LAST

if TYPE_CHECKING:
    from aggregator.browser.tab import Tab

_IDLE_LOADS = 3
_GONE = (404, 410)
_POLL_SECONDS = 0.05
_IF_NORMAL = "If the list does end there, say so with end or maxPages"
_MOVED_ON = (
    "The list has changed since the run that was carried on, so rows may be missing or repeated. "
    "Run with -a restart=true to read it afresh."
)


@dataclass(frozen=True)
class Browsing:
    """How a list's page gets into a browser, and its markup back out."""

    session: Session
    renderer: Renderer
    wait_for: str | None
    source: Callable[..., Source]
    """Takes the markup, its address and, if the page shows it, its `encoding`."""


class _End(Exception):
    """The list has honestly ended. The message says how."""


class BrowserPager:
    """Used as a `Pager` is. A page is the rows that one click or scroll has brought."""

    _tab: "Tab"
    _last: ListPage

    def __init__(
        self,
        paged: Paged,
        first: Query,
        browsing: Browsing,
        harvest: Callable[[Source], PageHarvest],
        *,
        position: Position | None = None,
        pace: AdaptivePace | None = None,
    ) -> None:
        assert paged.next
        self._paged, self._button = paged, paged.next.click
        self._first, self._browsing, self._harvest = first, browsing, harvest
        self._source = browsing.source
        self._pace = pace or AdaptivePace()
        self.position: Position = position or {"pages": 0}
        self.count = self._rows = 0
        self.ending = ""
        self.notes: list[str] = []
        self._new_rows = NewRows(scrolls=not self._button, given=self.position.get("rows", {}))
        # A script that scrolls has no button to lose, so a missing page is how it learns the end.
        self._loads = Loads([paged.end_status, *(() if self._button else _GONE)])
        self._digests: set[str] = set()
        self._latest: ListPage | None = None

    async def pages(self) -> AsyncGenerator[Page]:
        """The first may be empty. Raises CrawlError if one can't be had."""
        browsing, first = self._browsing, self._first
        patience = Patience(self._loads.trouble_with, self._pace.waits)
        try:
            reply = await self._pace.persist(
                first.url, lambda: browsing.session.open(first), self._is_worth_waiting
            )
            markup, encoding = decode_page(reply.body, reply.content_type)
            if encoding:
                self._source = partial(browsing.source, encoding=encoding)
            async with browsing.renderer.open_tab(
                reply.url,
                markup,
                browsing.session.send,
                browsing.wait_for,
                patience,
                encoding or "utf-8",
            ) as self._tab:
                page = await self._first_page()
                while True:
                    self._last, self.count = page, self.count + 1
                    self._rows += page.size
                    if page.rows or (self.count == 1 and not self._new_rows.has_passed_over):
                        self.position = {"pages": self.count, "rows": self._new_rows.given}
                        yield Page(page.source, page.harvest)
                    page = await self._next_page()
        except _End as end:
            self.ending = str(end)
        except FetchError as error:
            raise failure(f"{first.url}, page {self.count + 1}", error) from None
        if self._new_rows.has_shifted:
            self.notes.append(_MOVED_ON)

    def _is_worth_waiting(self, error: FetchError) -> bool:
        has_answered = self._pace.has_answered(self._first.url)
        return is_throttling(error) or (is_transient(error) and has_answered)

    async def _first_page(self) -> ListPage:
        page = await self._read() or await self._arrival() or self._latest
        assert page  # a tab that was never read always has markup
        if self._new_rows.has_rows:
            self._pace.note_answer(self._first.url)
        elif not self._is_last(page):
            check_first(page, site_has_answered=self._pace.has_answered(self._first.url))
        self._check_expected(page)
        return page

    async def _next_page(self) -> ListPage:
        if self._is_last(self._last):
            raise _End("the last page matches `end`")
        if not self._new_rows.has_rows:
            raise _End("the first page is empty")
        if self.count >= self._paged.max_pages:
            await self._stop_at_max_pages()
        page = await (self._click(self._button) if self._button else self._scroll())
        self._tab.traffic.rows_arrived()
        if page.rows and self._last.rows and not self._is_last(page):
            check_rows(page, self._last)
            self._check_expected(page)
        return page

    async def _stop_at_max_pages(self) -> None:
        if not self._button or await self._tab.button_state(self._button) == "live":
            self.notes.append(stopped_at_max_pages(self.count))
        raise _End("maxPages was reached")

    async def _click(self, button: str) -> ListPage:
        tab, waits, clicks = self._tab, list(self._pace.waits), 0
        while True:
            if page := await self._read():  # it came late, and a click might take it away
                return page
            if await tab.button_state(button) != "live":
                if page := await self._arrival(until_live=button):
                    return page
                if (state := await tab.button_state(button)) != "live":
                    if self.count == 1 and not clicks and state == "gone":
                        self.notes.append("`next` found nothing to click on the first page.")
                    raise _End(f"the button is {state}")
            length = await tab.text_length()
            await self._begin_step()
            await tab.click(button)
            clicks += 1
            await tab.rest()
            if page := await self._arrival():
                return page
            if await tab.button_state(button) != "live":
                continue
            if not tab.traffic.has_asked and await tab.text_length() > length:
                # It has unfolded rows that were in the page all along.
                return ListPage(self._last.source, PageHarvest())
            await self._check_said_last(button)
            if not waits:
                raise Obstacle(f"{clicks} clicks on `{button}` brought no new rows. {_IF_NORMAL}")
            await asyncio.sleep(waits.pop(0))

    async def _check_said_last(self, button: str) -> None:
        """Raise _End if a button that is live but brings nothing is said to be at the end."""
        for said in (self._tab.alert, await self._tab.button_label(button)):
            is_trouble = wording.THROTTLED.search(said) or wording.FAILED.search(said)
            if wording.NO_MORE.search(said) and not is_trouble:
                raise _End(f"the site says {quoted(said)}")
        self._check_total()

    def _check_total(self) -> None:
        if self._last.page_total == self.count or self._last.row_total == self._rows:
            raise _End(SAID_LAST)

    async def _scroll(self) -> ListPage:
        tab, idle_loads, was_at_the_end = self._tab, 0, False
        for _ in range(limits.IDLE_SCREENS):
            if page := await self._read():
                return page
            await self._begin_step()
            has_moved = await tab.scroll()
            await tab.rest()
            if page := await (self._read() if has_moved else self._arrival()):
                return page
            if not has_moved:
                idle_loads += 1
                if was_at_the_end and (not tab.traffic.has_asked or idle_loads > _IDLE_LOADS):
                    raise _End("scrolling loads nothing more")
            was_at_the_end = not has_moved
        raise Obstacle(
            f"{limits.IDLE_SCREENS:,} screens of scrolling brought no new rows. {_IF_NORMAL}"
        )

    async def _begin_step(self) -> None:
        self._loads.end_status = None
        await self._pace.turn(self._first.url)

    async def _arrival(self, until_live: str | None = None) -> ListPage | None:
        """New rows, if they come while there is any sign that they may."""
        tab, start = self._tab, time.monotonic()
        while True:
            if page := await self._read():
                return page
            if tab.traffic.is_retrying:
                start = time.monotonic()
            elif until_live and await tab.button_state(until_live) == "live":
                return None
            elif not await tab.may_yet_change(time.monotonic() - start):
                break
            await asyncio.sleep(_POLL_SECONDS)
            await tab.rest()
        self._check_the_end()
        return None

    def _check_the_end(self) -> None:
        """With no new rows: raise what the page or its requests say of that, if anything."""
        latest, status = self._latest, self._loads.end_status
        if self.count and latest and self._is_last(latest):
            raise _End("the last page matches `end`")
        if self.count and status and status == self._paged.end_status:
            raise _End(f"the next page answers HTTP {status}, the plan's endStatus")
        if doubt := self._tab.traffic.doubt:
            raise Obstacle(doubt)
        if self.count and latest and not self._new_rows.has_rows:
            self._check_expected(latest)
            if not check_empty(latest, self._last, is_expected=bool(self._paged.expect)):
                raise Obstacle(f"the list has vanished from the page. {_IF_NORMAL}")
            raise _End("the next page is empty, and says so")

    async def _read(self) -> ListPage | None:
        """The rows that are new since the last reading, if there are any."""
        if self._tab.traffic.failure:
            raise Obstacle(self._tab.traffic.failure)
        if (markup := await self._tab.read()) is None:
            return None
        source = self._source(markup, self._tab.url)
        self._new_rows.begin(source)
        page = self._latest = ListPage(source, self._harvest(source))
        if not page.rows:
            return page if self._new_rows.has_passed_over else None
        if page.digest in self._digests and len({*map(repr, page.rows)}) > 1 and page.size > 1:
            self._check_total()
            raise Obstacle(f"the rows of an earlier page have come again. {_IF_NORMAL}")
        self._digests.add(page.digest)
        return page

    def _is_last(self, page: ListPage) -> bool:
        return self._paged.end is not None and page.matches(self._paged.end)

    def _check_expected(self, page: ListPage) -> None:
        if self._paged.expect and not self._is_last(page) and not page.matches(self._paged.expect):
            raise Obstacle("the page does not match `expect`")
