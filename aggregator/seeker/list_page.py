"""A page of a list, and what it shows beside its rows."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from lxml import etree

from aggregator.seeker import wording
from aggregator.seeker.element import Element
from aggregator.seeker.fields import find, read_field
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.model import Field
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.selectors import BadSelector
from aggregator.seeker.source import Source
from aggregator.urls import Url

_UNSEEN = ("script", "style", "template")
_LANDMARKS = ("ul", "ol", "table", "nav", "header", "footer", "main", "aside")
_LONGEST_LABEL = 30
_LEAST_FRAME_KEPT = 0.4
_LEAST_CELLS_KEPT = 0.75
_LEAST_ROWS_KEPT = 2 / 3
_LEAST_LAYOUT = 5
_XPATH_FALSE = "0"
_HEADER_PADDING = re.compile(r"^x-(?:wp-|pagination-)?|-")  # as in X-WP-TotalPages
_DIGITS = re.compile(r"\d+")

Path = tuple[str, ...]


class Link(NamedTuple):
    url: Url
    label: str = ""
    hints: str = ""
    """The `rel` and the classes, which may say where it leads when the label doesn't."""

    @property
    def number(self) -> int | None:
        digits = self.label.strip("[]() ")
        return int(digits) if digits.isdecimal() else None

    @property
    def is_forward(self) -> bool:
        return self._says(wording.FORWARD, wording.BACKWARD)

    @property
    def is_backward(self) -> bool:
        return self._says(wording.BACKWARD, wording.FORWARD)

    def _says(self, way: re.Pattern[str], other_way: re.Pattern[str]) -> bool:
        if way.search(self.label):
            return True
        says_otherwise = other_way.search(self.label) or wording.FAR_END.search(self.label)
        return not says_otherwise and bool(way.search(self.hints))


def _is_filler(row: Any) -> bool:
    """Whether it is all null, or only says that there are no rows."""
    if not isinstance(row, dict):
        return False
    values = [value for value in row.values() if value not in (None, [])]
    if len(values) == 1 and isinstance(values[0], str):
        return bool(wording.PLACEHOLDER.fullmatch(values[0]))
    return not values


class Frame(NamedTuple):
    """What stands around the rows."""

    texts: list[str]
    """But for those of links, such as a sidebar's ever new titles."""
    parts: set[str]
    """Its texts without their numbers, its classes and its landmarks."""

    @property
    def names(self) -> set[str]:
        """Its classes and ids."""
        return {part for part in self.parts if part.startswith("<") and "." in part}


@dataclass
class ListPage:
    source: Source
    harvest: PageHarvest
    headers: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        found = self.harvest.substance
        self.rows: list[Any] = [
            one
            for part in found
            for one in (part if isinstance(part, list) else [part])
            if self.source.is_json or not _is_filler(one)
        ]
        """Its rows, links or nodes, but for those that only fill the place."""
        self.marks = list(map(repr, self.rows))  # now, since details are added to the rows later
        self.digest = hashlib.sha256("".join(self.marks).encode(errors="replace")).hexdigest()[:32]
        self.size = sum(isinstance(row, dict) for row in self.rows) or len(self.rows)

    def matches(self, selector: Field) -> bool:
        return any(found is not False for found in self._find(selector))

    def is_end(self, paged: Paged) -> bool:
        return paged.end is not None and any(self._find(paged.end))

    def _find(self, selector: Field) -> list[Any]:
        source = self.source
        try:
            if selector.regex:
                return list(filter(None, [read_field(selector, source.root, source)]))
            found = find(selector, source.root, spread=False)
        except BadSelector:  # a JMESPath, where an API has answered with markup
            return []
        return [one for one in found if source.is_json or one != _XPATH_FALSE]

    def is_like(self, other: "ListPage") -> bool:
        """Whether it is the same page, though a count of views may have moved on."""
        if self.digest == other.digest:
            return True
        rows, others = (
            [row for row in page.rows if isinstance(row, dict)] for page in (self, other)
        )
        if len(rows) != len(others) or len(rows) < 2:
            return False
        pairs = zip(rows, others, strict=True)
        cells = [value == twin.get(name) for row, twin in pairs for name, value in row.items()]
        if sum(cells) < _LEAST_CELLS_KEPT * len(cells):
            return False
        for name in rows[0]:
            column = [row.get(name) for row in rows]
            names_the_rows = len(set(map(repr, column))) == len(column) and all(
                isinstance(value, str) and not value.strip("#. ").isdecimal() for value in column
            )
            if names_the_rows and column == [row.get(name) for row in others]:
                return True
        return False

    def is_update_of(self, other: "ListPage") -> bool:
        """Whether it is like the other page, and most of its rows are just the same."""
        kept = sum(mark == twin for mark, twin in zip(self.marks, other.marks, strict=False))
        return kept >= _LEAST_ROWS_KEPT * len(self.marks) and self.is_like(other)

    def link(self, node: Any, url: Url) -> Link | None:
        """None if the element is disabled, or leads to this very page."""
        return None if url == self.source.url else self.live_link(node, url)

    def live_link(self, node: Any, url: Url) -> Link | None:
        """None if the element is disabled."""
        near = [one for one in (node, node.getparent()) if one is not None]
        hints = " ".join([node.get("rel", ""), *(one.get("class", "") for one in near)])
        is_disabled = "disabled" in node.attrib or node.get("aria-disabled") == "true"
        if is_disabled or re.search(r"disabled(?![:\w])", hints):
            return None
        label = " ".join(Element(node).text.split())
        return Link(url, label or node.get("aria-label") or node.get("title") or "", hints)

    @cached_property
    def pager_links(self) -> list[Link]:
        """The links outside the rows that are short enough to be a pager's."""
        anchors = (
            (node, self.source.resolve(href))
            for event, node in self._outside_rows()
            if event == "start" and node.tag in ("a", "link")
            if (href := node.get("href")) and not href.startswith("#")
        )
        links = (self.link(node, url) for node, url in anchors if url)
        return [
            link
            for link in links
            if link and len(link.label) <= _LONGEST_LABEL and link.url.host == self.source.url.host
        ]

    @property
    def forward_link(self) -> Link | None:
        numbered = (link for link in self.pager_links if _DIGITS.search(link.url.location))
        forward = (link for link in numbered if link.is_forward)
        return next((link for link in forward if not wording.TITLE.search(link.label)), None)

    @property
    def links_back(self) -> bool:
        """Whether its pager leads to an earlier page, which a first page's doesn't."""
        own = set(_DIGITS.findall(self.source.url.location)) - {"0", "1"}
        earlier = (link for link in self.pager_links if link.is_backward or link.number == 1)
        return any(own - set(_DIGITS.findall(link.url.location)) for link in earlier)

    @cached_property
    def frame(self) -> Frame:
        texts, parts, open_links = [], set(), 0
        for event, node in self._outside_rows():
            if node.tag == "a":
                open_links += 1 if event == "start" else -1
            if event == "start":
                names = node.get("class", "").split() + node.get("id", "").split()
                parts |= {f"<{node.tag}.{name}" for name in names}
                if node.tag in _LANDMARKS:
                    parts.add(f"<{node.tag}")
            if text := " ".join(((node.text if event == "start" else node.tail) or "").split()):
                parts.add(text)
                if not open_links:
                    texts.append(text)
        return Frame(texts, {_DIGITS.sub("", part) for part in parts} - {""})

    def keeps_frame_of(self, other: "ListPage") -> bool:
        usual = other.frame.parts
        # Where the rows are only the titles, the texts around them differ on every page.
        layout = {part for part in usual if part.startswith("<")}
        return any(
            len(parts & self.frame.parts) >= _LEAST_FRAME_KEPT * len(parts)
            for parts in ([usual, layout] if len(layout) >= _LEAST_LAYOUT else [usual])
        )

    def news(self, other: "ListPage | None") -> str:
        """What it says outside its rows that the other page did not."""
        if self.source.is_json:
            usual = other.envelope if other else {}
            changed = (value for path, value in self.envelope.items() if value != usual.get(path))
            return " ".join(value for value in changed if isinstance(value, str))
        known = other.frame.parts if other else set()
        return " ".join(t for t in self.frame.texts if _DIGITS.sub("", t) not in known | {""})

    @property
    def asks_for_password(self) -> bool:
        inputs = () if self.source.is_json else self.source.root.node.iter("input")
        return any(node.get("type", "").lower() == "password" for node in inputs)

    @cached_property
    def envelope(self) -> dict[Path, Any]:
        """The values of a JSON page by their paths, down to its arrays."""
        values: dict[Path, Any] = {}
        waiting: list[tuple[Path, Any]] = [((), self.source.root)] if self.source.is_json else []
        while waiting:
            path, value = waiting.pop()
            if isinstance(value, dict):
                waiting += [((*path, key), inner) for key, inner in reversed(value.items())]
            else:
                values[path] = value
        return values

    def values_of(self, key: re.Pattern[str]) -> dict[Path, Any]:
        """The part of `envelope` whose keys match."""
        return {
            path: value
            for path, value in self.envelope.items()
            if path and key.fullmatch(path[-1].replace("_", ""))
        }

    @property
    def has_more(self) -> bool | None:
        flags = self.values_of(wording.MORE_KEY).values()
        return next((bool(flag) for flag in flags if flag in (True, False)), None)

    @property
    def page_total(self) -> int | None:
        return self._total(wording.PAGE_TOTAL_KEY, wording.PAGE_TOTAL)

    @property
    def row_total(self) -> int | None:
        return self._total(wording.ROW_TOTAL_KEY, wording.ROW_TOTAL)

    def _total(self, key: re.Pattern[str], phrase: re.Pattern[str]) -> int | None:
        if self.source.is_json:
            numbers = [str(value) for value in self.values_of(key).values()]
            named = ((_HEADER_PADDING.sub("", name), v) for name, v in self.headers.items())
            numbers = numbers or [value for name, value in named if key.fullmatch(name)]
        else:
            found = phrase.finditer(" ".join(self.frame.texts))
            numbers = [one[one.lastindex or 0].replace(",", "") for one in found]
        totals = {int(number) for number in numbers if re.fullmatch(r"\d{1,15}", number)}
        return totals.pop() if len(totals) == 1 else None

    def _outside_rows(self) -> Iterator[tuple[str, Any]]:
        """The start of each element outside the rows, and each end that a text may follow."""
        if self.source.is_json:
            return
        steps = self.harvest.steps
        steps = [s for s in steps if s.track.gives_rows] or [s for s in steps if s.track.harvests]
        found = (one for step in steps for one in step.found) if self.rows else ()
        rows = {one.node for one in found if isinstance(one, Element)}
        walk = etree.iterwalk(self.source.root.node, ("start", "end", "comment"))
        for event, node in walk:
            if event == "start" and (node in rows or node.tag in _UNSEEN):
                walk.skip_subtree()
            elif node.tag != "a" or node not in rows:
                yield event, node
