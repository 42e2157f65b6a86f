"""Running a plan's tracks over one page."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from aggregator.seeker.element import Element
from aggregator.seeker.fields import read_fields, read_link
from aggregator.seeker.model import Follow, Plan, Track
from aggregator.seeker.model.track import walk
from aggregator.seeker.source import Source
from aggregator.system import timestamp
from aggregator.urls import Url


@dataclass(slots=True)
class Harvest:
    """What a track found: `nodes`, or the `fields` of one row."""

    url: str
    record: str
    nodes: list[dict[str, Any]] | None = None
    fields: dict[str, Any] | None = None
    error: str | None = None
    """Why the row's own page could not be read."""
    time: str = field(default_factory=timestamp)


@dataclass(slots=True)
class Step:
    """What one track saw, to explain an empty result with."""

    path: str
    track: Track
    searched: list[Any]
    found: list[Any]
    rows: list[Harvest] = field(default_factory=list)


@dataclass(slots=True)
class PageHarvest:
    harvests: list[Harvest] = field(default_factory=list)
    to_follow: list[tuple[Harvest, Url, Follow]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def substance(self) -> list[Any]:
        """What tells this page from others. A plan with rows is judged by its rows alone."""
        if any(step.track.gives_rows for step in self.steps):
            links = [url for _, url, _ in self.to_follow]
            return [h.fields for h in self.harvests if h.fields is not None] + links
        return [harvest.nodes for harvest in self.harvests if harvest.nodes]

    @property
    def is_empty(self) -> bool:
        return not any(harvest.nodes or harvest.fields for harvest in self.harvests)


def harvest_page(plan: Plan | Sequence[Track], source: Source, at: str = "tracks") -> PageHarvest:
    """Run a plan's tracks, or any others, which stand in their plan `at` that path."""
    tracks = plan.tracks if isinstance(plan, Plan) else plan
    page, searcher, url = PageHarvest(), source.searcher, str(source.url)
    if not tracks:
        page.harvests.append(Harvest(url, "", nodes=[_node(source.root)]))
    for path, track in walk(tracks, at):
        searched = searcher.results
        narrow(source, track)
        step = Step(path, track, searched, searcher.results)
        page.steps.append(step)
        if track.gives_rows:
            step.rows = [_row(track, scope, source, page) for scope in step.found]
            page.harvests += step.rows
        elif track.recycle:
            page.harvests.append(Harvest(url, track.record, nodes=list(map(_node, step.found))))
        if track.reset:
            searcher.reset()
    return page


def narrow(source: Source, track: Track) -> None:
    """Make what the track matches the current set."""
    if track.selection:
        source.searcher.select(track.selection)
    else:
        source.searcher.search(track.prefix, track.param_name, track.param_value)


def _row(track: Track, scope: Any, source: Source, page: PageHarvest) -> Harvest:
    fields = read_fields(track.fields, scope, source)
    row = Harvest(str(source.url), track.record, fields=fields)
    if track.follow:
        fields |= {name: [] if field.list else None for name, field in track.follow.fields.items()}
        if link := read_link(track.follow.link, scope, source):
            page.to_follow.append((row, link, track.follow))
    return row


def _node(found: Any) -> dict[str, Any]:
    if isinstance(found, Element):
        return found.as_dict()
    text = found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
    return {"tag": "", "attrs": {}, "text": text, "html": escape(text, quote=False)}
