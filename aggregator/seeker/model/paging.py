"""The keys that lead from a page to the next."""

from typing import Annotated, Self

import pydantic
from pydantic import BeforeValidator, model_validator

from aggregator.seeker.model.field import Field, ShortField
from aggregator.seeker.model.parts import Css, Flag, Part

DEFAULT_MAX_PAGES = 1000


class Next(Field):
    """The way to the next page: a link, a cursor, a click or scrolling."""

    header: str | None = None
    """A response header to read in place of a selector. `Link` gives its rel="next" address."""
    param: str | None = None
    """Send what was found as this parameter, a cursor. In a `json` body it may be a path."""
    click: Css | None = None
    """A CSS selector for what to click in a browser, such as "load more"."""
    scroll: Flag = False
    """Scroll down in a browser, for as long as more appears."""

    @property
    def needs_browser(self) -> bool:
        return bool(self.click or self.scroll)

    @model_validator(mode="after")
    def _check_way(self) -> Self:
        if len(list(filter(None, [self.selection, self.header, self.click, self.scroll]))) != 1:
            raise ValueError("give exactly one of a selector, header, click and scroll")
        if self.needs_browser and (self.param or self.regex):
            raise ValueError("param and regex go with a selector or header, not click or scroll")
        return self


ShortNext = Annotated[
    Next,
    BeforeValidator(
        lambda value: {"select": value} if isinstance(value, str) else value,
        json_schema_input_type=Next | str,
    ),
]


class Paged(Part):
    """How a list goes from page to page."""

    next: ShortNext | None = None
    """The link to the next page, or another way there."""
    page_param: str | None = None
    """A parameter, or a `{name}` in the address, to count up for each next page."""
    page_step: Annotated[int, pydantic.Field(ge=1)] = 1
    """How much to add to `pageParam` each time."""
    max_pages: Annotated[int, pydantic.Field(ge=1)] = DEFAULT_MAX_PAGES
    """The most pages to read."""
    expect: ShortField | None = None
    """A selector that every page must match, even an empty one."""
    end: ShortField | None = None
    """A selector that only the last page matches, or the one after it."""
    end_status: Annotated[int, pydantic.Field(ge=400, le=599)] | None = None
    """An HTTP status that means there are no more pages."""

    @model_validator(mode="after")
    def _check_paging(self) -> Self:
        if self.next and self.page_param:
            raise ValueError("give next or pageParam, not both")
        if self.page_param and self.page_param.startswith("{"):
            raise ValueError(f"write pageParam without braces: {self.page_param.strip('{}')!r}")
        if (self.end or self.end_status) and not (self.next or self.page_param):
            raise ValueError("end and endStatus need next or pageParam")
        for name, field in (("expect", self.expect), ("end", self.end)):
            if field and not ((field.selection and field.selection.text.strip()) or field.regex):
                raise ValueError(f"{name} needs a selector")
        return self
