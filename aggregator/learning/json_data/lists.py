"""The lists in JSON, and the tracks that read them."""

import math
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aggregator.errors import InputError, Message
from aggregator.learning.drafts import Draft
from aggregator.learning.fields.naming import column_type, unused_name
from aggregator.learning.json_data.paths import Every, PathPattern, cells, jmespath_of

_DEEPEST_LIST = 12
_MOST_COLUMNS = 40
_SAMPLE_ROWS = 200
_LABEL_KEY = re.compile(r"name|title|label|text|url|src", re.I)
_WRAPPER_KEYS = frozenset("node nodes edges attributes fields data _source rendered".split())
_ASIDE_KEY = re.compile(r"nav|menu|categor|tags|banner|filter|facet|lang|locale|breadcrumb", re.I)


@dataclass(frozen=True)
class JsonList:
    path: PathPattern
    rows: list[Any]

    @property
    def jmespath(self) -> str:
        is_nested = sum(isinstance(step, Every) for step in self.path) > 1
        if self.path[-1:] == (Every.MEMBER,):
            return jmespath_of(self.path if is_nested else self.path[:-1])
        return jmespath_of((*self.path, Every.MEMBER) if is_nested else self.path)

    @cached_property
    def columns(self) -> dict[PathPattern, list[Any]]:
        """The values of the first rows, by their path within a row."""
        columns: dict[PathPattern, list[Any]] = {}
        for row in self.rows[:_SAMPLE_ROWS]:
            for path, value in cells(row):
                columns.setdefault(path, []).append(value)
        return columns

    @cached_property
    def score(self) -> float:
        """More for many rows of varied text, and less for a menu or a list within each row."""
        own = (values for path, values in self.columns.items() if Every.MEMBER not in path)
        text = sum(min(len(str(value)), 40) for values in own for value in set(values))
        score = math.log1p(text) * math.log1p(len(self.rows))
        is_inner = sum(isinstance(step, Every) for step in self.path) > 1
        is_aside = any(_ASIDE_KEY.search(key) for key in _keys(self.path)[-1:])
        return score / 2 if is_inner or is_aside or () in self.columns else score

    def track(self) -> Draft:
        fields: Draft = {}
        for path in self._telling_columns():
            fields[_free_name(path, fields)] = self.field(path)
        return {"jmespath": self.jmespath, "fields": fields}

    def field(self, path: PathPattern) -> str | Draft:
        options: Draft = {"list": True} if Every.MEMBER in path else {}
        kind = column_type(self.columns.get(path, []), "".join(_keys(path)[-1:]))
        if kind != "text":
            options["type"] = kind
        return {"jmespath": jmespath_of(path), **options} if options else jmespath_of(path)

    def _telling_columns(self) -> list[PathPattern]:
        """The fullest, without copies and the API's own bookkeeping."""
        kept: list[PathPattern] = []
        for path, values in self.columns.items():
            keys = _keys(path)
            if any(key.startswith("__") or key == "_links" for key in keys):
                continue
            if Every.MEMBER in path[:-1] and not _LABEL_KEY.fullmatch(str(path[-1])):
                continue
            is_varied = len(set(values)) > 2
            if not (is_varied and any(self.columns[other] == values for other in kept)):
                kept.append(path)
        fullest = sorted(kept, key=lambda path: (len(path), -len(self.columns[path])))
        return [path for path in kept if path in fullest[:_MOST_COLUMNS]]


def json_lists(data: Any) -> list[JsonList]:
    """Best first."""
    found = [one for one in _lists([data], ()) if one.columns]
    return sorted(found, key=lambda one: one.score, reverse=True)


def json_field(
    data: Any, path: Sequence[str | int], rows: str | None = None
) -> tuple[str, str, str | Draft]:
    """For the value at `path`: the JMESPath of its rows, a name and the field.

    `rows` is the JMESPath of the list that it must be in.
    """
    for one in [*json_lists(data), JsonList((), [data])]:
        inside = len(path) >= len(one.path) and all(map(_takes, one.path, path))
        if inside and (rows is None or _bare(rows) == _bare(one.jmespath)):
            rest = path[len(one.path) :]
            column = tuple(
                Every.MEMBER if place and isinstance(step, int) else step
                for place, step in enumerate(rest)
            )
            return one.jmespath, _free_name(column, ()), one.field(column)
    raise InputError(Message("This value is not in the same list as the others."))


def are_same_rows(first: list[Any], second: list[Any]) -> bool:
    """They may come again with a new count of views or a new tracking id."""
    if first == second or len(first) != len(second):
        return first == second
    before, after = JsonList((), first).columns, JsonList((), second).columns
    telling = [path for path, values in before.items() if 2 * len(set(values)) > len(first)]
    return 2 * sum(before[path] == after.get(path) for path in telling) > len(telling)


def _lists(values: list[Any], path: PathPattern) -> Iterator[JsonList]:
    if len(path) > _DEEPEST_LIST:
        return
    objects = [value for value in values if isinstance(value, dict)]
    members = [member for value in values if isinstance(value, list) for member in value]
    if members:
        yield JsonList((*path, Every.MEMBER), members)
        yield from _lists(members, (*path, Every.MEMBER))
    if objects and all(map(_is_keyed_by_id, objects)):
        members = [member for one in objects for member in one.values()]
        yield JsonList((*path, Every.VALUE), members)
        yield from _lists(members, (*path, Every.VALUE))
        return
    by_key: dict[str, list[Any]] = {}
    for one in objects:
        for key, item in one.items():
            if isinstance(item, dict | list):
                by_key.setdefault(key, []).append(item)
    for key, items in by_key.items():
        yield from _lists(items, (*path, key))


def _is_keyed_by_id(value: dict[str, Any]) -> bool:
    """As in `{"17": {…}, "18": {…}}`, which is a list in all but its brackets."""
    if len(value) < 2 or not all(isinstance(one, dict) and one for one in value.values()):
        return False
    shapes = [set(one) for one in value.values()]
    is_alike = 2 * len(set.intersection(*shapes)) > max(map(len, shapes))
    return is_alike and (len(value) > 3 or all(re.search(r"\d", key) for key in value))


def _takes(step: str | int | Every, given: str | int) -> bool:
    if isinstance(step, Every):
        return isinstance(given, int) == (step is Every.MEMBER)
    return step == given


def _bare(jmespath: str) -> str:
    return re.sub(r"\[\*?\]|[@\s]", "", jmespath)


def _keys(path: PathPattern) -> list[str]:
    return [step for step in path if isinstance(step, str)]


def _free_name(path: PathPattern, taken: Container[str]) -> str:
    keys = _keys(path)
    keys = [key for key in keys if key not in _WRAPPER_KEYS] or keys[-1:]
    if Every.MEMBER in path[:-1]:  # tags[].name is the tags
        keys = keys[:-1] or keys
    place = [f"column_{step + 1}" for step in path[:1] if isinstance(step, int)]
    name = "_".join(key.lstrip("@") for key in place + keys).strip()
    return unused_name(name or "value", taken)
