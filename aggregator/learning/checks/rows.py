"""Looking for rows that a plan left out. It goes by tags and links, not by classes."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml.html import HtmlElement

from aggregator.errors import Message
from aggregator.learning.checks.findings import Finding, excerpt, is_blank
from aggregator.learning.checks.tables import table_findings
from aggregator.learning.fields.naming import column_type
from aggregator.learning.fields.prices import PRICE
from aggregator.learning.markup.elements import text_of
from aggregator.learning.markup.traits import tag
from aggregator.seeker.element import Element
from aggregator.seeker.fields import read_fields
from aggregator.seeker.harvest import Step
from aggregator.seeker.source import Source
from aggregator.seeker.visible import is_hidden
from aggregator.urls import Url, parse_url

_LEAST_SHAPE_SHARED = 0.6
_FEW_ROWS = 3
_IMAGE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp)$", re.IGNORECASE)
_ASIDE = re.compile(r"aside|sidebar|widget|footer|menu|\bnav|related|comment", re.IGNORECASE)


def row_findings(step: Step, source: Source) -> Iterator[Finding]:
    if len(step.rows) == 1:
        yield Finding("one_row", Message("Only one row was found. Is it a row of a list?"))
    if step.track.table:
        yield from table_findings(step)
        return
    rows = _elements(step)
    missed = [node for node in _neighbours(rows) if _has_values(node, step, source)]
    # One at an end is as likely to be a heading or a pager.
    is_wrong = _is_any_between(missed, rows)
    missed = missed or _links_elsewhere(step, rows, source)
    if not missed:
        return
    message = Message(
        "Rows that look like the others are left out: {count}, such as “{text}”.",
        count=len(missed),
        text=excerpt(text_of(missed[0])),
    )
    yield Finding("rows_left_out", message, is_wrong=is_wrong)


def menu_findings(step: Step) -> Iterator[Finding]:
    """For a list that nobody chose: a page that has none still has a menu."""
    rows = _elements(step)
    if rows and all(map(_is_menu_item, rows)):
        message = Message("These rows look like a menu or a sidebar. Is this the list you want?")
        yield Finding("menu", message)


def proposal_findings(step: Step, source: Source) -> Iterator[Finding]:
    """On a page with no list, the best that there is may be the parts of an "About me"."""
    rows = _elements(step)
    if step.track.table or not 1 < len(rows) <= _FEW_ROWS or all(map(_is_menu_item, rows)):
        return
    if not _are_records(step, source):
        message = Message("These few rows may not be a list. Are they what you want?")
        yield Finding("no_list", message)


def _elements(step: Step) -> list[HtmlElement]:
    return [one.node for one in step.found if isinstance(one, Element) and one.is_html]


def _are_records(step: Step, source: Source) -> bool:
    """Whether most rows have a date, a figure, or a link to a page of the site."""

    def is_telling(value: object) -> bool:
        text = str(value)
        if url := parse_url(text):
            return url.site == source.url.site and not _IMAGE.search(url.path)
        return column_type([text]) in ("date", "number") or bool(PRICE.search(text))

    count = sum(any(map(is_telling, (row.fields or {}).values())) for row in step.rows)
    return 2 * count > len(step.rows)


def _is_menu_item(row: HtmlElement) -> bool:
    is_bare_link = row.xpath("descendant-or-self::a") and not row.xpath(
        ".//text()[normalize-space()][not(ancestor::a)] | .//h2 | .//h3 | .//time"
    )
    around = [row, *row.iterancestors()][:-2]
    return bool(is_bare_link) and any(one.tag == "header" or _is_aside(one) for one in around)


def _neighbours(rows: list[HtmlElement]) -> Iterator[HtmlElement]:
    """What stands beside the rows and is built like one."""
    taken = {node for row in rows for node in (row, *row.iterancestors())}
    tags, shapes = {row.tag for row in rows}, set(map(_shape, rows))
    for parent in dict.fromkeys(row.getparent() for row in rows):
        for node in () if parent is None else parent:
            if node.tag in tags and node not in taken and not is_hidden(node):
                own = _shape(node)
                if any(len(own & one) >= _LEAST_SHAPE_SHARED * len(own | one) for one in shapes):
                    yield node


def _shape(row: HtmlElement) -> frozenset[tuple[str, str]]:
    """Each tag within it, with its parent's. A bare text has only its classes to go by."""
    inner = {(tag(outer), tag(node)) for outer in row.iter("*") for node in outer.iterchildren("*")}
    return frozenset(inner or [(tag(row), row.get("class", ""))])


def _links_elsewhere(step: Step, rows: list[HtmlElement], source: Source) -> list[HtmlElement]:
    """Titles in the page's main part that lead to the same kind of address as the rows do."""
    name = next((name for name, one in step.track.fields.items() if one.type == "url"), None)
    if name is None or not rows:
        return []
    own = [source.resolve(str((row.fields or {})[name] or "")) for row in step.rows]
    kind, count = Counter(map(_kind_of_address, own)).most_common(1)[0]
    if not kind or count < max(2, len(own) / 2):
        return []
    inside = {link for row in rows for link in row.iter("a")}
    known = {source.resolve(link.get("href", "")) for link in inside}
    found = {
        url: link
        for link in source.root.node.iter("a")
        if (url := source.resolve(link.get("href", ""))) not in known
        if _kind_of_address(url) == kind and text_of(link)
        if not any(map(_is_aside, list(link.iterancestors())[:-2]))
    }
    return list(found.values())


def _kind_of_address(url: Url | None) -> tuple[object, ...]:
    """Its host, first folder and depth. Empty without a folder, as any page may be like it."""
    steps = url.path.strip("/").split("/") if url else []
    return (url.host, re.sub(r"\d+", "0", steps[0]), len(steps)) if url and steps[1:] else ()


def _is_aside(node: HtmlElement) -> bool:
    names = f"{tag(node)} {node.get('class', '')} {node.get('id', '')}"
    return bool(_ASIDE.search(names)) or is_hidden(node)


def _has_values(node: HtmlElement, step: Step, source: Source) -> bool:
    values = read_fields(step.track.fields, Element(node), source).values()
    filled = sum(not is_blank(value) for value in values)
    return bool(text_of(node)) and 2 * filled >= len(values)


def _is_any_between(missed: list[HtmlElement], rows: list[HtmlElement]) -> bool:
    taken = set(rows)
    return any(
        not taken.isdisjoint(node.itersiblings())
        and not taken.isdisjoint(node.itersiblings(preceding=True))
        for node in missed
    )
