"""The values in a script's request that only a trial can tell from a key or a token."""

import re
from collections.abc import Awaitable, Callable, Iterator
from copy import deepcopy
from enum import Enum, auto
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

from aggregator.errors import Message
from aggregator.learning.drafts import Draft
from aggregator.learning.scripted.replaying import typed_parts
from aggregator.urls import Url

_MOST_TRIED = 5
_HARMLESS = re.compile(r"-?\d{0,3}|true|false|none|null|json|callback|asc|desc", re.IGNORECASE)
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{4,}", re.ASCII)
_WORDY = re.compile(r"[A-Za-z_-]*\d[\d.-]*(?:[A-Za-z_-]+|[A-Z]\d+Z?)?")  # last30days, 2024Q1
_VERSION = re.compile(r"v\d+(?:\.\d+|(?:alpha|beta)\d*)*", re.IGNORECASE)


class Trial(Enum):
    SAME_ROWS = auto()
    REFUSED = auto()
    OTHER = auto()


class Vetted(NamedTuple):
    header: Draft
    unexplained: list[str]
    """The names of the values that it still sends, and that might be secrets."""
    dropped: list[str]

    @property
    def notes(self) -> Iterator[str]:
        if self.unexplained:
            yield Message(
                "The plan copies these from a request: {names}. See that none is a key or token.",
                names=", ".join(self.unexplained),
            )
        if self.dropped:
            yield Message(
                "The plan leaves these out, as the first rows are the same without them: {names}.",
                names=", ".join(self.dropped),
            )


class _Sent(NamedTuple):
    place: tuple[str | int, ...]
    """Its path in the header. In `uri`, the pair as it is written follows."""
    name: str
    value: str


async def vet(
    header: Draft, page: Url, attempt: Callable[[Draft], Awaitable[Trial]]
) -> Vetted | None:
    """Asks without each value in turn. None if the site then refuses, as it does without a key."""
    typed = typed_parts(page)
    doubtful = [
        one
        for one in _sent(header)
        if one.value not in typed and not _HARMLESS.fullmatch(one.value)
    ]
    doubtful.sort(key=lambda one: not _CODE.fullmatch(one.value))
    dropped = []
    for one in doubtful[:_MOST_TRIED]:
        shorter = _without(header, one)
        trial = await attempt(shorter)
        if trial is Trial.REFUSED:
            return None
        # A word may be a filter that makes a difference only on later pages.
        if (
            trial is Trial.SAME_ROWS
            and _CODE.fullmatch(one.value)
            and not _WORDY.fullmatch(one.value)
        ):
            header = shorter
            dropped.append(one.name)
            doubtful.remove(one)
    steps = header["uri"].partition("?")[0].split("/")[3:]
    codes = [one for one in steps if _is_code(one.partition(".")[0]) and one not in typed]
    return Vetted(header, list(dict.fromkeys([*(one.name for one in doubtful), *codes])), dropped)


def _is_code(step: str) -> bool:
    return bool(_CODE.fullmatch(step)) and not _VERSION.fullmatch(step)


def _sent(header: Draft) -> Iterator[_Sent]:
    for pair in filter(None, header["uri"].partition("?")[2].split("&")):
        name, equals, value = map(unquote_plus, pair.partition("="))
        yield _Sent(("uri", pair), name, value if equals else name)
    for key in ("params", "json"):
        yield from _leaves(header.get(key), (key,))


def _leaves(data: Any, place: tuple[str | int, ...]) -> Iterator[_Sent]:
    if isinstance(data, dict | list):
        for step, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _leaves(inner, (*place, step))
    elif data is not None:
        name = next(step for step in reversed(place) if isinstance(step, str))
        yield _Sent(place, name, str(data))


def _without(header: Draft, sent: _Sent) -> Draft:
    if sent.place[0] == "uri":
        address, _, query = header["uri"].partition("?")
        kept = "&".join(pair for pair in query.split("&") if pair != sent.place[1])
        return header | {"uri": f"{address}?{kept}" if kept else address}
    shorter = deepcopy(header)
    holder: Any = shorter
    for step in sent.place[:-1]:
        holder = holder[step]
    if isinstance(holder, list):
        holder[int(sent.place[-1])] = ""  # so that the others keep their places
    else:
        del holder[sent.place[-1]]
    return shorter
