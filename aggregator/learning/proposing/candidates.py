"""The lists on a page, and how much each looks like the one that the page is for."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property
from heapq import nlargest
from itertools import pairwise, takewhile
from statistics import fmean

from lxml.html import HtmlElement

from aggregator.learning.fields.prices import PRICE
from aggregator.learning.markup.elements import HEADINGS, lineage, page_link, text_of
from aggregator.learning.markup.traits import are_alike, classes
from aggregator.learning.tables.tracks import TableTrack
from aggregator.seeker.visible import is_hidden
from aggregator.text.repeats import find_lists

_NO_DATA = frozenset("svg select textarea button pre code br hr source".split())
_NO_ROWS = frozenset("body main td th dd img time b i em strong thead tbody".split())
_RUN_STARTS = HEADINGS | {"dt", "tr", "a"}
_MARGIN_TAGS = frozenset(("nav", "aside", "footer", "header"))
_MARGIN_ROLES = frozenset(("navigation", "complementary", "contentinfo", "banner", "menu"))
_MARGIN_NAME = re.compile(
    r"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?:nav(?:bar|igation)?|(?:sub)?menus?|dropdown|toc"
    r"|side-?bar|aside|widget|footer|breadcrumbs?|pagination|pager|(?:tag-?)?cloud|social|related"
    r"|filters?|facets?|carousel|swiper|slider|blogroll)(?![a-z])"
)
_TITLE_NAME = re.compile(r"title|headline", re.IGNORECASE)
_DATE = re.compile(r"\d\d\s*[-/.年月]\s*\d|[A-Z][a-z]{2,8}\.? \d\d?\b|\d [A-Z][a-z]{2}|\bago\b|前")
_INDEX_LINK = re.compile(r"/(?:tags?|categor(?:y|ies)|page)/|/(?:19|20)\d\d(?:/\d\d?)?/?$")
_WIDE = re.compile(r"[\u2e80-\ud7ff]")
_FULL_ROW_CHARS = 200
_SAMPLED_ROWS = 40
_MOST_COMPARED = 60
_LEAST_OVERLAP = 0.5
_MARGIN_SHARE = 0.15
_DOUBTFUL_SHARE = 0.4
_MENU_ITEM_CHARS = 24
_LESSER_SHARE = 0.2
_TABLE_BONUS = 2  # its lines are records with neither a heading nor a picture to show it

RowNodes = tuple[HtmlElement, ...]
"""One element, or a run of siblings such as `dt` and `dd`."""


@dataclass(frozen=True, slots=True)
class Candidate:
    rows: list[RowNodes]
    score: float
    table: TableTrack | None = None


def find_candidates(root: HtmlElement, tables: Sequence[TableTrack] = ()) -> list[Candidate]:
    """The best first. They may overlap, as a page's years do with its posts."""
    marks = [_Node(node) for node in shown_within(root)]
    found: dict[tuple[HtmlElement, ...], None] = {}
    for items in find_lists(marks):
        for boxes in _by_place(item.box.element for item in items):
            if len(boxes) > 1 and boxes[0].tag not in _NO_ROWS:
                found[tuple(boxes)] = None
    judge = _Judge(root)
    lists = [_runs(boxes) for boxes in dict.fromkeys(map(judge.completed, found)) if boxes[1:]]
    lines = {line for table in tables for line in table.rows}
    candidates = [
        Candidate(rows, judge.score(rows))
        for rows in lists
        if not _most(row[0] in lines and len(row) == 1 for row in rows)
    ]
    for table in tables:
        rows: list[RowNodes] = [(line,) for line in table.rows]
        if rows:
            candidates.append(Candidate(rows, _TABLE_BONUS * judge.score(rows), table))
    candidates = nlargest(_MOST_COMPARED, candidates, key=lambda one: one.score)
    for is_lesser in (judge.is_part_of_a_post, judge.is_wrapper):
        candidates = [
            replace(one, score=one.score * _LESSER_SHARE) if is_lesser(one, candidates) else one
            for one in candidates
        ]
    return sorted(candidates, key=lambda one: -one.score)


def shown_within(top: HtmlElement) -> Iterator[HtmlElement]:
    """The element and those in it that may show data, in the page's order."""
    stack = [top]
    while stack:
        yield (node := stack.pop())
        stack += filter(may_show_data, node.iterchildren("*", reversed=True))


def may_show_data(node: HtmlElement) -> bool:
    # A page may hide all of itself until its script has run.
    return node.tag == "body" or not (node.tag in _NO_DATA or is_hidden(node))


def is_title(node: HtmlElement) -> bool:
    return node.tag in HEADINGS or bool(_TITLE_NAME.search(node.get("class", "")))


class _Node:
    """An lxml element as `find_lists` asks for it."""

    def __init__(self, element: HtmlElement) -> None:
        self.element, self.tag, self.attrs = element, str(element.tag), self

    @property
    def mem_id(self) -> int:
        return id(self.element)  # it lasts while the marks, and so their ancestors, are held

    @cached_property
    def parent(self) -> "_Node | None":
        parent = self.element.getparent()
        return None if parent is None else _Node(parent)

    def sget(self, name: str) -> str:
        return self.element.get(name, "")


def _by_place(boxes: Iterable[HtmlElement]) -> Iterator[list[HtmlElement]]:
    """A sidebar may be built of the same tags as the list beside it, and of like classes too."""
    paths = list(map(lineage, boxes))
    depth = min(map(len, paths))  # a card with two marks has given a box for each
    same: dict[tuple[tuple[str, ...], ...], list[HtmlElement]] = {}
    alike: list[tuple[list[HtmlElement], list[HtmlElement]]] = []
    for *path, box in dict.fromkeys(tuple(path[:depth]) for path in paths):
        same.setdefault(tuple(map(classes, path)), []).append(box)
        for model, found in reversed(alike):
            if all(a is b or are_alike(a, b) for a, b in zip(model, path, strict=True)):
                found.append(box)
                break
        else:
            alike.append((path, [box]))
    yield from (found for _, found in alike)
    yield from same.values()


def _runs(boxes: Sequence[HtmlElement]) -> list[RowNodes]:
    """Where most boxes are followed by other elements, each takes in its own."""
    first = boxes[0]
    if first.tag in _RUN_STARTS:
        starts = set(boxes)

        def belongs(node: HtmlElement) -> bool:
            return node not in starts and (node.tag != first.tag or node.tag == "tr")

        runs = [(box, *takewhile(belongs, box.itersiblings("*"))) for box in boxes]
        if 2 * sum(len(run) > 1 for run in runs[:-1]) > len(runs) - 1:
            longest = max(map(len, runs[:-1]))  # or the last would take in the pager
            return [run[:longest] for run in runs]
    return [(box,) for box in boxes]


@dataclass(frozen=True, slots=True)
class _Content:
    text: str
    size: int
    """In Latin letters: a Chinese character says as much as two."""
    links: tuple[str, ...]
    has_title: bool
    has_image: bool
    parts: int


class _Judge:
    def __init__(self, root: HtmlElement) -> None:
        self._contents: dict[HtmlElement, _Content] = {}
        self._order = {node: index for index, node in enumerate(shown_within(root))}
        self._margins: dict[HtmlElement, bool] = {}
        self._linked_title = cache(_linked_title)
        self._root = root
        self._mains = {main for main in root.iter("main") if self._content(main).text}

    def completed(self, boxes: Sequence[HtmlElement]) -> tuple[HtmlElement, ...]:
        """With neighbours of their kind, such as a pinned post, and without what is no item."""
        model, known = boxes[len(boxes) // 2], set(boxes)
        common = set(classes(model)).intersection(*map(classes, boxes))
        for parent in {box.getparent() for box in boxes}:
            for other in () if parent is None else parent.iterchildren(str(model.tag)):
                is_kin = common.intersection(classes(other)) or model.tag in ("li", "article")
                if is_kin and other in self._order:
                    known.add(other)
        contents = {box: self._content(box) for box in sorted(known, key=self._order.__getitem__)}
        rows = {box: one for box, one in contents.items() if one.text or one.has_image}
        if _most(one.links for one in rows.values()):
            # A year between posts has neither a link nor the parts of a row. A sold-out card has.
            usual = sorted(one.parts for one in rows.values())[len(rows) // 2]
            rows = {
                b: one for b, one in rows.items() if one.links or one.parts >= max(usual - 1, 2)
            }
        if _most(one.has_title for one in rows.values()):
            # The pager and an advertisement may be in cards too.
            shape = _shape((model,))
            return tuple(
                box
                for box, one in rows.items()
                if one.has_title or _overlap(shape, _shape((box,))) > _LEAST_OVERLAP
            )
        return tuple(rows)

    def score(self, rows: Sequence[RowNodes]) -> float:
        """It grows with the number of rows, but more with how much each is like a record."""
        sample = [list(map(self._content, row)) for row in rows[:_SAMPLED_ROWS]]
        texts = [" ".join(part.text for part in row) for row in sample]
        links = Counter(href for row in sample for href in {h for one in row for h in one.links})
        worth = fmean(_worth(row, text, links) for row, text in zip(sample, texts, strict=True)) * (
            len(set(texts)) / len(texts)
        )
        if rows[0][0].tag == "p" and not _most(row[0].links for row in sample):
            worth *= _MARGIN_SHARE  # prose
        if self._is_beside_main(rows[0][0]):
            worth *= _DOUBTFUL_SHARE
        worth *= fmean(
            _MARGIN_SHARE if self._is_in_a_margin(row[0]) else 1 for row in rows[:_SAMPLED_ROWS]
        )
        return worth * math.log2(max(len(rows), 1.5)) * self._likeness(rows)

    def is_part_of_a_post(self, inner: Candidate, candidates: Sequence[Candidate]) -> bool:
        """Whether it is the sections or the tables of posts that are shown whole."""
        is_prose = inner.rows[0][0].tag in HEADINGS | {"p"} or inner.table
        if not is_prose and _most(self._content(row[0]).links for row in inner.rows):
            return False
        around = {node for row in inner.rows for node in row[0].iterancestors()}
        own = {None, *(node for row in inner.rows for top in row for node in top.iter())}
        return any(
            outer.score > _LESSER_SHARE * inner.score
            and not around.isdisjoint(node for row in outer.rows for node in row)
            and _most(self._linked_title(row[0]) not in own for row in outer.rows)
            for outer in candidates
        )

    def is_wrapper(self, outer: Candidate, candidates: Sequence[Candidate]) -> bool:
        """Whether its rows only group those of another list, as years and grid lines do."""
        tops = {node for row in outer.rows for node in row}
        size = self._size(outer.rows)
        return any(
            2 * inner.score > outer.score
            and len(inner.rows) > len(outer.rows)
            and self._size(inner.rows) > 0.7 * size
            and _most(not tops.isdisjoint(row[0].iterancestors()) for row in inner.rows)
            and _most(self._content(row[0]).links for row in inner.rows)
            and self._are_separate(inner.rows)
            for inner in candidates
        )

    def _are_separate(self, rows: Sequence[RowNodes]) -> bool:
        """The halves of a card lead to one page."""
        return len({self._content(row[0]).links[:1] for row in rows}) > 0.8 * len(rows)

    def _size(self, rows: Sequence[RowNodes]) -> int:
        return sum(self._content(node).size for row in rows for node in row)

    def _likeness(self, rows: Sequence[RowNodes]) -> float:
        """Near 1 for rows of one template, and low for the unlike sections of a layout."""
        shapes = [_shape(row) for row in rows[:_SAMPLED_ROWS]]
        return fmean([_overlap(one, other) for one, other in pairwise(shapes)] or [1])

    def _is_in_a_margin(self, row: HtmlElement) -> bool:
        return any(map(self._is_a_margin, lineage(row)[2:]))

    def _is_beside_main(self, row: HtmlElement) -> bool:
        return bool(self._mains) and self._mains.isdisjoint([*lineage(row), *row.iter("main")])

    def _is_a_margin(self, node: HtmlElement) -> bool:
        if node not in self._margins:
            names = " ".join([node.get("id", ""), *classes(node)]).lower()
            self._margins[node] = (
                node.tag in _MARGIN_TAGS
                or node.get("role") in _MARGIN_ROLES
                # A wrapper of the whole page may be named for the sidebar that it has room for.
                or (bool(_MARGIN_NAME.search(names)) and not self._is_most_of_the_page(node))
            )
        return self._margins[node]

    def _is_most_of_the_page(self, node: HtmlElement) -> bool:
        return self._content(node).size > 0.8 * self._content(self._root).size

    def _content(self, top: HtmlElement) -> _Content:
        if top not in self._contents:
            nodes, text = list(shown_within(top)), text_of(top)
            self._contents[top] = _Content(
                text,
                len(text) + len(_WIDE.findall(text)),
                tuple(filter(None, map(page_link, nodes))),
                any(map(is_title, nodes)),
                any(node.tag == "img" for node in nodes),
                sum(bool((node.text or "").strip()) for node in nodes),
            )
        return self._contents[top]


def _worth(row: Sequence[_Content], text: str, links: Counter[str]) -> float:
    """How much a row is like a record, rather than a menu's item or a tag."""
    own = [h for one in row for h in one.links if links[h] == 1 and not _INDEX_LINK.search(h)]
    has_title = any(one.has_title for one in row)
    signs = [
        own,
        has_title,
        own and has_title,
        _DATE.search(text) or PRICE.search(text),
        any(one.has_image for one in row),
        sum(one.parts for one in row) > 1,
    ]
    size = min(sum(one.size for one in row), _FULL_ROW_CHARS)
    worth = math.sqrt(size) * (0.5 + len(list(filter(None, signs))))
    is_bare_link = row[0].links and size < _MENU_ITEM_CHARS and not any(signs[1:])
    return worth * _DOUBTFUL_SHARE if is_bare_link else worth


def _linked_title(row: HtmlElement) -> HtmlElement | None:
    title = next(filter(is_title, shown_within(row)), None)
    if title is None:
        return None
    return title if any(map(page_link, (*title.iter("a"), *title.iterancestors("a")))) else None


def _shape(row: RowNodes) -> set[tuple[str, ...]]:
    """The kinds of element near its top. Deeper down is the text of a post, which varies."""
    nodes = [node for top in row for child in top.iterchildren("*") for node in (child, *child[:3])]
    named = [node for node in nodes if isinstance(node.tag, str)]
    return {(str(row[0].tag),)} | {(str(node.tag), *classes(node)[:1]) for node in named}


def _overlap(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / len(one | other)


def _most(facts: Iterable[object]) -> bool:
    truths = list(map(bool, facts))
    return 2 * sum(truths) > len(truths)
