"""Asking for the pages around a doubtful one, to tell the end from a block or a gap."""

from collections.abc import Awaitable, Callable

from aggregator import limits
from aggregator.seeker.endings import Obstacle, Wall, is_out_of_place, quoted, unknown_words
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.trail import MISSING, SAID_LAST, End, EndOrGap, Step, Trail

Peek = Callable[[Step], Awaitable[ListPage | None]]

_FURTHER_PAST_A_GAP = (3, 5, 10)
"""How far past a missing page to look as well. Few, since most lists do end there."""
_UNSURE_END = (
    "Only missing pages show that the list ends here. A few of the next "
    f"{_FURTHER_PAST_A_GAP[-1]} were tried, so rows after a long gap would be left out. "
    "If it does end here, say so with end or endStatus."
)


class SecondLook:
    def __init__(self, paged: Paged, trail: Trail, last_step: Step, peek: Peek) -> None:
        """`last_step` led to the trail's last page. `peek` gives None for a page that fails."""
        self._paged, self._trail = paged, trail
        self._last_step, self._peek = last_step, peek

    async def check_shape(self, page: ListPage) -> None:
        """Raise an Obstacle if the rows are only the bullet points of a notice."""
        last = self._trail.last
        if not is_out_of_place(page, last):
            return
        # A first page may have a frame of its own, so then it is asked for again.
        if self._trail.pages > 1 or (
            (again := await self._peek(self._last_step)) and again.is_like(page)
        ):
            raise Obstacle(f"the page is unlike the others, and says {quoted(page.news(last))}")

    async def check_end(self, end: End, step: Step, page: ListPage | None) -> None:
        """Raise an Obstacle if what looks like the end is a block or a gap."""
        trail = self._trail
        if str(end) == SAID_LAST or (page and page.is_end(self._paged)):
            return
        is_doubtful = isinstance(end, EndOrGap)
        is_moved = page is not None and page.source.url != trail.query(step).url
        said = unknown_words(page, trail.last) if page else ""
        is_missing = is_doubtful and page is None
        # A cursor, or an API's link, may be good for only one request.
        can_go_back = step.cursor is None and not (step.link and trail.last.source.is_json)
        if (is_missing or is_moved or said) and can_go_back and not trail.is_complete():
            await self._check_not_blocked(step, page)
            is_doubtful = is_doubtful or step.number is not None
        what = end.what if isinstance(end, EndOrGap) else "has no new rows"
        is_unsure = (what == MISSING or is_moved) and self._shows_no_end(step)
        if is_doubtful and await self._has_rows_after(step, page, looks_far=is_unsure):
            raise Obstacle(f"this page {what}, but a later one has rows")
        if is_unsure:
            end.doubt = _UNSURE_END

    def _shows_no_end(self, step: Step) -> bool:
        """Whether the last page of a numbered list could as well stand in its middle."""
        trail = self._trail
        has_pager = any(link.number or link.is_backward for link in trail.last.pager_links)
        has_sign = has_pager or trail.is_complete() or not trail.is_full()
        return step.number is not None and not has_sign

    async def _check_not_blocked(self, step: Step, page: ListPage | None) -> None:
        """A site that keeps us out answers the last good page as it does this one."""
        last, again = self._trail.last, await self._peek(self._last_step)
        if again is None:
            raise Wall("neither this page nor the one before can be had now")
        if page is None:
            if not again.rows:
                raise Wall("this page does not exist, and the one before has lost its rows")
            return
        if again.source.url == page.source.url != last.source.url:
            raise Wall(f"this page and the one before now lead to {page.source.url}")
        if not (said := unknown_words(page, last)):
            return
        if not again.rows:
            raise Wall(f"the site says {quoted(said)}, now for the page before too")
        is_steady = not again.news(last)  # or else the words may be a sidebar's
        if is_steady and not self._paged.expect and self._trail.breaks_off(step, page):
            raise Obstacle(f"the page before leads on, but this one only says {quoted(said)}")

    async def _has_rows_after(self, step: Step, page: ListPage | None, *, looks_far: bool) -> bool:
        trail = self._trail
        distances = [*range(1, limits.PAGES_PAST_A_GAP + 1)] if self._paged.page_param else [1]
        if looks_far:
            distances += _FURTHER_PAST_A_GAP
        for distance in range(1, distances[-1] + 1):
            try:
                step = trail.step_after(step, page or trail.last)
            except (End, Obstacle):
                return False
            if distance not in distances:
                continue
            after = await self._peek(step)
            if after is None or not step.is_sure or trail.is_sent_back(step, after):
                continue
            if trail.has_new_rows(after) and not after.is_like(page or trail.last):
                return True
        return False
