"""An element's place, its text and its link."""

import re
from collections.abc import Iterable, Sequence

from lxml.html import HtmlElement

from aggregator.seeker.element import Element
from aggregator.seeker.source import Source
from aggregator.seeker.visible import visible_text
from aggregator.urls import Url

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_STAYS_ON_THE_PAGE = re.compile(r"\s*(?:javascript:|#|$)", re.IGNORECASE)


def lineage(node: HtmlElement) -> list[HtmlElement]:
    """From the root down to the element itself."""
    return [*reversed(list(node.iterancestors())), node]


def common_ancestor(nodes: Sequence[HtmlElement]) -> HtmlElement:
    levels: Iterable[Sequence[HtmlElement]] = zip(*map(lineage, nodes), strict=False)
    return [level[0] for level in levels if len(set(level)) == 1][-1]


def holder_of(member: HtmlElement) -> HtmlElement:
    """The nearest element around it that has several children, as the box of some tags has."""
    return next((one for one in member.iterancestors() if len(one.findall("*")) > 1), member)


def text_of(node: HtmlElement) -> str:
    """As a reader sees it, and as a field gives it."""
    return visible_text(Element(node))


def wording_of(control: HtmlElement) -> str:
    """A link's or a button's words on one line, with those that only a screen reader gets."""
    return " ".join(Element(control).text.split())


def link_target(node: HtmlElement, source: Source) -> Url | None:
    """The address that a run would fetch for this link."""
    href = node.get("href", "")
    return None if _STAYS_ON_THE_PAGE.match(href) else source.resolve(href)


def link_at(node: HtmlElement, source: Source) -> HtmlElement | None:
    """The link around the element, or else within it, that leads to another page."""
    near = [*reversed(lineage(node)), *node.iter("a")]
    return next((one for one in near if one.tag == "a" and link_target(one, source)), None)


def page_link(node: HtmlElement) -> str:
    """The address of a link to another page, or an empty string. It may be a script's `#/`."""
    href = node.get("href", "").strip() if node.tag == "a" else ""
    return "" if re.match(r"#(?![/!])|javascript:|mailto:|tel:", href) else href


def link_folder(link: HtmlElement) -> str:
    """Its address up to the last slash, or up to the first folder with a number."""
    found = re.match(r"(?:(?:\w+:)?//[^/]+)?(?:[^/\d?#]*/)*", link.get("href", ""))
    return found[0] if found else ""
