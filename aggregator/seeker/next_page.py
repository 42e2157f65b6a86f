"""Where a page leads on to: by a link, a header or a cursor."""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from aggregator.seeker import wording
from aggregator.seeker.element import Element
from aggregator.seeker.fields import find, read_field, read_link
from aggregator.seeker.list_page import Link, ListPage
from aggregator.seeker.model import Field
from aggregator.seeker.model.paging import Next
from aggregator.urls import Url

_LINK_VALUE = re.compile(r'<([^>]*)>((?:"[^"]*"|[^<"])*)')
_REL = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))', re.IGNORECASE)


class Choice(NamedTuple):
    link: Link
    is_sure: bool
    """Whether it is surely meant as the next page, and not just all that the selector found."""


def next_cursor(way: Next, page: ListPage) -> Any:
    """None at the end. A value from JSON keeps its type."""
    found: Any
    if way.header:
        found = _header_value(way, page)
    else:
        found = read_field(way, page.source.root, page.source)
        matches = [] if found is not None else find(way, page.source.root)
        if matches and isinstance(matches[0], Element):  # a hidden input
            found = matches[0].attrs.get("value")
    return None if found is False or found in ("", [], {}) else found


def next_link(way: Next, page: ListPage, label: str | None, seen: Container[Url]) -> Choice | None:
    """The match that goes forward. `label` is that of the link which led to this page."""
    links = [link for link in _links(way, page) if link.url != page.source.url]
    numbered = Link(page.source.url, label or "").number
    # Where icons have no label, "next" still comes after "previous".
    usual = [link for link in reversed(links) if link.label == label and numbered is None]
    usual.sort(key=lambda link: (not link.is_forward, link.is_backward))
    forward = [link for link in links if link.is_forward]
    if sure := usual or forward:
        alike = (link for link in sure if link.is_backward == sure[0].is_backward)
        link = next((link for link in alike if link.url not in seen), sure[0])
        return Choice(link, is_sure=not link.is_backward)
    fresh = [link for link in links if link.url not in seen]
    onward = [
        link
        for link in fresh
        if not (link.is_backward or wording.FAR_END.search(link.label))
        if link.number is None or link.number > (numbered or 1)
        if link.number is None or numbered or label is None or len(links) == 1
    ]
    # A plan may well walk back through an archive, by a selector for "previous" alone.
    chosen = [link for link in onward if link.number] or onward
    if not chosen and len(links) == 1 and label is None:
        chosen = fresh
    return Choice(chosen[0], is_sure=chosen[0].number is not None) if chosen else None


def _links(way: Next, page: ListPage) -> Iterator[Link]:
    source = page.source
    if way.header:
        href = _header_value(way, page)
        if href and (url := source.resolve(href)):
            yield Link(url, hints="next")
        return
    itself = Field(regex=way.regex)
    for match in find(way, source.root):
        if source.is_json and not isinstance(match, str):
            continue
        if not (url := read_link(itself, match, source)):
            continue
        if source.is_json:
            yield Link(url, hints="next")
        elif (node := _anchor(match, page)) is None:
            yield Link(url)
        elif link := page.link(node, url):
            yield link


def _anchor(match: Any, page: ListPage) -> Any:
    if isinstance(match, Element):
        return next(match.node.iter("a"), match.node)
    anchors = page.source.root.node.xpath("//a[@href=$href]", href=match)
    return anchors[-1] if anchors else None  # "next" comes after the number of the same page


def _header_value(way: Next, page: ListPage) -> str | None:
    name = (way.header or "").lower()
    value = page.headers.get(name, "").strip()
    if name == "link":
        value = next(_next_targets(value), "")
    if way.regex:
        found = re.search(way.regex, value)
        return found[1 if found.re.groups else 0] if found else None
    return value


def _next_targets(header: str) -> Iterator[str]:
    for target, params in _LINK_VALUE.findall(header):
        rel = _REL.search(params)
        if rel and "next" in (rel[1] or rel[2] or "").lower().split():
            yield target
