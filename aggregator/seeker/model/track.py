"""The steps that search a page."""

import re
from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import model_validator

from aggregator.seeker.model.field import ShortField
from aggregator.seeker.model.follow import Follow
from aggregator.seeker.model.parts import Flag, Selecting, Text


class Track(Selecting):
    """One step: search, harvest, reset, then the further tracks."""

    prefix: Text = ""
    """A tag name. Blank means any tag."""
    param_name: Text = ""
    """An attribute. Blank means no condition."""
    param_value: Text | None = None
    """That attribute's whole value, exactly, spaces included."""
    recycle: Flag = False
    """Harvest what this step found."""
    record: Text = ""
    """The harvest's label."""
    reset: Flag = False
    """Go back to the whole document."""
    track_beans: list["Track"] = []
    """Further tracks, which share the current set."""
    fields: dict[str, ShortField] = {}
    """Harvest a row with these fields for each match."""
    follow: Follow | None = None
    type: Text = ""
    """Ignored, as in Seeker."""

    @property
    def gives_rows(self) -> bool:
        return bool(self.fields or self.follow)

    @property
    def harvests(self) -> bool:
        return self.recycle or self.gives_rows

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.selection and (self.prefix.strip() or self.param_name.strip()):
            raise ValueError(
                "a selector stands in place of prefix and paramName: give only one kind"
            )
        if self.css and re.search(r"::(?:text|attr)", self.css):
            raise ValueError(
                f"`{self.css}`: a track finds elements; ::text and ::attr are for fields"
            )
        if self.follow and (twice := self.fields.keys() & self.follow.fields.keys()):
            raise ValueError(f"the field {min(twice)!r} is in both fields and follow.fields")
        in_json = self.jmespath is not None if self.selection or self.prefix else None
        for field in [*self.fields.values(), *([self.follow.link] if self.follow else [])]:
            if field.selection:
                field.selection.check(in_json=in_json)
        return self


Follow.model_rebuild()  # now that its tracks have a class


def walk(tracks: Sequence[Track], path: str = "tracks") -> Iterator[tuple[str, Track]]:
    """The tracks of one page in the order that they run, with where each stands in the plan."""
    for index, track in enumerate(tracks):
        yield f"{path}[{index}]", track
        yield from walk(track.track_beans, f"{path}[{index}].trackBeans")
