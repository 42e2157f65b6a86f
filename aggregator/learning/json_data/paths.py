"""Places within JSON, and the JMESPath that leads to each."""

import json
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any


class Every(Enum):
    """A step of a path that takes all that an array or an object holds."""

    MEMBER = "[]"
    VALUE = "*"


PathPattern = tuple[str | int | Every, ...]
"""To the values of a column, or to a list."""
JsonPath = tuple[str | int, ...]
"""To one value."""

_DEEPEST_COLUMN = 5
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def jmespath_of(path: Iterable[str | int | Every]) -> str:
    def written(step: str | int | Every) -> str:
        if isinstance(step, Every):
            return "[]" if step is Every.MEMBER else ".*"
        if isinstance(step, int):
            return f"[{step}]"
        return "." + (step if _IDENTIFIER.fullmatch(step) else json.dumps(step, ensure_ascii=False))

    return "".join(map(written, path)).removeprefix(".") or "@"


def cells(value: Any, path: PathPattern = ()) -> Iterator[tuple[PathPattern, Any]]:
    """Each plain value within a row that is not empty, with its path."""
    if len(path) > _DEEPEST_COLUMN:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from cells(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from cells(item, (*path, Every.MEMBER if path else index))
    elif value is not None and value != "":
        yield path, value


def walk(data: Any) -> Iterator[tuple[JsonPath, Any]]:
    """Each value with its path, in the order of the text."""
    waiting: list[tuple[JsonPath, Any]] = [((), data)]
    while waiting:
        path, value = waiting.pop()
        yield path, value
        if isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += reversed([((*path, key), child) for key, child in children])
