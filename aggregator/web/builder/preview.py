"""What a plan harvests from an opened page, by the spider's own code, and where it finds it."""

import asyncio
from typing import Any

from aggregator.errors import CrawlError
from aggregator.seeker.element import Element
from aggregator.seeker.fields import find, read_fields, read_link
from aggregator.seeker.harvest import Harvest, PageHarvest, Step, harvest_page
from aggregator.seeker.levels import inherit
from aggregator.seeker.model import Field, Follow, Plan, Track
from aggregator.seeker.model.plan import columns_below
from aggregator.seeker.source import Source
from aggregator.urls import Url
from aggregator.web.builder.copy import numbered
from aggregator.web.builder.pages import OpenedPage, PageCache

_FOLLOWED_ROWS = 5
_MOST_ROWS = 200


async def preview(
    plan: Plan, opened: OpenedPage, cache: PageCache, inputs: dict[str, Any] | None = None
) -> dict[str, Any]:
    """`inputs` are the values of `each` that the page was opened with."""
    harvest, marks = await asyncio.to_thread(_harvest, plan, opened)
    inherit(harvest, inputs or {})
    followed = harvest.to_follow[:_FOLLOWED_ROWS]
    pages = await cache.details(opened, [url for _, url, _ in followed])
    children: dict[int, list[Harvest]] = {}
    for row, url, follow in followed:
        if isinstance(page := pages[url], CrawlError):
            row.fields = (row.fields or {}) | {"error": str(page)}
        else:
            source = await asyncio.to_thread(page.source, None, plan.header.encoding)
            children[id(row)] = await asyncio.to_thread(_follow, row, follow, source)
    _leave_unread(harvest.to_follow[_FOLLOWED_ROWS:])
    harvests = [one for row in harvest.harvests for one in children.get(id(row), [row])]
    rows = [
        row
        for one in harvests
        for row in (
            [one.fields]
            if one.fields is not None
            else [{"record": one.record, "text": node["text"]} for node in one.nodes or ()]
        )
    ]
    # As pairs, since JavaScript would put a field named 2 first.
    return marks | {"count": len(rows), "rows": [list(row.items()) for row in rows[:_MOST_ROWS]]}


def _follow(row: Harvest, follow: Follow, source: Source) -> list[Harvest]:
    """The row with its details, or the rows of that page, which take its place."""
    row.fields = (row.fields or {}) | read_fields(follow.fields, source.root, source)
    if not follow.tracks:
        return [row]
    page = harvest_page(follow.tracks, source)
    inherit(page, row.fields)
    _leave_unread(page.to_follow)
    return page.harvests or [row]


def _leave_unread(links: list[tuple[Harvest, Url, Follow]]) -> None:
    for row, _, follow in links:
        row.fields = (row.fields or {}) | dict.fromkeys(columns_below(follow), "…")


def _harvest(plan: Plan, opened: OpenedPage) -> tuple[PageHarvest, dict[str, Any]]:
    header = plan.header
    source = opened.page.source(header.format, header.encoding)
    harvest = harvest_page(plan, source)
    nodes = [] if source.is_json else numbered(source.root.node)
    numbers = {node: number for number, node in enumerate(nodes)}

    def marks(found: list[Any]) -> list[int]:
        # What a track has parsed is not part of the page.
        return [numbers[e.node] for e in found if isinstance(e, Element) and e.node in numbers]

    def matches(field: Field, scopes: list[Any]) -> list[int]:
        most = None if field.list else 1
        return marks([one for scope in scopes for one in find(field, scope)[:most]])

    def described(step: Step) -> dict[str, Any]:
        return {
            "path": step.path,
            "label": _label(step.track),
            "count": len(step.found),
            "nodes": marks(step.found),
            "fields": [matches(field, step.found) for field in step.track.fields.values()],
        }

    way = header.next if header.next and header.next.selection else None
    following = read_link(way, source.root, source) if way and not way.param else None
    return harvest, {
        "tracks": list(map(described, harvest.steps)),
        "next": matches(way, [source.root]) if way else [],
        "next_url": str(following or ""),
    }


def _label(track: Track) -> str:
    if track.selection:
        return track.selection.text
    value = "" if track.param_value is None else f'="{track.param_value}"'
    return (track.prefix or "*") + (f"[{track.param_name}{value}]" if track.param_name else "")
