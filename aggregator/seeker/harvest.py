"""Running a plan's tracks over one page."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from aggregator.errors import CrawlError
from aggregator.seeker.element import Element
from aggregator.seeker.fields import read_field, read_fields, read_link
from aggregator.seeker.model import Field, Follow, Plan, Track
from aggregator.seeker.model.track import walk
from aggregator.seeker.parsing import Fragments, parse_as_html, parse_as_json
from aggregator.seeker.searcher import PlanSearcher, outermost
from aggregator.seeker.source import JsonSearcher, Source
from aggregator.seeker.tables import Cell, TableTooLarge, read_columns, read_tables
from aggregator.system import timestamp
from aggregator.urls import Url

CurrentSet = PlanSearcher | JsonSearcher | Fragments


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
    unparsed: list[Any] = field(default_factory=list)
    """The matches that `parse` was given."""
    is_in_parsed: bool = False
    """Whether it searched what an earlier track had parsed."""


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
    page, url, now = PageHarvest(), str(source.url), timestamp()
    current: CurrentSet = source.searcher
    if not tracks:
        nodes = list(map(_node, _unread(source, at, [source.root])))
        page.harvests.append(Harvest(url, "", nodes=nodes))
    for path, track in walk(tracks, at):
        step = Step(path, track, current.results, [], is_in_parsed=current is not source.searcher)
        page.steps.append(step)
        if track.parse:
            step.unparsed = _to_parse(current, track)
            if track.parse == "json":
                current, step.found = parse_as_json(step.unparsed)
            else:
                current, step.found = parse_as_html(step.unparsed, source.searcher_class)
        else:
            narrow(current, track)
            step.found = current.results
        if track.gives_rows:
            for fields, scope in _read_rows(path, track, step.found, source):
                step.rows.append(row := Harvest(url, track.record, fields=fields, time=now))
                if follow := track.follow:
                    fields |= {k: [] if one.list else None for k, one in follow.fields.items()}
                    if scope is not None and (link := read_link(follow.link, scope, source)):
                        page.to_follow.append((row, link, follow))
            page.harvests += step.rows
        elif track.recycle:
            nodes = list(map(_node, _unread(source, path, step.found)))
            page.harvests.append(Harvest(url, track.record, nodes=nodes))
        if track.reset:
            current = source.searcher
            current.reset()
    return page


def narrow(current: CurrentSet, track: Track) -> None:
    """Make what the track matches the current set."""
    if track.selection:
        current.select(track.selection)
    else:
        current.search(track.prefix, track.param_name, track.param_value)


def _to_parse(current: CurrentSet, track: Track) -> list[Any]:
    """Unlike the current set, these may be attributes and comments too."""
    if (selection := track.selection) and not isinstance(current, JsonSearcher):
        return [one for scope in outermost(current.results) for one in selection.apply(scope)]
    if track.searches:
        narrow(current, track)
    return current.results


def _read_rows(
    path: str, track: Track, found: list[Any], source: Source
) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each row's values, and where its link is to be looked for."""
    if not track.table:
        for scope in _unread(source, path, found):
            yield read_fields(track.fields, scope, source), scope
        return
    read = _chosen_columns if any(one.column for one in track.fields.values()) else _all_columns
    try:
        yield from read(path, track, found, source)
    except TableTooLarge as error:
        raise CrawlError(f"{source.url}: {error}") from None


def _all_columns(
    path: str, track: Track, found: list[Any], source: Source
) -> Iterator[tuple[dict[str, Any], Any]]:
    # In a table, a field without a selector stands for the column of its name.
    columns = [name for name, one in track.fields.items() if not one.selection]
    needs_row = track.follow or len(columns) < len(track.fields)
    taken = {*track.fields, *(track.follow.fields if track.follow else ())}.difference(columns)
    link = track.follow and track.follow.link.column
    lines = read_tables(found, columns, taken, source.guesses.setdefault(path, {}))
    for line, cells in _unread(source, path, lines, lambda pair: pair[0].row):
        row = line.whole_row() if needs_row else line.row
        values = {name: cell.text or None if cell else None for name, cell in cells.items()}
        for name, one in track.fields.items():
            values[name] = _read(one, _element(cells.get(name)) if name in columns else row, source)
        if link:
            yield values, _element({**cells, **dict(enumerate(cells.values(), 1))}.get(link))
        else:
            yield values, row


def _chosen_columns(
    path: str, track: Track, found: list[Any], source: Source
) -> Iterator[tuple[dict[str, Any], Any]]:
    columns = [
        one.column or (None if one.selection else name) for name, one in track.fields.items()
    ]
    if track.follow:
        columns.append(track.follow.link.column)
    lines = read_columns(found, set(filter(None, columns)), source.guesses.setdefault(path, {}))
    for line, cells in _unread(source, path, lines, lambda pair: pair[0].row):
        scopes = [_element(cells.get(one)) if one else line.whole_row() for one in columns]
        fields = zip(track.fields.items(), scopes, strict=False)
        yield {name: _read(one, scope, source) for (name, one), scope in fields}, scopes[-1]


def _element(cell: Cell | None) -> Element | None:
    return cell.element if cell else None


def _read(one: Field, scope: Element | None, source: Source) -> Any:
    if scope is None:
        return [] if one.list else None
    return read_field(one, scope, source)


def _unread(
    source: Source, path: str, found: Iterable[Any], match: Callable[[Any], Any] = lambda one: one
) -> Iterable[Any]:
    if source.unread is None:
        return found
    found = list(found)
    return [found[place] for place in source.unread(path, list(map(match, found)))]


def _node(found: Any) -> dict[str, Any]:
    if isinstance(found, Element):
        return found.as_dict()
    text = found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
    return {"tag": "", "attrs": {}, "text": text, "html": escape(text, quote=False)}
