"""Finding the row of JSON in which the user saw the values that they typed."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher, get_close_matches
from typing import Any

from aggregator.errors import InputError
from aggregator.learning.drafts import Draft
from aggregator.learning.fields.naming import EPOCH
from aggregator.learning.fields.trimming import squashed
from aggregator.learning.json_data.lists import JsonList, json_lists
from aggregator.learning.json_data.paths import PathPattern, cells, jmespath_of, walk
from aggregator.seeker.dates import from_epoch, only_date
from aggregator.seeker.numbers import first_number

_WHOLE, _FORMATTED, _PART = 3, 2, 1
_AMOUNT = re.compile(r"\D{0,3}[\d.,]+\D{0,3}")
_ADDRESS = re.compile(r"https?://[^/]+(/.+)")


class _Example:
    def __init__(self, name: str, value: str) -> None:
        self.name, self.text = name, squashed(value)
        if not self.text:
            raise InputError(f"{name}: give the value as the page shows it")
        self._date = only_date(value)
        self._number = first_number(value, "") if _AMOUNT.fullmatch(self.text) else None
        self._path = address[1] if (address := _ADDRESS.fullmatch(self.text)) else None

    def fit(self, value: Any) -> int:
        """0 unless a page could show `value` as this example."""
        text = squashed(str(value))
        if text == self.text:
            return _WHOLE
        if self._date and EPOCH.fullmatch(text):
            return _FORMATTED if (from_epoch(float(text)) or "").startswith(self._date) else 0
        if (self._date and text.startswith(self._date.casefold())) or text == self._path:
            return _FORMATTED
        if re.fullmatch(r"-?\d+(?:\.\d+)?", text):
            return _FORMATTED if float(text) == self._number else 0
        return _PART if self.text in text else 0


def learn_json(data: Any, values: Mapping[str, str]) -> tuple[JsonList, Draft]:
    """The list that has a row with all the values, and its track."""
    examples = [_Example(name, value) for name, value in values.items()]
    best: tuple[tuple[bool, int, float], JsonList, dict[str, PathPattern]] | None = None
    for one in [*json_lists(data), *([JsonList((), [data])] if isinstance(data, dict) else [])]:
        for row in one.rows:
            own = [cell for cell in cells(row) if one.path or _is_plain(cell[0])]
            if found := _columns(examples, own):
                merit = (bool(one.path), found[0], one.score)
                if best is None or merit > best[0]:
                    best = merit, one, found[1]
    if best is None:
        raise _not_found(examples, values, data)
    _, one, columns = best
    fields = {name: one.field(path) for name, path in columns.items()}
    return one, {"jmespath": one.jmespath, "fields": fields}


def _is_plain(path: PathPattern) -> bool:
    """Values from different rows of a list must not pass for one record."""
    return all(isinstance(step, str) for step in path[:-1])


def _columns(
    examples: list[_Example], row: list[tuple[PathPattern, Any]]
) -> tuple[int, dict[str, PathPattern]] | None:
    """How well the row fits, and a column of its own for each example."""
    choices = []
    for order, example in enumerate(examples):
        fitting = [(fit, path) for path, value in row if (fit := example.fit(value))]
        if not fitting:
            return None
        choices += [
            (-fit, -_likeness(example.name, path), order, place, path)
            for place, (fit, path) in enumerate(fitting)
        ]
    chosen: dict[int, PathPattern] = {}
    total = 0
    for misfit, _, order, _, path in sorted(choices):
        if order not in chosen and path not in chosen.values():
            chosen[order] = path
            total -= misfit
    if len(chosen) < len(examples):
        return None
    return total, {example.name: chosen[order] for order, example in enumerate(examples)}


def _likeness(name: str, path: PathPattern) -> float:
    """Of a field's name and a column's keys, where that is more than chance."""
    ratio = SequenceMatcher(None, name.lower(), jmespath_of(path).lower()).ratio()
    return ratio if ratio > 0.6 else 0


def _not_found(examples: list[_Example], typed: Mapping[str, str], data: Any) -> InputError:
    values = [one for _, one in walk(data) if not isinstance(one, dict | list | None)]
    for example in examples:
        if not any(map(example.fit, values)):
            value = typed[example.name]
            near = get_close_matches(value, {str(one)[:200] for one in values}, n=1, cutoff=0.3)
            advice = f"The nearest is {near[0]!r}" if near else "Nothing there is like it"
            return InputError(f"{example.name}: {value!r} is not in this JSON. {advice}")
    return InputError("no one row of this JSON has all these values. Give the values of one row")
