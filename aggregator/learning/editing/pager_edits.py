"""Edits of the way from a level's page to the next."""

from lxml.html import HtmlElement

from aggregator.errors import Message
from aggregator.learning.drafts import Draft
from aggregator.learning.editing.clicks import click_on
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.keywords import fill_in
from aggregator.learning.editing.matches import elements, row_scopes
from aggregator.learning.editing.outline import Level
from aggregator.learning.json_data.paths import JsonPath, jmespath_of
from aggregator.learning.markup.elements import lineage, link_at
from aggregator.learning.pagers.in_html import END_KEYS, PAGER_KEYS, learn_pager, pager_at
from aggregator.learning.pagers.in_json import stated_pager
from aggregator.learning.pagers.next_links import next_selector
from aggregator.learning.pages import Page
from aggregator.seeker.model import Header
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.source import Source
from aggregator.seeker.variables import Variables


def set_pager(level: Level, keys: Draft) -> None:
    """In place of any that it had. With no `keys`, the level has one page."""
    if keys and level.number and not level.track:
        raise BuilderError("needs_rows", Message("Choose the rows of this page first."))
    if not level.number and (name := level.paging.get("pageParam")):
        fill_in(level.paging, name, _first_number(Header.model_validate(level.paging.data)))
    level.paging.discard(*PAGER_KEYS, *(() if keys else END_KEYS))
    level.paging.update(keys)


def found_pager(level: Level, page: Page, source: Source) -> Draft:
    """Empty if there is none that the level can use."""
    keys = stated_pager(page) if source.is_json else learn_pager(page, _rows(level, source))
    return keys if _fits(keys, level) else {}


def clicked_pager(
    level: Level, page: Page, source: Source, node: HtmlElement, *, is_link: bool
) -> Draft:
    """A link may be a script's. What loads more may be any element."""
    rows, around = _rows(level, source), lineage(node)
    if len(rows) > 1 and not set(rows).isdisjoint(around):
        raise BuilderError("within_rows", Message("That is a part of a row, and not the pager."))
    controls = [one for one in [*around, *node.iter()] if one.tag in ("a", "button")]
    if is_link and not controls:
        raise BuilderError("not_a_link", Message("That is not a link."))
    keys, link = pager_at(node, page), link_at(node, source)
    return keys if _fits(keys, level) or link is None else {"next": next_selector(link)}


def json_pager(source: Source, path: JsonPath, param: str | None) -> Draft:
    """The next page's address, or else a cursor to send as `param`."""
    if param:
        return {"next": {"jmespath": jmespath_of(path), "param": param}}
    try:
        click_on(source, path, "link")
    except BuilderError:
        message = Message(
            "That is no address. If it is a cursor, name the parameter that takes it."
        )
        raise BuilderError("needs_param", message) from None
    return {"next": jmespath_of(path)}


def _fits(keys: Draft, level: Level) -> bool:
    """A new `uri` would undo the keywords and parameters, and a follow has none."""
    is_plain = not (level.number or level.paging.get("each") or level.paging.get("params"))
    return is_plain or "uri" not in keys


def _rows(level: Level, source: Source) -> list[HtmlElement]:
    step = level.step(level.harvest(source))
    found = elements(row_scopes(step)) if step else []
    return [row for row in found if lineage(row)[0] is source.root.node]


def _first_number(header: Header) -> int:
    variables = Variables((), {})
    try:
        number = PageRequests(header, variables, None, ()).first_number
    except KeyError:  # a secret, which the builder does not read
        number = None
    return 1 if number is None else number
