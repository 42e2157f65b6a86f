"""The values that a plan is run for."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

import pydantic
from pydantic import PlainSerializer, PlainValidator, model_validator

from aggregator import limits
from aggregator.seeker.model.parts import Part

PLACEHOLDER = re.compile(r"(?<!\$)\{([^\W\d]\w*)\}")

Value = str | int | float


class Range(Part):
    """Whole numbers, both ends included."""

    start: int = pydantic.Field(alias="from")
    to: int
    step: Annotated[int, pydantic.Field(ge=1)] = 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (count := abs(self.to - self.start) // self.step + 1) > limits.MOST_INPUTS:
            raise ValueError(f"{count:,} values are more than the limit of {limits.MOST_INPUTS:,}")
        return self


def _read_values(given: object) -> Range | list[Value]:
    """By hand, since pydantic would report a slip once for each member of the union."""
    if isinstance(given, dict | Range):
        return Range.model_validate(given)
    if not isinstance(given, list | tuple | range):
        raise ValueError('should be a list in [ ], or a range such as {"from": 1, "to": 50}')
    for value in given:
        if isinstance(value, bool) or not isinstance(value, Value):
            raise ValueError(f"a value should be a text or a number, not {value!r:.60}")
    return list(given)


Values = Annotated[
    Range | list[Value],
    PlainValidator(_read_values, json_schema_input_type=Range | list[Value]),
    PlainSerializer(lambda values: values),  # or pydantic does it twice, and warns
]


def listed(values: Range | list[Value]) -> Sequence[Value]:
    if not isinstance(values, Range):
        return values
    if values.start <= values.to:
        return range(values.start, values.to + 1, values.step)
    return range(values.start, values.to - 1, -values.step)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
