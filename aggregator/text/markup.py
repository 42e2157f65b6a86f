"""HTML to a Document, in one pass.

The parser's events are read as they come and no tree is built. Tree builders take quadratic
time or memory on some hostile pages; this stays linear.
"""

import re
from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter

from lxml import etree

from aggregator import limits
from aggregator.strings import one_line, printable
from aggregator.text import head, zones
from aggregator.text.document import Document, Passage, Zone
from aggregator.text.head import by_script
from aggregator.text.zones import Place

_FEED_BYTES = 2**15
_SOFT_GAP = "\x1f"  # a word boundary in alphabets, but none in Chinese
_SOFT_GAP_IN_CHINESE = re.compile(f"{_SOFT_GAP}(?<=[一-鿿]{_SOFT_GAP}){_SOFT_GAP}*(?=[一-鿿])")
_CODE_BLOCK = re.compile(rb"<pre[ >][^<]*+(?:<(?!/?pre)[^<]*+)*+</pre>")
_SPAN = re.compile(rb'</?span(?: class="[\w -]*")?>')
_BLOCK_GAP = "\x1e"
_GAPS = {
    **dict.fromkeys(("b", "big", "em", "font", "i", "mark", "s", "strong", "u", "wbr"), ""),
    **dict.fromkeys(("a", "abbr", "code", "kbd", "span"), _SOFT_GAP),
}
_UNSEEN = frozenset(
    "script style title noscript noframes template svg math iframe select textarea rt rp".split()
)
# <html> and <body> among them, since those are hidden only until a script has run.
_WITHOUT_A_ZONE = _UNSEEN | head.TAGS | {"html"}
_WITH_CONTENT = zones.HEADINGS | {"a", "area", "title", "script", "style"}
# lxml's own stand-in is slow to ask.
_NO_ATTRIBUTES: Mapping[str, str] = {}
_MOUNTS = frozenset(("app", "root", "__next", "__nuxt", "___gatsby", "app-root", "q-app"))
_DEEPEST_MOUNT = 4
_PLACEHOLDER_CHARS = 30


def parse_html(markup: str) -> Document:
    reader = _Reader()
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    data = _CODE_BLOCK.sub(_unhighlighted, markup.encode("utf-8", "replace")) or b" "
    for start in range(0, len(data), _FEED_BYTES):
        parser.feed(data[start : start + _FEED_BYTES])
        if reader.has_had_enough:
            break
    document: Document = parser.close()
    vars(reader).clear()  # the parser is in a cycle, and would keep all this until a collection
    return document


def _unhighlighted(block: re.Match[bytes]) -> bytes:
    """Syntax colours can be half of all the elements on a programmer's blog."""
    return _SPAN.sub(b"", block[0])


class _Reader:
    """An lxml parser target."""

    def __init__(self) -> None:
        self._document = Document()
        self._head = head.Head(self._document)
        self._layout = zones.Layout()
        self._chunks: list[str] = []
        self.data = self._chunks.append
        self._place: Place = Zone.BODY
        self._place_starts: list[tuple[int, Place]] = [(0, Zone.BODY)]
        self._open: list[tuple[str, Mapping[str, str], Place, int]] = []
        self._inert = 0  # how many <noscript>, <template> and the like are open
        self._elements = 0

    @property
    def has_had_enough(self) -> bool:
        return self._elements > limits.ELEMENTS or len(self._open) > limits.NESTING

    def start(self, tag: str, attrs: Mapping[str, str]) -> None:
        self._elements += 1
        attrs, chunks = attrs or _NO_ATTRIBUTES, self._chunks
        place = outer = self._place
        self._open.append((tag, attrs, outer, len(chunks)))
        if tag in _WITHOUT_A_ZONE:
            if tag in head.TAGS and not self._inert:
                self._head.note(tag, attrs)
            if tag in _UNSEEN:
                self._inert += 1
                place = None
        elif attrs or tag in zones.TAGS:
            place = self._layout.place_of(tag, attrs, outer)
        if place is not outer:
            self._place = place
            self._place_starts.append((len(chunks), place))
        chunks.append(_GAPS.get(tag, _BLOCK_GAP))

    def end(self, _: str) -> None:
        if not self._open:
            return
        tag, attrs, outer, start = self._open.pop()
        if tag in _UNSEEN:
            self._inert -= 1
        if tag in _WITH_CONTENT and not self._inert:
            self._read(tag, attrs, start)
        elif len(self._open) <= _DEEPEST_MOUNT and (tag in _MOUNTS or attrs.get("id") in _MOUNTS):
            self._document.has_empty_mount |= len(self._line(start)) < _PLACEHOLDER_CHARS
        self._chunks.append(_GAPS.get(tag, _BLOCK_GAP))
        if outer is not self._place:
            self._place = outer
            self._place_starts.append((len(self._chunks), outer))

    def close(self) -> Document:
        self._document.passages = self._head.conclude() + self._passages()
        self._chunks.clear()  # the parser holds them through `data`
        return self._document

    def _read(self, tag: str, attrs: Mapping[str, str], start: int) -> None:
        if tag == "a" or tag == "area":
            if "href" in attrs and len(attrs["href"]) <= limits.URL_CHARS:
                # Only a short text can name a page, and nested anchors would repeat a long one.
                text = " ".join("".join(self._chunks[start : start + 40])[:200].split())
                self._document.anchors.append((attrs["href"], text or attrs.get("title", "")))
        elif tag == "title":
            self._head.title = self._head.title or self._line(start)
        elif tag == "script":
            if "json" not in attrs.get("type", ""):
                self._read_script("".join(self._chunks[start:]))
        elif tag == "style":
            if attrs.get("media", "all") in ("all", "screen"):
                self._layout.read_stylesheet("".join(self._chunks[start + 1 :]))
        elif not self._head.first_heading and self._place:
            self._head.first_heading = self._line(start)

    def _read_script(self, script: str) -> None:
        self._document.has_scripts = True
        self._document.forward = self._document.forward or by_script(script)

    def _line(self, start: int) -> str:
        return one_line(_SOFT_GAP_IN_CHINESE.sub("", "".join(self._chunks[start : start + 1000])))

    def _passages(self) -> list[Passage]:
        passages: list[Passage] = []
        room = limits.PAGE_TEXT_CHARS
        label = Zone.LABEL
        ends = [start for start, _ in self._place_starts[1:]] + [len(self._chunks)]
        for (start, zone), end in zip(self._place_starts, ends, strict=True):
            if not zone or room <= 0 or not (text := "".join(self._chunks[start:end]).strip()):
                continue
            if not text.isprintable():  # it has gaps, or worse
                if zone is label:  # its count often stands in a <span>
                    text = text.replace(_SOFT_GAP, " ")
                blocks = _SOFT_GAP_IN_CHINESE.sub("", printable(text)).split(_BLOCK_GAP)
                text = "\n".join([" ".join(words) for words in map(str.split, blocks) if words])
            elif "  " in text:
                text = " ".join(text.split())
            if text:
                passages.append((zone, text[:room]))
                room -= len(text)
        runs = groupby(passages, itemgetter(0))  # fewer passages cost less to send and to store
        return [(zone, "\n".join([text for _, text in run])) for zone, run in runs]
