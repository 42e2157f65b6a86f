"""The columns of a list: the parts that its rows have in common."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lxml.html import HtmlElement

from aggregator.learning.fields.naming import column_name, is_date, label_of, meaning_of
from aggregator.learning.markup.elements import HEADINGS, lineage, page_link, text_of
from aggregator.learning.markup.traits import classes
from aggregator.learning.proposing.candidates import RowNodes, is_title, may_show_data, shown_within
from aggregator.seeker.old_prices import is_struck_out

_PROSE_TAGS = frozenset("p pre blockquote ul ol h2 h3 h4 figure table".split())
_WORD = re.compile(r"\w+")
_BADGE = re.compile(r"label|prefix|badge", re.IGNORECASE)
_FOR_SCREEN_READERS = re.compile(r"visually-?hidden|sr-only|screen-reader")
_PROSE_CHARS = 80
_LABEL_CHARS = 20
_COLONS = (":", "：")
_DEEPEST = 30


class _Part(NamedTuple):
    """What an element is to its row."""

    around: str
    own: str
    label: str
    term: str


@dataclass(slots=True)
class Column:
    cells: dict[int, list[HtmlElement]] = field(default_factory=dict)
    """By the number of the row."""
    label: str = ""
    """The words with which each cell starts, as in "Author: Ann"."""
    term: str = ""
    """The text of the element before each cell, as of a `dt`."""

    @property
    def first(self) -> HtmlElement:
        return next(iter(self.cells.values()))[0]

    @property
    def is_list(self) -> bool:
        """Tags are, even if no row here has two."""
        are_tags = self.first.tag == "a" and meaning_of(self.first) == "tags"
        return are_tags or any(nodes[1:] for nodes in self.cells.values())

    @property
    def texts(self) -> list[str]:
        return [text_of(nodes[0]) for nodes in self.cells.values()]


def title_column(rows: Sequence[RowNodes]) -> Column:
    """Each row's heading, or else the link that says most, or else its first words."""
    terms = _terms(rows)
    shared = _shared_links(rows)
    titles = {number: _title(row, terms, shared) for number, row in enumerate(rows)}
    return Column({number: [node] for number, node in titles.items() if node is not None})


def link_column(rows: Sequence[RowNodes], titles: Column) -> Column:
    """The link of each row's title, or else the first that no other row has."""
    links = [[node for node in _nodes(row) if page_link(node)] for row in rows]
    shared = _shared_links(rows)
    column = Column()
    for number, nodes in enumerate(links):
        around = {up for title in titles.cells.get(number, ()) for up in lineage(title)}
        own = [node for node in nodes if node in around]
        unique = [node for node in nodes if page_link(node) not in shared]
        if own := own or [node for node in unique if not meaning_of(node)] or unique:
            column.cells[number] = own[:1]
    return column


def _shared_links(rows: Sequence[RowNodes]) -> set[str]:
    """The addresses that several rows have, such as a category's."""
    uses = Counter(href for row in rows for href in set(map(page_link, _nodes(row))))
    return {href for href, count in uses.items() if count > 1}


def other_columns(rows: Sequence[RowNodes], titles: Column) -> list[Column]:
    """In the order in which they first show."""
    headed = {up for (title,) in titles.cells.values() for up in lineage(title)}
    prose = {
        _kind(node)
        for row in rows
        for node in _nodes(row)
        if node not in headed and _holds_prose(node)
    }
    words = Counter(own for row in rows for own in set(map(_own_words, _nodes(row))))
    captions = {own for own, count in words.items() if count > 1}
    reader = _Reader({title for (title,) in titles.cells.values()}, headed, prose, captions)
    terms = _terms(rows)
    cells = [[one for top in row for one in reader.cells(top) if one not in terms] for row in rows]
    labels = Counter(label for nodes in cells for label in set(map(label_of, nodes)))
    kinds: dict[_Part, Column] = {}
    for number, (row, nodes) in enumerate(zip(rows, cells, strict=True)):
        for node in nodes:
            around = "" if node in row or node.getparent() in row else _kind(node.getparent())
            if meaning_of(node) in ("tags", "category") and page_link(node):
                around = ""
            # Words before a colon in one row alone are a part of its text.
            label = label_of(node) if labels[label_of(node)] > 1 else ""
            before = node.getprevious()
            is_named = before in terms and not page_link(node)  # more links may follow
            term = text_of(before) if is_named and before is not None else ""
            part = _Part(around, _kind(node), label, term)
            column = kinds.setdefault(part, Column(label=label, term=term))
            column.cells.setdefault(number, []).append(node)
    return [one for column in kinds.values() for one in _split(column)]


def _split(column: Column) -> list[Column]:
    """Several of a kind are one list, as tags are, or else columns that only position tells."""
    counts = set(map(len, column.cells.values()))
    are_tags = column_name(column.first, []) in ("tags", "category", "author")
    if are_tags or (len(counts) > 1 and column.first.tag not in ("img", "time")):
        return [column]
    return [
        replace(column, cells={number: [nodes[place]] for number, nodes in column.cells.items()})
        for place in range(min(counts))
    ]


@dataclass(frozen=True, slots=True)
class _Reader:
    titles: set[HtmlElement]
    headed: set[HtmlElement]
    """The titles and all that is around them."""
    prose: set[str]
    """The kinds of element that hold running text."""
    captions: set[str]
    """Words that several rows have, such as "Posted in"."""

    def cells(self, node: HtmlElement, depth: int = 0) -> Iterator[HtmlElement]:
        if node in self.titles or depth > _DEEPEST:
            yield from node.iter("img")
            return
        is_whole = node.tag in ("img", "time") or (
            node not in self.headed and (_kind(node) in self.prose or _is_one_value(node))
        )
        if is_whole:
            yield node
            return
        words = _own_words(node)
        is_caption = words in self.captions and node.xpath(".//a | .//time")
        is_label = 0 < len(words) < _LABEL_CHARS and text_of(node).endswith(_COLONS)
        if words and node not in self.headed and not (is_caption or is_label):
            yield node
            if len(text_of(node)) > _PROSE_CHARS:
                return
        for child in filter(may_show_data, node.iterchildren("*")):
            yield from self.cells(child, depth + 1)


def _is_one_value(node: HtmlElement) -> bool:
    """A price with its sign and its old amount, or a label with its value."""
    if meaning_of(node) == "price" and text_of(node):
        prices = sum(meaning_of(inner) == "price" for inner in node.iterchildren("*"))
        has_caption = prices and _FOR_SCREEN_READERS.search(node.xpath("string(*[1]/@class)"))
        return prices < 2 and not has_caption and "\n" not in text_of(node)
    if not label_of(node) or len(node) > 2 or node.xpath(".//a | .//time"):
        return False
    return not any(map(label_of, node.iterchildren("*")))


def _holds_prose(node: HtmlElement) -> bool:
    if meaning_of(node) == "summary":
        parts = (inner for inner in shown_within(node) if inner.tag != "a" or classes(inner))
        return not any(one.tag == "time" or meaning_of(one) not in ("", "summary") for one in parts)
    blocks = [one for one in node.iterchildren(*_PROSE_TAGS) if not classes(one)]
    return (
        bool(classes(node))
        and len(blocks) > 1
        and 2 * len(blocks) > len(node)
        and sum(len(text_of(one)) for one in blocks if one.tag == "p") > _PROSE_CHARS
        and not any(map(label_of, blocks[:2]))
    )


def _terms(rows: Sequence[RowNodes]) -> set[HtmlElement]:
    """The elements that name the next one, in the same words in several rows."""
    found: dict[str, list[HtmlElement]] = {}
    for node in (node for row in rows for node in _nodes(row)):
        is_before_a_value = node.getnext() is not None and not (node.tail or "").strip()
        if is_before_a_value and 0 < len(_own_words(node)) < _LABEL_CHARS:
            text = text_of(node)
            if len(text) < _LABEL_CHARS and (node.tag in ("dt", "th") or text.endswith(_COLONS)):
                found.setdefault(text, []).append(node)
    return {node for nodes in found.values() if nodes[1:] for node in nodes}


def _title(row: RowNodes, terms: set[HtmlElement], shared: set[str]) -> HtmlElement | None:
    # The text of every box around them would take long to read, in posts that are shown whole.
    texts = {
        node: text_of(node)
        for node in _nodes(row)
        if node not in terms
        if page_link(node) or is_title(node) or node.tag == "dt" or _own_words(node)
    }
    texts = {node: text for node, text in texts.items() if _WORD.search(text)}
    # A diary's entry may have nothing but a date for its title.
    nodes = [node for node, text in texts.items() if page_link(node) or not is_date(text)]
    nodes = nodes or list(texts)
    links = [node for node in nodes if page_link(node)]
    headings = [
        node
        for node in nodes
        if is_title(node) or (node.tag == "dt" and not texts[node].strip(" .#").isdecimal())
        if meaning_of(node) in ("", "title")
    ]
    # Of a box named for the title, the title itself.
    headings = [
        node
        for node in headings
        if node.tag in HEADINGS or not any(node in inner.iterancestors() for inner in headings)
    ]
    for heading in headings[:2]:
        if within := [link for link in links if heading in lineage(link)]:
            return _title_link(within, shared)
        if any(link in links for link in heading.iterancestors("a")):
            return heading
    if headings:
        return headings[0]
    named = [link for link in links if meaning_of(link) in ("", "title")]
    if not named:
        return next(filter(_own_words, nodes), None)
    link = _title_link(named, shared)
    inner = [node for node in nodes if link in node.iterancestors() and _own_words(node)]
    if _own_words(link) or len(inner) < 2:
        return link
    words = (node for node in inner if column_name(node, [text_of(node)]) not in ("date", "price"))
    return next(words, link)


def _title_link(links: Sequence[HtmlElement], shared: set[str]) -> HtmlElement:
    """The first that is no badge or category, unless a later one says far more."""
    links = [
        link
        for link in links
        if page_link(link) not in shared and not _BADGE.search(link.get("class", ""))
    ] or links
    most = max(len(text_of(link)) for link in links)
    return next(link for link in links if 3 * len(text_of(link)) >= most)


def _own_words(node: HtmlElement) -> str:
    texts = (node.text, *(child.tail for child in node))
    return " ".join(word for text in texts for word in _WORD.findall(text or ""))


def _kind(node: HtmlElement | None) -> str:
    if node is None:
        return ""
    meaning = "former" if is_struck_out(node) else meaning_of(node)
    return ".".join([str(node.tag), *classes(node)[:1], meaning])


def _nodes(row: RowNodes) -> Iterator[HtmlElement]:
    return (node for top in row for node in shown_within(top))
