"""The keys that lead from a page to the next."""

from typing import Annotated, Self

import pydantic
from pydantic import model_validator

from aggregator.seeker.model.field import ShortField
from aggregator.seeker.model.parts import Part

DEFAULT_MAX_PAGES = 1000


class Paged(Part):
    """How a list goes from page to page."""

    next: ShortField | None = None
    """The link to the next page."""
    page_param: str | None = None
    """A parameter to count up for each next page."""
    page_step: Annotated[int, pydantic.Field(ge=1)] = 1
    max_pages: Annotated[int, pydantic.Field(ge=1)] = DEFAULT_MAX_PAGES

    @model_validator(mode="after")
    def _check_paging(self) -> Self:
        if self.next and self.page_param:
            raise ValueError("give next or pageParam, not both")
        return self
