"""Going on from a row to the page that it links to."""

from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from aggregator.seeker.model.field import ShortField
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.model.parts import Css

if TYPE_CHECKING:
    from aggregator.seeker.model.track import Track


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
        return self
