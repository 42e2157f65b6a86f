"""Which rows of a page in a browser are new since it was last read.

A list may grow, drop its old rows, be replaced, be written afresh as a whole, or use its elements
again for other rows. So a row is old if its element is, or if it stands where the list before and
the list now overlap. Equal content alone does not make it so.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from lxml import etree

from aggregator.seeker.element import Element
from aggregator.seeker.source import Source

_MARK = "data-aggregator-mark"  # see browser/tab.py
_MARKED = etree.XPath(f"//@{_MARK}")
_IMAGE_ADDRESSES = ("data-src", "data-original", "src")
_NUMBER = re.compile(r"\d+")


class State(Enum):
    UNTOUCHED = auto()
    CHANGED = auto()
    ADDED = auto()


class Row(NamedTuple):
    content: str
    state: State


class NewRows:
    def __init__(self, scrolls: bool, given: Mapping[str, Sequence[Any]]) -> None:
        """The rows that an earlier run has `given` are passed over."""
        self._scrolls, self._given_before = scrolls, given
        self._given: dict[str, tuple[int, str]] = {}
        self._met: dict[str, str] = {}
        self._contents: dict[str, list[str]] = {}
        self._states: dict[Any, State] = {}
        self._root: Any = None
        self.has_rows = False
        """Whether the page that was read last has any, old or new."""
        self.has_passed_over = False
        """Whether it has any that are new to this run alone."""

    @property
    def given(self) -> dict[str, list[Any]]:
        """For each track, how many rows it has had, and a digest of the last."""
        tracks = [*self._given_before.items(), *self._given.items()]
        return {track: list(mark) for track, mark in sorted(tracks, key=lambda pair: pair[1][0])}

    @property
    def has_shifted(self) -> bool:
        """Whether the earlier run's last row was not found in its place."""
        return any(self._met.get(track) != mark[1] for track, mark in self._given_before.items())

    def begin(self, source: Source) -> None:
        """Take the browser's marks off a page, and have only its new rows harvested."""
        source.unread = self._among
        self._root, self._states = source.root.node, {}
        self.has_rows = self.has_passed_over = False
        for mark in _MARKED(self._root):
            node = mark.getparent()
            del node.attrib[_MARK]
            self._states[node] = State.ADDED if mark == "added" else State.CHANGED
            while (node := node.getparent()) is not None and node not in self._states:
                self._states[node] = State.CHANGED

    def _among(self, track: str, found: list[Any]) -> list[int]:
        if not found:  # a list may be emptied while it loads
            return []
        self.has_rows = True
        now = [Row(_content(one), self._state(one)) for one in found]
        new = new_places(self._contents.get(track, []), now, self._scrolls)
        self._contents[track] = [row.content for row in now]
        if not new:
            return []
        count = self._given.get(track, (0, ""))[0]
        self._given[track] = count + len(new), _digest(now[new[-1]])
        to_pass = max(self._given_before.get(track, [0])[0] - count, 0)
        if to_pass:
            self.has_passed_over = True
            self._met[track] = _digest(now[new[:to_pass][-1]])
        return new[to_pass:]

    def _state(self, found: Any) -> State:
        if isinstance(found, Element) and found.node.getroottree().getroot() is self._root:
            return self._states.get(found.node, State.UNTOUCHED)
        return State.ADDED


def new_places(before: Sequence[str], now: Sequence[Row], scrolls: bool) -> list[int]:
    """Where in `now` the rows are that were not there `before`."""
    is_rewritten = all(row.state is not State.ADDED for row in now) and any(
        row.state is State.CHANGED for row in now
    )
    unmatched, kept = Counter(before), set()
    for place, row in enumerate(now):
        if row.state is State.UNTOUCHED and unmatched[row.content]:
            unmatched[row.content] -= 1
            kept.add(place)
    if is_rewritten and not scrolls and 2 * len(kept) <= len(now):
        # The next page is in the same elements, and a few rows happen to be equal.
        unmatched, kept = Counter(before), set()
    others = [place for place in range(len(now)) if place not in kept]
    gone = []
    for content in before:
        if unmatched[content]:
            unmatched[content] -= 1
            gone.append(content)
    if kept and others:
        changed = [place for place in others if now[place].state is State.CHANGED]
        if len(changed) < len(kept) and len(now) > len(before) and not is_rewritten:
            others = _without_updates(others, now, gone)
        if others and others[0] > max(kept) and now[max(kept)].content == before[-1]:
            return others  # the list goes on from its last row
    contents = [now[place].content for place in others]
    overlap = _overlap(gone, contents)
    is_sure = scrolls or overlap == len(gone) or len(set(contents[:overlap])) > 1
    return others[overlap:] if is_sure else others


def _without_updates(places: list[int], now: Sequence[Row], gone: list[str]) -> list[int]:
    """Leave out the rows whose numbers alone have changed, as "5 minutes ago" does."""
    shapes = {_NUMBER.sub("", content) for content in gone}
    return [
        place
        for place in places
        if now[place].state is State.ADDED or _NUMBER.sub("", now[place].content) not in shapes
    ]


def _overlap(first: list[str], second: list[str]) -> int:
    """The length of the longest end of `first` that `second` starts with."""
    for size in range(min(len(first), len(second)), 0, -1):
        if first[-size] == second[0] and first[-size:] == second[:size]:
            return size
    return 0


def _digest(row: Row) -> str:
    return hashlib.sha256(row.content.encode(errors="replace")).hexdigest()[:16]


def _content(found: Any) -> str:
    if not isinstance(found, Element):
        return repr(found)
    node = found.node
    text: str = etree.tostring(node, method="text", encoding="unicode", with_tail=False)
    addresses = [link.get("href", "") for link in node.iter("a")]
    if not text.strip():  # or else a lazy image's arrival would make its row another
        for image in node.iter("img"):
            addresses.append(next(filter(None, map(image.get, _IMAGE_ADDRESSES)), ""))
    return "\n".join([text, *addresses])
