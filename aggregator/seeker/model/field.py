"""A field of a row."""

import re
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from aggregator.seeker.model.parts import Flag, Selecting, lower_case
from aggregator.seeker.selectors import Selection

FieldType = Literal["text", "number", "date", "url", "file", "html", "article"]


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"bad regular expression `{pattern}`: {error}") from None
    return pattern


def _column(column: object) -> object:
    if (type(column) is int and column > 0) or (isinstance(column, str) and column.strip()):
        return column
    raise ValueError("give the column's heading, or its number from 1")


class Field(Selecting):
    """One value of a row. Without a selector, it is the row itself."""

    select: str | None = None
    """CSS, XPath or JMESPath, told by its look and the page. A field may be just this string."""
    column: Annotated[int | str, BeforeValidator(_column)] | None = None
    """In a table, the heading or number of its column. Columns that no field gives are left out."""
    type: Annotated[FieldType, BeforeValidator(lower_case)] = "text"
    """What to make of the match: a `file` is downloaded, and an `article` is its main text."""
    list: Flag = False
    """Take every match, as a list."""
    regex: Annotated[str, AfterValidator(_pattern)] | None = None
    """Keep only this pattern's match, or its first group."""
    skip: Annotated[Literal["badges", "old_prices"], BeforeValidator(lower_case)] | None = None
    """In HTML, what to pass over: badges such as "New", or the former price in a sale."""

    @cached_property  # every row asks
    def selection(self) -> Selection | None:
        explicit = super().selection
        if explicit and self.select is not None:
            raise ValueError("give only one of select, css, xpath and jmespath")
        return explicit if self.select is None else Selection(self.select)


ShortField = Annotated[
    Field,
    BeforeValidator(
        lambda value: {"select": value} if isinstance(value, str) else value,
        json_schema_input_type=Field | str,
    ),
]
