"""HTML to a Document, in one walk over its tree."""

import re
import zlib
from functools import lru_cache
from html import unescape
from itertools import islice, pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from aggregator import limits
from aggregator.strings import one_line, printable
from aggregator.text import head, zones
from aggregator.text.document import Document, Entry, Folded, Passage, Zone
from aggregator.text.entries import find_entries
from aggregator.text.head import by_script
from aggregator.text.layout import Layout, Place, is_blank_link
from aggregator.text.memo import Memo
from aggregator.text.outline import BLOCK_GAP, SOFT_GAP, SOFT_GAP_IN_CHINESE, Outline
from aggregator.text.regions import Regions
from aggregator.text.tag_cloud import most_used_tags
from aggregator.text.tree import DEFUSED, FORMATTING, build_tree
from aggregator.text.zones import Attributes

_LABEL = Zone.LABEL  # an enum's members are slow to reach

_GAPS = {
    **dict.fromkeys(
        ("b", "big", "em", "font", "i", "mark", "s", "strong", "u", "wbr", "-comment"), ""
    ),
    **dict.fromkeys(("a", "abbr", "code", "kbd", "span"), SOFT_GAP),
}
_UNSEEN = frozenset(
    "script style title noscript noframes noembed template svg math iframe select textarea rt rp"
    " datalist".split()
)
# <html> and <body> among them, since those are hidden only until a script has run.
_WITHOUT_A_ZONE = _UNSEEN | head.TAGS | {"html"}
_SKIPPED = _UNSEEN - {"title", "svg", "iframe"}  # nothing is learnt from these on the way
_LINKS = frozenset(("a", "area"))
_PICTURES = frozenset(("img", "picture", "svg", "i"))
_MOUNTS = frozenset(("app", "root", "__next", "__nuxt", "___gatsby", "app-root", "q-app"))
_END_OF_A_HOST = re.compile(r"\.(?:com|org|cn|github)")
_SCHEME = re.compile(r"^[a-z]+:")
_PARAGRAPHS = re.compile(r"(?:[^<&\0\r\ufeff\ud800-\udfff]++|<p>|&(?:amp|lt|gt|quot|#x27);)*+")
_LONGEST_PARAGRAPHS = 10_000
_PICTURES_SUMMED = 12
_DEEPEST_MOUNT = 4
_PLACEHOLDER_CHARS = 30


def _traits_of(name: str) -> tuple[str, str, bool, bool]:
    """A node's tag and gap, whether it is without a zone, and whether its content is read."""
    tag = name.removeprefix(DEFUSED)
    if tag not in FORMATTING:
        tag = name
    is_read = tag in _LINKS or tag in zones.HEADINGS or tag == "time"
    return tag, _GAPS.get(tag, BLOCK_GAP), tag in _WITHOUT_A_ZONE, is_read


_traits = Memo(_traits_of, 1024)


def parse_html(markup: str, *, with_entries: bool = True, home: str | None = None) -> Document:
    """`with_entries`, the document holds on to its tree, to find its posts and tags on demand.

    No time is spent on placing the links that begin with `home`, the address of its site.
    """
    if not with_entries and (text := paragraphs_text(markup)) is not None:
        return Document(passages=[(Zone.BODY, text)] if text else [])
    return _Reader(markup, home).read(with_entries)


@lru_cache(maxsize=1)  # each pipeline asks in turn
def paragraphs_text(markup: str) -> str | None:
    """The text of bare paragraphs, such as a plan's row, which need no tree. Otherwise None."""
    if len(markup) > _LONGEST_PARAGRAPHS:
        return None
    spaced = markup.replace("<p>", " ")
    is_tidy = spaced.isprintable() and "  " not in spaced and spaced.strip() == spaced
    if is_tidy and "<" not in spaced and "&" not in spaced:
        return markup.replace("<p>", "\n")
    if _PARAGRAPHS.fullmatch(markup):
        return _tidied(unescape(markup.replace("<p>", BLOCK_GAP)).strip(), Zone.BODY)
    return None


def may_have_an_address(text: str) -> bool:
    return "://" in text or "www." in text or bool(_END_OF_A_HOST.search(text))


def may_leave_the_site(href: str) -> bool:
    """Whether it may name a host or a user's folder, or wrap an address. No pattern is as fast."""
    href = href.lower()
    return (
        ":" in href
        or "//" in href
        or "\\" in href
        or "~" in href
        or "ahr0c" in href
        or ("%" in href and ("%2f" in href or "%7e" in href))
        or ("=" in href and ("url=" in href or "goto=" in href or "target=" in href))
    )


def _stylesheet(tree: LexborHTMLParser) -> str:
    return "".join(
        style.text(deep=False)
        for style in tree.tags("style")
        if style.attributes.get("media") in (None, "", "all", "screen")
    )


class _Tree(NamedTuple):
    tree: LexborHTMLParser
    outline: Outline

    def entries(self, document: Document) -> list[Entry]:
        return find_entries(self.outline, document)

    def tags(self, document: Document) -> list[str]:
        return most_used_tags(self.tree, document)


class _Reader:
    def __init__(self, markup: str, home: str | None) -> None:
        self._home = _SCHEME.sub("", home or "")
        self._out_links: list[tuple[LexborNode, Attributes, Place]] = []
        self._tree = build_tree(markup)
        self._document = Document()
        self._head = head.Head(self._document)
        self._layout = Layout(markup, _stylesheet(self._tree))
        self._outline = Outline()
        self._chunks, self._place_starts = self._outline.chunks, self._outline.place_starts

    def read(self, with_entries: bool) -> Document:
        self._read_scripts()
        self._walk()
        images = (node.attributes for node in islice(self._tree.tags("img"), _PICTURES_SUMMED))
        paths = [(img.get("data-src") or img.get("src") or "").partition("?")[0] for img in images]
        self._document.pictures = zlib.crc32("".join(paths).encode(errors="replace"))
        for part in self._document.folded:
            self._layout.examine(part)
        self._document.passages = self._head.conclude() + self._passages()
        self._place_out_links()
        if with_entries:
            self._document.source = _Tree(self._tree, self._outline)
        return self._document

    def _place_out_links(self) -> None:
        regions = Regions(self._outline)
        self._document.out_links = [regions.out_link(*link) for link in self._out_links]
        if may_have_an_address(self._document.text):
            self._document.comment_text = regions.comment_text(self._tree)

    def _read_scripts(self) -> None:
        """These come first, as they may hide what stands before them."""
        document = self._document
        for node in self._tree.tags("script"):
            if "json" not in (node.attributes.get("type") or ""):
                document.has_scripts = True
                if script := node.text(deep=False):
                    document.forward = document.forward or by_script(script)
                    self._layout.read_script(node, script)

    def _walk(self) -> None:
        """The crawl's hottest loop, hence the local names."""
        chunks, place_starts, place_of = self._chunks, self._place_starts, self._layout.place_of
        extents = self._outline.extents
        ancestors: list[tuple[LexborNode, str, Attributes | None, Place, int]] = []
        place: Place = Zone.BODY
        depth, deepest, elements_left = 0, limits.NESTING, limits.ELEMENTS
        node = self._tree.root
        while True:
            while node is not None:
                if (text := node.text_content) is not None:
                    chunks.append(text)
                    node = node.next
                    continue
                if depth > deepest or (elements_left := elements_left - 1) < 0:
                    elements_left = 0
                    break
                tag, gap, is_special, is_read = _traits[node.tag or "-comment"]
                chunks.append(gap)
                if tag in _SKIPPED:
                    node = node.next
                    continue
                child = node.first_child
                if depth <= _DEEPEST_MOUNT and (tag in _MOUNTS or node.id in _MOUNTS):
                    is_read = True
                if child is None and not (is_special or is_read):
                    node = node.next
                    continue
                attrs: Attributes = node.attributes  # type: ignore[assignment]
                if attrs and not all(attrs.values()):
                    attrs = {name: value or "" for name, value in attrs.items()}
                outer = place
                if is_special:
                    if not self._read_special(node, tag, attrs, place) or child is None:
                        node = node.next
                        continue
                elif attrs or tag in zones.TAGS:
                    place = place_of(node, tag, attrs, outer)
                    if place is not outer:
                        place_starts.append((len(chunks), place))
                if child is not None and (text := child.text_content) is not None:
                    child = child.next
                    if child is None and place is outer and not is_read:  # one text, and no more
                        chunks += text, gap
                        node = node.next
                        continue
                ancestors.append((node, tag, attrs if is_read else None, outer, len(chunks)))
                if text is not None:
                    chunks.append(text)
                depth += 1
                node = child
            if not depth:
                return
            depth -= 1
            node, tag, to_read, outer, start = ancestors.pop()
            extents[node.mem_id] = start, len(chunks)
            if to_read is not None:
                if tag in _LINKS:
                    self._read_link(node, to_read, start, place)
                else:
                    self._read_block(node, tag, to_read, start, place)
            if outer is not place:
                place = outer
                place_starts.append((len(chunks), place))
            chunks.append(chunks[start - 1])  # the gap that it began with
            node = node.next if elements_left else None

    def _read_block(
        self, node: LexborNode, tag: str, attrs: Attributes, start: int, place: Place
    ) -> None:
        """Take in a heading, a time, or an element that a script is to fill."""
        if tag in zones.HEADINGS:
            if place:
                self._outline.headings.append(node)
                self._head.first_heading = self._head.first_heading or self._line(start)
        elif tag == "time":
            if place:
                self._outline.times.append((node, attrs))
        else:
            self._document.has_empty_mount |= len(self._line(start)) < _PLACEHOLDER_CHARS

    def _read_special(self, node: LexborNode, tag: str, attrs: Attributes, place: Place) -> bool:
        """Take in an element that is without a zone. Returns whether its content is shown."""
        if tag == "title":
            self._head.title = self._head.title or one_line(node.text(deep=False))
        elif tag == "svg":
            return node.css_first("foreignObject") is not None
        elif tag == "iframe":
            if self._layout.place_of(node, tag, attrs, place):
                self._head.note(tag, attrs)
        elif tag in head.TAGS:
            self._head.note(tag, attrs)
        return tag not in _UNSEEN

    def _read_link(self, node: LexborNode, attrs: Attributes, start: int, place: Place) -> None:
        href = attrs.get("href")
        if place is None or href is None or len(href) > limits.URL_CHARS:
            return
        # Only a short text can name a page, and nested anchors would repeat a long one.
        text = " ".join("".join(self._chunks[start : start + 40])[:200].split())
        if not text and is_blank_link(node, attrs):
            return
        anchor = (href, text or attrs.get("title", ""))
        rest = _SCHEME.sub("", href, 1) if ":" in href else href
        if may_leave_the_site(rest.removeprefix(self._home)):
            self._out_links.append((node, attrs, place))
        if type(place) is Zone:
            self._document.anchors.append(anchor)
            self._outline.links.append((node, anchor, place))
        elif isinstance(place, Folded):
            self._document.folded.setdefault(place, []).append(anchor)
        elif any(child.tag in _PICTURES for child in node.iter()):  # a picture needs no font size
            self._document.anchors.append(anchor)

    def _line(self, start: int) -> str:
        return one_line(SOFT_GAP_IN_CHINESE.sub("", "".join(self._chunks[start : start + 1000])))

    def _passages(self) -> list[Passage]:
        runs: list[tuple[Zone, list[str]]] = []  # fewer passages cost less to send and to store
        chunks, last = self._chunks, None
        for (start, zone), (end, _) in pairwise([*self._place_starts, (len(chunks), None)]):
            if type(zone) is Zone and (text := "".join(chunks[start:end]).strip()):
                if zone is last:
                    runs[-1][1].append(text)
                else:
                    runs.append((last := zone, [text]))
        passages: list[Passage] = []
        room = limits.PAGE_TEXT_CHARS
        for zone, texts in runs:
            if room > 0 and (text := _tidied(BLOCK_GAP.join(texts), zone)):
                passages.append((zone, text[:room]))
                room -= len(text)
        return passages


def _tidied(text: str, zone: Zone) -> str:
    """A line for each block, with single spaces."""
    if text.isprintable() and "  " not in text:  # it has no gaps
        return text
    if zone is _LABEL:  # its count often stands in a <span>
        text = text.replace(SOFT_GAP, " ")
    lines = []
    for line in filter(None, map(str.strip, text.split(BLOCK_GAP))):
        if line.isprintable() and "  " not in line:
            lines.append(line)
        elif words := SOFT_GAP_IN_CHINESE.sub("", printable(line)).split():
            lines.append(" ".join(words))
    return "\n".join(lines)
