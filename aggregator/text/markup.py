"""HTML to a Document, in one pass.

The parser's events are read as they come and no tree is built. Tree builders take quadratic
time or memory on some hostile pages; this stays linear.
"""

import re
from collections.abc import Mapping

from lxml import etree

from aggregator import limits
from aggregator.text import zones
from aggregator.text.document import Document, Passage, Zone, one_line, printable
from aggregator.text.forwards import by_refresh, by_script

# Looked up for every element, and an enum's members are slow to reach.
_BODY, _CHROME, _CODE, _HEADING, _LABEL = (
    Zone.BODY,
    Zone.CHROME,
    Zone.CODE,
    Zone.HEADING,
    Zone.LABEL,
)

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
_CHROME_TAGS = frozenset(("nav", "footer", "aside", "button", "time", "label"))
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_HEAD_FACTS = frozenset(("meta", "body", "base", "link", "frameset", "frame", "iframe"))
_WITH_CONTENT = _HEADINGS | {"a", "area", "title", "script", "style"}
_MOUNTS = frozenset(("app", "root", "__next", "__nuxt", "___gatsby", "app-root", "q-app"))
_DEEPEST_MOUNT = 4
_PLACEHOLDER_CHARS = 30
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")


def parse_html(markup: str) -> Document:
    reader = _Reader()
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    data = _CODE_BLOCK.sub(_unhighlighted, markup.encode("utf-8", "replace")) or b" "
    for start in range(0, len(data), _FEED_BYTES):
        parser.feed(data[start : start + _FEED_BYTES])
        if reader.has_had_enough:
            break
    document: Document = parser.close()
    return document


def _unhighlighted(block: re.Match[bytes]) -> bytes:
    """Syntax colours can be half of all the elements on a programmer's blog."""
    return _SPAN.sub(b"", block[0])


class _Reader:
    """An lxml parser target. A zone of None is text that no reader sees."""

    def __init__(self) -> None:
        self._document = Document()
        self._chunks: list[str] = []
        self.data = self._chunks.append
        self._zone: Zone | None = _BODY
        self._zone_starts: list[tuple[int, Zone | None]] = [(0, _BODY)]
        self._open: list[tuple[str, Mapping[str, str], Zone | None, int]] = []
        self._inert = 0  # how many <noscript>, <template> and the like are open
        self._elements = 0
        self._hidden: set[str] = set()
        self._meta: dict[str, str] = {}
        self._title: str | None = None
        self._first_heading = ""

    @property
    def has_had_enough(self) -> bool:
        return self._elements > limits.ELEMENTS or len(self._open) > limits.NESTING

    def start(self, tag: str, attrs: Mapping[str, str]) -> None:
        self._elements += 1
        outer = self._zone
        self._open.append((tag, attrs, outer, len(self._chunks)))
        if tag in _HEAD_FACTS and not self._inert:
            self._note(tag, attrs)
        if tag in _UNSEEN:
            self._inert += 1
            self._enter(None)
        elif (
            outer is not None
            and outer is not _CODE
            and (zone := self._zone_of(tag, attrs, outer)) is not outer
        ):
            self._enter(zone)
        self._chunks.append(_GAPS.get(tag, _BLOCK_GAP))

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
        if outer is not self._zone:
            self._enter(outer)

    def close(self) -> Document:
        document, meta = self._document, self._meta
        document.title = self._title or meta.get("og:title") or self._first_heading
        description = meta.get("description") or meta.get("og:description", "")
        document.description = description[: limits.DESCRIPTION_CHARS]
        head = [
            (Zone.TITLE, document.title[: limits.DESCRIPTION_CHARS]),
            (Zone.DESCRIPTION, document.description),
            (Zone.META_KEYWORDS, meta.get("keywords", "")[: limits.DESCRIPTION_CHARS]),
        ]
        document.passages = [passage for passage in head if passage[1]] + self._passages()
        self._chunks.clear()  # the parser and we are a cycle, which is freed only later
        return document

    def _enter(self, zone: Zone | None) -> None:
        self._zone = zone
        self._zone_starts.append((len(self._chunks), zone))

    def _zone_of(self, tag: str, attrs: Mapping[str, str], outer: Zone) -> Zone | None:
        if tag == "body" or tag == "html":  # hidden only until a script has run
            return outer
        if (self._hidden or "style" in attrs or "hidden" in attrs) and self._is_hidden(attrs):
            return None
        if outer is _LABEL or (tag == "a" and zones.is_label(attrs)):
            return _LABEL
        if tag == "a" and zones.is_post(attrs.get("href", "")):
            return _HEADING  # a post's title, even in a sidebar
        if tag == "main" or tag == "article":
            return _BODY
        if outer is _CHROME or tag in _CHROME_TAGS:
            return _CHROME
        if tag in _HEADINGS:
            return _HEADING
        if tag == "pre":
            return _CODE
        if attrs and outer is _BODY:
            for name in ("class", "id", "role"):
                if name in attrs and zones.names_chrome(attrs[name]):
                    return _CHROME
        return outer

    def _is_hidden(self, attrs: Mapping[str, str]) -> bool:
        if "hidden" in attrs or ("style" in attrs and zones.hides(attrs["style"])):
            return True
        return bool(self._hidden) and (
            f"#{attrs.get('id')}" in self._hidden
            or any(f".{name}" in self._hidden for name in attrs.get("class", "").split())
        )

    def _note(self, tag: str, attrs: Mapping[str, str]) -> None:
        document = self._document
        if tag == "meta":
            self._note_meta(attrs)
        elif tag == "link":
            if attrs.get("type", "").lower() in _FEED_TYPES and attrs.get("href"):
                document.feeds.append(attrs["href"])
        elif tag == "base":
            document.base = document.base or attrs.get("href", "")
        elif tag == "body":
            document.forward = document.forward or by_script(attrs.get("onload", ""))
        elif tag == "frameset":
            document.is_frameset = True
        elif attrs.get("src"):
            document.frames.append(attrs["src"])

    def _note_meta(self, attrs: Mapping[str, str]) -> None:
        name = (attrs.get("name") or attrs.get("property", "")).lower()
        content = attrs.get("content", "")
        if name in ("robots", "aggregator"):
            self._document.robots += f",{content}"
        elif name.endswith(("title", "description", "keywords")):
            self._meta[name] = self._meta.get(name) or one_line(content)
        elif attrs.get("http-equiv", "").lower() == "refresh":
            self._document.forward = by_refresh(one_line(content)) or self._document.forward

    def _read(self, tag: str, attrs: Mapping[str, str], start: int) -> None:
        if tag == "a" or tag == "area":
            if "href" in attrs and len(attrs["href"]) <= limits.URL_CHARS:
                # Only a short text can name a page, and nested anchors would repeat a long one.
                text = " ".join("".join(self._chunks[start : start + 40])[:200].split())
                self._document.anchors.append((attrs["href"], text or attrs.get("title", "")))
        elif tag == "title":
            self._title = self._title or self._line(start)
        elif tag == "script":
            if "json" not in attrs.get("type", ""):
                self._read_script("".join(self._chunks[start:]))
        elif tag == "style":
            if attrs.get("media", "all") in ("all", "screen"):
                self._hidden.update(zones.hidden_selectors("".join(self._chunks[start + 1 :])))
        elif not self._first_heading and self._zone is not None:
            self._first_heading = self._line(start)

    def _read_script(self, script: str) -> None:
        self._document.has_scripts = True
        self._document.forward = self._document.forward or by_script(script)

    def _line(self, start: int) -> str:
        return one_line(_SOFT_GAP_IN_CHINESE.sub("", "".join(self._chunks[start : start + 1000])))

    def _passages(self) -> list[Passage]:
        passages: list[Passage] = []
        room = limits.PAGE_TEXT_CHARS
        ends = [start for start, _ in self._zone_starts[1:]] + [len(self._chunks)]
        for (start, zone), end in zip(self._zone_starts, ends, strict=True):
            if zone is None or room <= 0 or not (text := "".join(self._chunks[start:end]).strip()):
                continue
            if not text.isprintable():  # it has gaps, or worse
                if zone is _LABEL:  # its count often stands in a <span>
                    text = text.replace(_SOFT_GAP, " ")
                blocks = _SOFT_GAP_IN_CHINESE.sub("", printable(text)).split(_BLOCK_GAP)
                text = "\n".join([" ".join(words) for words in map(str.split, blocks) if words])
            elif "  " in text:
                text = " ".join(text.split())
            if text:
                passages.append((zone, text[:room]))
                room -= len(text)
        return passages
