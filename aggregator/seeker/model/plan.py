"""A whole plan."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Self

import pydantic
from pydantic import BeforeValidator, model_validator

from aggregator import limits
from aggregator.errors import suggest
from aggregator.seeker.model.header import Header
from aggregator.seeker.model.parts import Part
from aggregator.seeker.model.track import Follow, Track, check_languages, walk
from aggregator.seeker.variables import names_in, plain_names_in

_SENT = {"uri", "params", "json_body", "headers", "cookies", "login"}


class Plan(Part):
    """An Aggregator plan, in Seeker's format."""

    header: Header
    tracks: list[Track] = []
    """With none, the whole page is harvested."""
    key: Annotated[
        list[str],
        BeforeValidator(
            lambda key: [key] if isinstance(key, str) else key,
            json_schema_input_type=list[str] | str,
        ),
    ] = []
    """The fields that tell one row from another. A row then appears once."""
    name: str | None = None
    """The name of the output files, if not that of the plan's file."""
    schema_url: str | None = pydantic.Field(default=None, alias="$schema")

    def walk(self) -> Iterator[tuple[str, Track]]:
        """The tracks of the plan's own list, with where each stands in the plan."""
        return walk(self.tracks)

    def follows(self) -> Iterator[tuple[str, Follow]]:
        """Every follow at any depth, with where it stands in the plan."""
        return ((f"{at}.follow", t.follow) for at, t in _at_any_depth(self.tracks) if t.follow)

    @property
    def has_files(self) -> bool:
        groups = [track.fields for _, track in _at_any_depth(self.tracks)]
        groups += [follow.fields for _, follow in self.follows()]
        return any(field.type == "file" for group in groups for field in group.values())

    @property
    def variables(self) -> set[str]:
        return names_in(self.header.model_dump(include=_SENT))

    @property
    def plain_variables(self) -> set[str]:
        """Those that are neither named nor used like a secret."""
        return plain_names_in(self.header.model_dump(include=_SENT))

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_level(self.tracks, "tracks", dict.fromkeys(self.header.each, "header.each"), 0)
        tracks = [track for _, track in _at_any_depth(self.tracks)]
        if self.key and not any(track.gives_rows for track in tracks):
            raise ValueError("key: no track has fields, so there are no rows to tell apart")
        if any(track.table for track in tracks):
            return self  # only the page knows its columns
        columns = [*self.header.each, *_columns(self.tracks)]
        for name in self.key:
            if name not in columns:
                raise ValueError(f"key: there is no field {name!r}; {suggest(name, columns)}")
        return self


def columns_below(follow: Follow) -> list[str]:
    """The names of the fields that a follow adds to a row, at any depth."""
    return [*follow.fields, *_columns(follow.tracks)]


def _columns(tracks: Sequence[Track]) -> Iterator[str]:
    for _, track in walk(tracks):
        yield from track.fields
        yield from columns_below(track.follow) if track.follow else ()


def _at_any_depth(tracks: Sequence[Track], path: str = "tracks") -> Iterator[tuple[str, Track]]:
    for at, track in walk(tracks, path):
        yield at, track
        if track.follow:
            yield from _at_any_depth(track.follow.tracks, f"{at}.follow.tracks")


def _check_level(tracks: Sequence[Track], path: str, taken: Mapping[str, str], depth: int) -> None:
    """`taken` says where each column that these rows inherit comes from."""
    check_languages(tracks, path)
    if depth and tracks and not any(track.gives_rows for _, track in walk(tracks)):
        raise ValueError(f"{path}: none has fields, so they would give no rows")
    for at, track in walk(tracks, path):
        if depth and track.recycle and not track.gives_rows:
            raise ValueError(f"{at}: within a follow, use fields in place of recycle")
        own = dict.fromkeys(track.fields, f"{at}.fields")
        own |= dict.fromkeys(track.follow.fields if track.follow else (), f"{at}.follow.fields")
        for name, where in own.items():
            if name in taken:
                raise ValueError(f"{where}: {name!r} is already a column, from {taken[name]}")
        if track.follow:
            if depth >= limits.MOST_LEVELS:
                raise ValueError(
                    f"{at}.follow: deeper than the limit of {limits.MOST_LEVELS} follows"
                )
            _check_level(track.follow.tracks, f"{at}.follow.tracks", {**taken, **own}, depth + 1)
