"""The rows that a plan gives on its first page, by the spider's own code."""

import asyncio
from typing import Any

from aggregator.errors import AggregatorError
from aggregator.learning.editing.outline import levels_of
from aggregator.learning.pages import Page
from aggregator.seeker.fields import read_fields
from aggregator.seeker.harvest import Harvest, PageHarvest, harvest_page
from aggregator.seeker.levels import inherit
from aggregator.seeker.model import Follow
from aggregator.seeker.model.plan import columns_below
from aggregator.web.builder.page_cache import PageCache
from aggregator.web.builder.workspace import Workspace, first_inputs

_FOLLOWED_ROWS = 5
_MOST_ROWS = 200


async def preview(workspace: Workspace, cache: PageCache) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    if workspace.level_pages and workspace.plan.tracks:
        # Its own harvest, since the rows are changed here.
        harvest = await asyncio.to_thread(
            levels_of(workspace.draft)[0].harvest, workspace.level_pages[0].source
        )
        inherit(harvest, first_inputs(workspace.plan))
        for one in await _with_details(harvest, workspace, cache, _FOLLOWED_ROWS):
            nodes = [{"record": one.record, "text": node["text"]} for node in one.nodes or ()]
            rows += nodes if one.fields is None else [one.fields]
    # As pairs, since JavaScript would put a field named 2 first.
    return {"count": len(rows), "rows": [list(row.items()) for row in rows[:_MOST_ROWS]]}


async def _with_details(
    harvest: PageHarvest, workspace: Workspace, cache: PageCache, most: int
) -> list[Harvest]:
    """`most` links are followed here, and as many on the first of those pages that has any."""
    top, followed = workspace.level_pages[0].opened, harvest.to_follow[:most]
    pages = await cache.details(top, [top.spec.behind(url, how) for _, url, how in followed])
    children: dict[int, list[Harvest]] = {}
    for row, _, follow in harvest.to_follow[most:]:
        row.fields = (row.fields or {}) | dict.fromkeys(columns_below(follow), "…")
    for (row, _, follow), page in zip(followed, pages, strict=True):
        below = await asyncio.to_thread(_follow, row, follow, page, workspace.plan.header.encoding)
        children[id(row)] = await _with_details(below, workspace, cache, most) or [row]
        if below.to_follow:
            most = 0
    return [one for row in harvest.harvests for one in children.get(id(row), [row])]


def _follow(
    row: Harvest, follow: Follow, page: Page | AggregatorError, encoding: str
) -> PageHarvest:
    """Gives the row its details, and returns the rows of that page, which take its place."""
    below = PageHarvest()
    try:
        if isinstance(page, AggregatorError):
            raise page
        source = page.source(None, encoding)
        row.fields = (row.fields or {}) | read_fields(follow.fields, source.root, source)
        if follow.tracks:
            below = harvest_page(follow.tracks, source)
            inherit(below, row.fields)
    except AggregatorError as error:
        row.fields = (row.fields or {}) | {"error": str(error)}
    return below
