"""Finding out how a site numbers its pages, where the plan does not say."""

from collections.abc import Awaitable, Callable

from aggregator.seeker.list_page import ListPage
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.trail import Step, Trail

Probe = Callable[[Step], Awaitable[ListPage | None]]
"""Reads a page that may well not exist. None if it has no rows."""

_ONE = Step(number=1)


async def first_page(
    trail: Trail, requests: PageRequests, probe: Probe
) -> tuple[Step, ListPage] | None:
    """`list_1.html`, or what comes before it or in its place: `list_0.html` or `list.html`."""
    one = await probe(_ONE)
    earlier = [link.url for link in (one.pager_links if one else []) if link.is_backward]
    guesses = [*(Step(link=str(url)) for url in earlier[:1]), Step()]
    if plain := requests.unnumbered(in_any_folder=one is None):
        guesses.append(Step(link=str(plain)))
    for step in guesses:
        page = await probe(step)
        if page is None or page.source.url != trail.query(step).url:
            continue
        if one and page.is_like(one):
            break
        if one is None or _may_come_before(page, one):
            return step, page
    return (_ONE, one) if one else None


async def second_number(trail: Trail, page_step: int, probe: Probe) -> int:
    """The first page had no number, so it may have been 0 or 1."""
    for number in (page_step, page_step + 1):
        if trail.links_to(number, only_forward=True):
            return number
    one = await probe(_ONE)
    if one is None:
        return max(page_step, 2)
    counts_from_one = one.is_like(trail.last) or trail.is_sent_back(_ONE, one)
    return page_step + 1 if counts_from_one else page_step


def _may_come_before(page: ListPage, one: ListPage) -> bool:
    """Some sites answer a wrong number with their last page, or with any page at all."""
    leads_on = bool(page.forward_link) or not one.forward_link
    return leads_on and page.size >= one.size and page.keeps_frame_of(one)
