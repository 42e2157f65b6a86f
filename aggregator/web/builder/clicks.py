"""What the user has clicked, and the plan that it comes to."""

from collections import Counter
from typing import Literal

from lxml.html import HtmlElement
from pydantic import BaseModel

from aggregator.errors import InputError
from aggregator.learning.drafts import Details, Draft, Pick, draft_plan
from aggregator.learning.pages import Page, html_root
from aggregator.learning.rows import find_rows, lineage, moved_into_one_row
from aggregator.urls import Url
from aggregator.web.builder.copy import numbered


class Click(BaseModel):
    name: str
    node: int
    kind: Literal["text", "link", "image"] = "text"


class DetailClicks(BaseModel):
    page: str
    link: int
    fields: list[Click] = []


class Clicks(BaseModel):
    page: str
    fields: list[Click]
    next: int | None = None
    details: DetailClicks | None = None


def draft_from(clicks: Clicks, url: Url, page: Page, detail_page: Page | None) -> Draft:
    more = clicks.details.fields if clicks.details else []
    names = Counter(click.name.strip() for click in clicks.fields + more)
    if not clicks.fields:
        raise InputError("Click a value first.")
    if "" in names or max(names.values()) > 1:
        raise InputError("Give each field a name of its own.")
    nodes = numbered(html_root(page.source()))
    picks = {click.name.strip(): _pick(click, nodes) for click in clicks.fields}
    link = [link_at(nodes, clicks.details.link)] if clicks.details and more else []
    moved = moved_into_one_row([pick.node for pick in picks.values()] + link)
    picks = {
        name: Pick(node, pick.attribute)
        for (name, pick), node in zip(picks.items(), moved, strict=False)
    }
    if len(find_rows(moved).all) < 2 <= len(find_rows(moved[:1]).all):
        raise InputError("That value is outside the rows. Remove its field to go on.")
    details = None
    if link and detail_page:
        others = numbered(html_root(detail_page.source()))
        details = Details(moved[-1], {click.name.strip(): _pick(click, others) for click in more})
    next_link = None if clicks.next is None else link_at(nodes, clicks.next)
    return draft_plan(url, picks, next_link, details)


def link_at(nodes: list[HtmlElement], number: int) -> HtmlElement:
    node = _node(nodes, number)
    for link in [*reversed(lineage(node)), *node.iter("a")]:
        if link.tag == "a" and link.get("href"):
            return link
    raise InputError("That is not a link.")


def _pick(click: Click, nodes: list[HtmlElement]) -> Pick:
    if click.kind == "link":
        return Pick(link_at(nodes, click.node), "href")
    node = _node(nodes, click.node)
    if click.kind == "image":  # where images load lazily, src is only a placeholder
        return Pick(node, next(filter(node.get, ("data-src", "data-original")), "src"))
    return Pick(node)


def _node(nodes: list[HtmlElement], number: int) -> HtmlElement:
    if not 0 <= number < len(nodes):
        raise InputError(f"the page has no element {number}")
    return nodes[number]
