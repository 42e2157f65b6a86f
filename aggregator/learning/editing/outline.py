"""A plan's own JSON, seen as levels of rows and fields, so that an edit touches nothing else."""

import json
import re
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

import json5

from aggregator.errors import InputError, Message
from aggregator.learning.drafts import Draft
from aggregator.learning.editing.errors import BuilderError
from aggregator.seeker.harvest import PageHarvest, Step, harvest_page
from aggregator.seeker.loader import parse_plan
from aggregator.seeker.model import Plan, Track
from aggregator.seeker.source import Source

_QUOTED = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""")
_SHOWN = {
    "plan": ("header", "tracks"),
    "header": ("uri", "each", "next", "maxPages"),
    "track": ("css", "xpath", "jmespath", "table", "fields", "follow"),
    "follow": ("link", "fields", "tracks", "next", "maxPages"),
}


class Keys(MutableMapping[str, Any]):
    """An object of a plan. As in a run, a key may be in any spelling, and null is no value."""

    def __init__(self, data: Draft) -> None:
        self.data = data

    def __getitem__(self, key: str) -> Any:
        if (value := self.data.get(self._spelling(key))) is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self.data[self._spelling(key)] = value

    def __delitem__(self, key: str) -> None:
        del self.data[self._spelling(key)]

    def __iter__(self) -> Iterator[str]:
        return (key for key, value in self.data.items() if value is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def discard(self, *keys: str) -> None:
        for key in keys:
            self.pop(key, None)

    def others(self, *keys: str) -> list[str]:
        known = set(map(self._spelling, keys))
        return [key for key in self if key not in known]

    def _spelling(self, key: str) -> str:
        plain = key.lower()
        return next((own for own in self.data if re.sub(r"[\s_-]", "", own).lower() == plain), key)


@dataclass(frozen=True, slots=True)
class Level:
    """The plan's own list, or what it takes from the pages that a list leads to."""

    number: int
    holder: Keys
    """What has the tracks: the plan, or a follow."""
    paging: Keys
    """What has the pager: the header, or the follow."""

    @property
    def tracks(self) -> dict[str, Keys]:
        """By where each stands in the holder, in the order that they run."""
        return dict(_walk(self.holder.get("tracks", []), "tracks"))

    @property
    def path(self) -> str | None:
        """Of the track that is edited: the first that leads on, or else the first with rows."""
        tracks = self.tracks
        leading = [path for path, track in tracks.items() if "follow" in track]
        return next(iter(leading or [path for path in tracks if gives_rows(tracks[path])]), None)

    @property
    def track(self) -> Keys | None:
        return self.tracks[path] if (path := self.path) else None

    @property
    def follow(self) -> Keys | None:
        track = self.track
        return Keys(track["follow"]) if track and "follow" in track else None

    @property
    def owners(self) -> list[Keys]:
        """What may have fields: a follow for the page as a whole, and the track for each row."""
        track = self.track
        return ([self.holder] if self.number else []) + ([track] if track else [])

    def harvest(self, source: Source) -> PageHarvest:
        source.searcher.reset()  # an earlier harvest has narrowed it, and guessed at headers
        source.guesses.clear()
        tracks = list(map(Track.model_validate, self.holder.get("tracks", [])))
        return harvest_page(tracks, source) if tracks else PageHarvest()

    def step(self, harvest: PageHarvest) -> Step | None:
        """What the edited track saw."""
        path = self.path
        return next((step for step in harvest.steps if step.path == path), None)


def checked_plan(text: str, source: str = "plan") -> Plan:
    try:
        return parse_plan(text, source)
    except InputError as error:
        message = Message("That would not be a valid plan: {cause}", cause=str(error))
        raise BuilderError("bad_plan", message) from None


def read_draft(text: str) -> Draft:
    """The JSON of a valid plan, as it is written."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    try:
        return dict(json.loads(text))
    except ValueError:
        return dict(json5.loads(text))


def has_comments(text: str) -> bool:
    return "/" in _QUOTED.sub("", text)


def header_of(draft: Draft) -> Keys:
    return Keys(Keys(draft)["header"])


def levels_of(draft: Draft) -> list[Level]:
    levels = [Level(0, Keys(draft), header_of(draft))]
    while follow := levels[-1].follow:
        levels.append(Level(len(levels), follow, follow))
    return levels


def gives_rows(track: Keys) -> bool:
    return any(track.get(key) for key in ("fields", "follow", "table"))


def field_names(draft: Draft) -> set[str]:
    """Of every column that the plan itself names, shown or not."""

    def within(holder: Keys) -> Iterator[str]:
        yield from holder.get("fields", ())
        for _, track in _walk(holder.get("tracks", []), ""):
            yield from track.get("fields", ())
            yield from within(Keys(track.get("follow", {})))

    return {*header_of(draft).get("each", ()), *within(Keys(draft))}


def kept_parts(draft: Draft) -> list[str]:
    """Where the plan says things that no edit shows."""
    kept = Keys(draft).others(*_SHOWN["plan"])
    kept += [f"header.{key}" for key in header_of(draft).others(*_SHOWN["header"])]
    above = ""
    for level in levels_of(draft):
        if level.number:
            kept += [above + key for key in level.holder.others(*_SHOWN["follow"])]
        edited = level.path
        for path, track in level.tracks.items():
            if path == edited:
                kept += [f"{above}{path}.{key}" for key in track.others(*_SHOWN["track"])]
            else:
                kept.append(above + path)
        above += f"{edited}.follow."
    return kept


def _walk(tracks: list[Draft], path: str) -> Iterator[tuple[str, Keys]]:
    for index, track in enumerate(map(Keys, tracks)):
        yield f"{path}[{index}]", track
        yield from _walk(track.get("trackBeans", []), f"{path}[{index}].trackBeans")
