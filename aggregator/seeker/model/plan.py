"""A whole plan."""

from collections.abc import Iterator

import pydantic

from aggregator.seeker.model.header import Header
from aggregator.seeker.model.parts import Part
from aggregator.seeker.model.track import Track
from aggregator.seeker.variables import names_in


class Plan(Part):
    """An Aggregator plan, in Seeker's format."""

    header: Header
    tracks: list[Track] = []
    """With none, the whole page is harvested."""
    key: list[str] = []
    """The fields that tell one row from another. A row then appears once."""
    name: str | None = None
    """The name of the output files, if not that of the plan's file."""
    schema_url: str | None = pydantic.Field(default=None, alias="$schema")

    def walk(self) -> Iterator[tuple[str, Track]]:
        """Every track in the order that they run, with where it stands in the plan."""

        def within(tracks: list[Track], path: str) -> Iterator[tuple[str, Track]]:
            for index, track in enumerate(tracks):
                yield f"{path}[{index}]", track
                yield from within(track.track_beans, f"{path}[{index}].trackBeans")

        return within(self.tracks, "tracks")

    @property
    def variables(self) -> set[str]:
        sent = {"uri", "params", "json_body", "headers", "cookies", "login"}
        return names_in(self.header.model_dump(include=sent))
