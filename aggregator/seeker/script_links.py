"""Next links that only a browser can follow."""

import re
from collections.abc import Iterator
from typing import Any

from aggregator.seeker.element import Element
from aggregator.seeker.fields import find
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model.paging import Next

_SCRIPT_HREF = re.compile(r"\s*(?:javascript:|#|$)", re.IGNORECASE)
_CALL = re.compile(r"([\w$]+)\s*\(")
_IDLE_CALLS = {"void", "alert", "msg", "preventDefault", "stopPropagation"}
_NUMBER = re.compile(r"(?<![\w$])\d{1,9}\b")


def leads_on_by_script(way: Next, page: ListPage, number: int, *, has_more: bool) -> bool:
    """Whether `next` finds a script link to a further page, on the page of this number.

    A last page often has one that does nothing, so there must be a sign of more.
    """
    if way.header or way.param or page.source.is_json:
        return False
    return any(
        has_more or _turns_the_page(node, number) or _stands_by_the_next(node, page, number)
        for node in _script_links(way, page)
    )


def _script_links(way: Next, page: ListPage) -> Iterator[Any]:
    root, nodes = page.source.root, []
    for match in find(way, root):
        if isinstance(match, Element):
            nodes.append(next(match.node.iter("a"), match.node))
        else:
            nodes += root.node.xpath("//a[@href=$href]", href=match)
    for node in filter(_is_script_link, nodes):
        link = page.live_link(node, page.source.url)
        if link and (link.is_forward or (len(nodes) == 1 and not link.is_backward)):
            yield node


def _is_script_link(node: Any) -> bool:
    if (href := node.get("href")) is None:
        return node.tag == "button" or "onclick" in node.attrib
    return bool(_SCRIPT_HREF.match(href))


def _turns_the_page(node: Any, number: int) -> bool:
    script = f"{node.get('href', '')} {node.get('onclick', '')}"
    calls = set(_CALL.findall(script))
    if calls and calls <= _IDLE_CALLS:
        script = ""
    data = [value for name, value in node.items() if name.startswith("data-") and "page" in name]
    if numbers := {int(found) for found in _NUMBER.findall(" ".join([script, *data]))} - {0}:
        return number + 1 in numbers or (number == 1 and 1 not in numbers)
    # After pages with real links, a script is how the site says that there are no more.
    return number == 1 and bool(calls - _IDLE_CALLS)


def _stands_by_the_next(node: Any, page: ListPage, number: int) -> bool:
    """Whether its pager has a script link with the next number."""
    if any(link.number == number for link in page.pager_links):
        return False  # so this is a later page, and that link only marks it
    pager = next((parent for parent in node.iterancestors() if len(parent) > 1), node)
    links = (
        page.live_link(one, page.source.url)
        for one in pager.iter("a", "button")
        if _is_script_link(one)
    )
    return any(link and link.number == number + 1 for link in links)
