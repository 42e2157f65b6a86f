"""Looking for rows that a plan left out. It goes by tags alone, as learning goes by classes."""

from collections.abc import Iterator

from lxml.html import HtmlElement

from aggregator.errors import Message
from aggregator.learning.findings import Finding, excerpt, is_blank
from aggregator.seeker.element import Element
from aggregator.seeker.fields import read_fields
from aggregator.seeker.harvest import Step
from aggregator.seeker.source import Source
from aggregator.seeker.visible import is_hidden, visible_text

_LEAST_SHAPE_SHARED = 0.6


def row_findings(step: Step, source: Source) -> Iterator[Finding]:
    if len(step.rows) == 1:
        yield Finding("one_row", Message("Only one row was found. Is it a row of a list?"))
    if step.track.table:  # which takes every line
        return
    rows = [one.node for one in step.found if isinstance(one, Element) and one.is_html]
    missed = [node for node in _neighbours(rows) if _has_values(node, step, source)]
    if not missed:
        return
    message = Message(
        "Rows that look like the others are left out: {count}, such as “{text}”.",
        count=len(missed),
        text=excerpt(visible_text(Element(missed[0]))),
    )
    # A single one at an end is as likely to be a heading or a pager.
    is_wrong = _is_any_between(missed, rows) and len(rows) > 1
    yield Finding("rows_left_out", message, is_wrong=is_wrong)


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


def _shape(row: HtmlElement) -> frozenset[tuple[object, object]]:
    """Each tag within it, with its parent's. A bare text has only its classes to go by."""
    inner = frozenset((node.getparent().tag, node.tag) for node in row.iterdescendants("*"))
    return inner or frozenset([(row.tag, row.get("class"))])


def _has_values(node: HtmlElement, step: Step, source: Source) -> bool:
    values = read_fields(step.track.fields, Element(node), source).values()
    filled = sum(not is_blank(value) for value in values)
    return bool(visible_text(Element(node))) and 2 * filled >= len(values)


def _is_any_between(missed: list[HtmlElement], rows: list[HtmlElement]) -> bool:
    taken = set(rows)
    return any(
        not taken.isdisjoint(node.itersiblings())
        and not taken.isdisjoint(node.itersiblings(preceding=True))
        for node in missed
    )
