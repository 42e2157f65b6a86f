"""Seeker's searcher: a current set of elements, narrowed step by step."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from html.entities import html5
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self

from lxml import etree, html
from parsel import Selector

from aggregator.encoding import decode
from aggregator.seeker.element import Element
from aggregator.seeker.selectors import Selection

_XML_START = re.compile(r"\s*<(?:\?xml|rss\b|feed\b)")
# Browsers read on past these. Within a script they are only text.
_EARLY_END = re.compile(
    r"<(?:(script\b.*?(?:</script|\Z))|/(?:body|html)\s*>)", re.IGNORECASE | re.DOTALL
)
_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:]]>|\Z)|&(?!(?:#\d+|#x[\da-fA-F]+);)(\w{1,40};)?", re.DOTALL
)
_HTML_START = re.compile(r"<!doctype html|<html", re.IGNORECASE)
_FIRST_OF_BODY = "(header | nav | main | section | article | aside | figure | footer)[1]"
_FROM_FIRST_OF_BODY = f"{_FIRST_OF_BODY} | {_FIRST_OF_BODY}/following-sibling::*"

# The classes that lxml.html would choose, without its call into Python for every element.
_HTML_CLASSES = etree.ElementNamespaceClassLookup(
    etree.ElementDefaultClassLookup(
        html.HtmlElement, html.HtmlComment, html.HtmlProcessingInstruction, html.HtmlEntity
    )
)
_HTML_CLASSES.get_namespace(None).update(
    {
        "form": html.FormElement,
        "input": html.InputElement,
        "label": html.LabelElement,
        "select": html.SelectElement,
        "textarea": html.TextareaElement,
    }
)


class PlanSearcher(Protocol):
    """What a plan needs of a searcher."""

    def __init__(self, markup: str, *, xml: bool) -> None: ...

    @property
    def results(self) -> list[Element]: ...

    def search(self, tag: str = "", name: str = "", value: str | None = None) -> object: ...

    def select(self, selection: Selection) -> object: ...

    def reset(self) -> object: ...


def is_xml(markup: str, content_type: str = "") -> bool:
    declared = "xml" in content_type.partition(";")[0].lower() or _XML_START.match(markup)
    return bool(declared) and not _HTML_START.search(markup[:1000].partition("<![CDATA[")[0])


class Searcher:
    descendants = True
    """Set it to False to test only the current elements themselves."""

    def __init__(self, markup: str | bytes, *, xml: bool | None = None) -> None:
        text = decode(markup) if isinstance(markup, bytes) else markup.removeprefix("\ufeff")
        self._xml = is_xml(text) if xml is None else xml
        text = _with_sound_ampersands(text) if self._xml else _without_early_ends(text)
        # parsel's XML parser resolves no entities. An empty text would make it guess the type.
        root = Selector(text=text.strip() or "<html/>", type="xml" if self._xml else "html").root
        if self._xml:
            _drop_default_namespaces(root)
        else:
            root.getroottree().parser.set_element_class_lookup(_HTML_CLASSES)
            _end_head(root)
        self.root = Element(root)
        self._current = [self.root]

    @classmethod
    def from_file(cls, path: str | PathLike[str], *, xml: bool | None = None) -> Self:
        by_name = Path(path).suffix.lower() == ".xml" or None
        return cls(Path(path).read_bytes(), xml=by_name if xml is None else xml)

    @classmethod
    def from_response(cls, response: Any, *, xml: bool | None = None) -> Self:
        """From a response of Scrapy, requests or httpx."""
        kind = response.headers.get("Content-Type") or ""
        kind = kind.decode("latin-1") if isinstance(kind, bytes) else kind
        text = decode(response.body if hasattr(response, "body") else response.content, kind)
        return cls(text, xml=is_xml(text, kind) if xml is None else xml)

    @property
    def results(self) -> list[Element]:
        """The current set. Assign to it to go on from other elements."""
        return list(self._current)

    @results.setter
    def results(self, elements: Iterable[Element]) -> None:
        self._current = self._in_order(elements)

    @property
    def first(self) -> Element | None:
        return self._current[0] if self._current else None

    def reset(self) -> Self:
        self._current = [self.root]
        return self

    def search(
        self,
        tag: str = "",
        name: str = "",
        value: str | None = None,
        *,
        within: Iterable[Element] | None = None,
    ) -> Self:
        """Make the matches the current set."""
        self._current = self.find(tag, name, value, within=within)
        return self

    def find(
        self,
        tag: str = "",
        name: str = "",
        value: str | None = None,
        *,
        within: Iterable[Element] | None = None,
    ) -> list[Element]:
        """The matches, each once and in document order. The current set stays as it is."""
        tag, name = tag.strip(), name.strip()
        if not self._xml:
            tag, name = tag.lower(), name.lower()
        scope = self._current if within is None else self._in_order(within)
        candidates = with_descendants(scope) if self.descendants else scope
        return [element for element in candidates if self.matches(element, tag, name, value)]

    def matches(self, element: Element, tag: str, name: str, value: str | None) -> bool:
        """Seeker's rule. Override it to search by another."""
        if tag and element.tag != tag:
            return False
        if not name:
            return True
        actual = element.attrs.get(name)
        return actual is not None and value in (None, actual)

    def select(self, selection: Selection | str) -> Self:
        """Like `search`, by a CSS selector or an XPath."""
        selection = Selection(selection) if isinstance(selection, str) else selection
        # CSS looks through all descendants, so a nested element would only repeat the work.
        scope = outermost(self._current) if selection.language == "css" else self._current
        found = (match for element in scope for match in selection.apply(element))
        elements = [match for match in found if isinstance(match, Element)]
        # One search gives its matches in order already.
        self._current = self._in_order(elements) if len(self._current) > 1 else elements
        return self

    def _in_order(self, elements: Iterable[Element]) -> list[Element]:
        unique = list(dict.fromkeys(elements))
        if len(unique) > 1:
            unique.sort(key=lambda element: self._positions.get(element.node, -1))
        return unique

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {node: position for position, node in enumerate(self.root.node.iter())}


def with_descendants(elements: list[Element]) -> Iterator[Element]:
    """Each once, however the elements nest. They must be in document order."""
    for element in outermost(elements):
        yield from map(Element, element.node.iter(etree.Element))


def outermost(elements: list[Element]) -> Iterator[Element]:
    uncovered = {element.node for element in elements}
    for element in elements:
        if element.node in uncovered:
            yield element
            if len(uncovered) > 1:
                uncovered.difference_update(element.node.iter())


def _without_early_ends(markup: str) -> str:
    return _EARLY_END.sub(lambda found: found[0] if found[1] else "", markup)


def _with_sound_ampersands(xml: str) -> str:
    """After one bare `&` or HTML entity, as feeds often have, libxml2 drops every entity."""

    def mend(found: re.Match[str]) -> str:
        if not found[0].startswith("&"):
            return found[0]
        if found[1] in html5:
            return "".join(f"&#{ord(char)};" for char in html5[found[1]])
        return f"&amp;{found[1] or ''}"  # an entity of its own stays as written, never expanded

    return _AMPERSAND.sub(mend, xml)


def _end_head(root: Any) -> None:
    """Without a `<body>` tag, libxml2 leaves the likes of `<main>` in the head. Browsers don't."""
    head, body = root.find("head"), root.find("body")
    strays = [] if head is None else head.xpath(_FROM_FIRST_OF_BODY)
    if strays:
        body = etree.SubElement(root, "body") if body is None else body
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays


def _drop_default_namespaces(root: Any) -> None:
    """So that `entry` finds an Atom entry. Prefixed names stay as written."""
    for node in root.iter(etree.Element):
        if node.prefix is None and node.tag.startswith("{"):
            node.tag = node.tag.partition("}")[2]
    etree.cleanup_namespaces(root, keep_ns_prefixes=[prefix for prefix in root.nsmap if prefix])
