"""A number in a request for JSON that may turn the pages, though its name does not say so."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any, NamedTuple

from aggregator.errors import Message
from aggregator.learning.drafts import Draft
from aggregator.learning.json_data.lists import JsonList, are_same_rows
from aggregator.learning.pages import page_requests
from aggregator.net.messages import Query

RowsFrom = Callable[[Query], Awaitable[list[Any] | None]]

_MOST_TRIED = 3
_FEWEST_IN_ORDER = 5
# Ids often go on in order from one category to the next, and another action may not be a read.
_NO_COUNTER = re.compile(
    r"id$|(?<![a-z])(?:cat|min|max|op|act|cmd|mode|tag)s?(?![a-z])|action|categor|type|user|author"
    r"|shop|store|group|status|level|version",
    re.IGNORECASE,
)
_NUMBER_ENDS_PATH = re.compile(r"(\w+://[^/?]+/(?:[^?]*[/_-])?)([01])((?:\.json|/)?(?:\?.*)?)")


class FoundPager(NamedTuple):
    keys: Draft
    """To add to the header."""
    doubt: str = ""


class _Counter(NamedTuple):
    label: str
    start: int
    keys: Draft


async def unnamed_pager(
    header: Draft, numbers: Mapping[str, int], first: list[Any], rows_from: RowsFrom
) -> FoundPager:
    """Each of the `numbers` is raised by one. A category gives new rows then too, so that is
    not enough: they must go on where the first ones stopped.
    """
    doubt = ""
    counters = (one for one in _counters(header, numbers) if not _NO_COUNTER.search(one.label))
    for label, start, keys in islice(counters, _MOST_TRIED):
        taken = Message(
            "“{name}” is taken to count the pages. If it does not, remove pageParam.",
            name=label,
        )
        second = await rows_from(page_requests(header | keys).numbered(start + 1))
        if not second or are_same_rows(first, second):
            continue
        if len(first) > 1 and are_same_rows(first[1:], second[: len(first) - 1]):
            return FoundPager(keys | {"pageStep": len(first)}, taken)
        is_new = 2 * sum(row not in first for row in second) > len(second)
        if start > 1 or not is_new or _is_a_filter(start, first, second):
            continue
        if len(second) <= len(first) and _keeps_order([*first, *second]):
            return FoundPager(keys, taken)
        doubt = doubt or Message(
            "A higher “{name}” gives other rows. If it counts the pages, name it as pageParam.",
            name=label,
        )
    return FoundPager({}, doubt)


def _counters(header: Draft, numbers: Mapping[str, int]) -> Iterator[_Counter]:
    for name in sorted(numbers, key=numbers.__getitem__):
        yield _Counter(name, numbers[name], {"pageParam": name})
    if path := _NUMBER_ENDS_PATH.fullmatch(header["uri"]):
        params = {**header.get("params", {}), "page": int(path[2])}
        keys = {"uri": f"{path[1]}{{page}}{path[3]}", "params": params, "pageParam": "page"}
        last_step = re.sub(r".*/(?=.)", "", path[1].split("/", 3)[3])
        yield _Counter(f"{last_step or '/'}{path[2]}", int(path[2]), keys)


def _is_a_filter(start: int, first: list[Any], second: list[Any]) -> bool:
    """Whether each row has the number that was asked for, as its author's id may be."""
    before, after = JsonList((), first).columns, JsonList((), second).columns
    return len(first) > 1 and any(
        {*map(str, values)} == {str(start)} and {*map(str, after.get(path, ()))} == {str(start + 1)}
        for path, values in before.items()
    )


def _keeps_order(rows: list[Any]) -> bool:
    """Whether some column, such as an id or a date, only rises or only falls."""
    for values in JsonList((), rows[:: len(rows) // 100 + 1]).columns.values():
        keys = list(map(_sort_key, values))
        ways = [one < other for one, other in pairwise(keys) if one != other]
        if len(ways) >= max(_FEWEST_IN_ORDER - 1, len(keys) / 2) and len(set(ways)) == 1:
            return True
    return False


def _sort_key(value: Any) -> list[tuple[float, str]]:
    """So that "No. 9" comes before "No. 10"."""
    if isinstance(value, int | float):
        return [(value, "")]
    parts = re.findall(r"([0-9]{1,18})|([^0-9]+)", str(value).casefold())
    return [(int(digits or -1), words) for digits, words in parts]
