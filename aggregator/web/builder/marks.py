"""The numbers, in a page's copy, of what a plan finds there."""

from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from aggregator.learning.editing.matches import elements, matches
from aggregator.seeker.model import Field
from aggregator.seeker.selectors import BadSelector
from aggregator.seeker.source import Source
from aggregator.web.builder.inert_copy import numbered
from aggregator.web.builder.json_tree import json_paths


class ElementMarks:
    def __init__(self, source: Source) -> None:
        self._numbers = {node: number for number, node in enumerate(numbered(source.root.node))}

    def of(self, found: list[Any]) -> list[int]:
        # What a track has parsed is not part of the page.
        return [self._numbers[node] for node in elements(found) if node in self._numbers]

    def of_field(self, field: Field, scopes: list[Any]) -> list[int]:
        try:
            return self.of(matches(field, scopes))
        except BadSelector:  # it was written for JSON
            return []


@dataclass(frozen=True, slots=True)
class _Leaf:
    number: int


class JsonMarks:
    """A plain value does not know its place, so fields are read from a twin made of places."""

    def __init__(self, source: Source) -> None:
        self._twins: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        for number, path in enumerate(json_paths(source.root)):
            value: Any = reduce(getitem, path, source.root)
            twin: Any = _Leaf(number)
            if isinstance(value, dict | list):
                twin = self._twins[id(value)] = value.copy()
                self._numbers[id(value)] = self._numbers[id(twin)] = number
            if path:
                self._twins[id(reduce(getitem, path[:-1], source.root))][path[-1]] = twin

    def of(self, found: list[Any]) -> list[int]:
        numbers = (
            one.number if isinstance(one, _Leaf) else self._numbers.get(id(one)) for one in found
        )
        return [number for number in numbers if number is not None]

    def of_field(self, field: Field, scopes: list[Any]) -> list[int]:
        twins = [self._twins[id(scope)] for scope in scopes if id(scope) in self._twins]
        try:
            return self.of(matches(field, twins))
        except (BadSelector, TypeError):  # it computes with the values
            return []


Marks = ElementMarks | JsonMarks


def marks_for(source: Source) -> Marks:
    return JsonMarks(source) if source.is_json else ElementMarks(source)
