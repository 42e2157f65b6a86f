"""The steps that search a page."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from aggregator.seeker.model.field import Field, ShortField
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.model.parts import Css, Flag, Selecting, Text, lower_case
from aggregator.seeker.selectors import Selection

_USE = {"json": "JSON, so use jmespath", "html": "HTML, so use css or xpath"}
_NEEDS_TABLE = "column is for the fields of a track with table"


class Follow(Paged):
    """More fields, or a further list of rows, from a page that each row links to."""

    link: ShortField
    """The link within the row."""
    fields: dict[str, ShortField] = {}
    """What to take from that page."""
    tracks: list["Track"] = []
    """The rows on that page, which take this row's place and inherit its fields."""
    wait_for: Css | None = None
    """Render that page, and wait for this CSS selector."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.tracks and "fields" not in self.model_fields_set:
            raise ValueError("give fields or tracks, to say what to take from that page")
        if not self.tracks and (self.next or self.page_param):
            raise ValueError("next and pageParam need tracks, to find the rows of each page")
        if any(field.column for field in self.fields.values()):
            raise ValueError(_NEEDS_TABLE)
        return self


class Track(Selecting):
    """One step: search, harvest, reset, then the further tracks."""

    prefix: Text = ""
    """A tag name. Blank means any tag."""
    param_name: Text = ""
    """An attribute. Blank means no condition."""
    param_value: Text | None = None
    """That attribute's whole value, exactly, spaces included."""
    table: Css | None = None
    """A CSS selector for tables. Each line is a row, named by the table's headers."""
    parse: Annotated[Literal["json", "html"], BeforeValidator(lower_case)] | None = None
    """Read the matches' text as this, for the fields and for the tracks up to a reset."""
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
    def selection(self) -> Selection | None:
        explicit = super().selection
        if explicit and self.table is not None:
            raise ValueError("give only one of table, css, xpath and jmespath")
        return explicit if self.table is None else Selection(self.table, "css")

    @property
    def searches(self) -> bool:
        return bool(self.selection or self.prefix.strip() or self.param_name.strip())

    @property
    def gives_rows(self) -> bool:
        return bool(self.fields or self.follow or self.table)

    @property
    def row_fields(self) -> list[Field]:
        """All that is read from a row: its fields, and the link to follow."""
        return [*self.fields.values(), *([self.follow.link] if self.follow else [])]

    @property
    def harvests(self) -> bool:
        return self.recycle or self.gives_rows

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.selection and (self.prefix.strip() or self.param_name.strip()):
            raise ValueError(
                "a selector stands in place of prefix and paramName: give only one kind"
            )
        if self.table is not None and not self.table.strip():
            raise ValueError('table is blank: give a CSS selector, such as "table"')
        css = self.css or self.table
        if css and not self.parse and re.search(r"::(?:text|attr)", css):
            raise ValueError(f"`{css}`: a track finds elements; ::text and ::attr are for fields")
        if self.table and self.parse:
            raise ValueError("give parse to a track of its own, before the one with table")
        if not self.table and any(field.column for field in self.row_fields):
            raise ValueError(_NEEDS_TABLE)
        if self.follow and (twice := self.fields.keys() & self.follow.fields.keys()):
            raise ValueError(f"the field {min(twice)!r} is in both fields and follow.fields")
        if self.parse:
            self.check_fields(in_json=self.parse == "json")
        else:
            self.check_fields(in_json=self.jmespath is not None if self.searches else None)
        return self

    def check_fields(self, *, in_json: bool | None) -> None:
        for field in self.row_fields:
            if field.selection:
                field.selection.check(in_json=in_json)


Follow.model_rebuild()  # now that its tracks have a class


def walk(tracks: Sequence[Track], path: str = "tracks") -> Iterator[tuple[str, Track]]:
    """The tracks of one page in the order that they run, with where each stands in the plan."""
    for index, track in enumerate(tracks):
        yield f"{path}[{index}]", track
        yield from walk(track.track_beans, f"{path}[{index}].trackBeans")


def check_languages(tracks: Sequence[Track], at: str) -> None:
    """After a `parse`, it is known before any page is seen which selectors can't work."""
    parsed = None
    for path, track in walk(tracks, at):
        if parsed and track.searches and (track.jmespath is not None) != (parsed == "json"):
            raise ValueError(f'{path} searches parsed {_USE[parsed]}, or a "reset" before it')
        if parsed := track.parse or parsed:
            try:
                track.check_fields(in_json=parsed == "json")
            except ValueError as error:
                raise ValueError(f"{path}: {error}") from None
            for name, field in track.fields.items():
                language = field.selection and field.selection.language
                if language and (language == "jmespath") != (parsed == "json"):
                    raise ValueError(f"{path}: the field {name!r} reads parsed {_USE[parsed]}")
        if track.reset:
            parsed = None
