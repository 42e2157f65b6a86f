"""Which elements of a page a track's fields read."""

from typing import Any

from lxml.html import HtmlElement

from aggregator.seeker.badges import is_badge
from aggregator.seeker.element import Element
from aggregator.seeker.fields import find, skips
from aggregator.seeker.harvest import Step
from aggregator.seeker.model import Field
from aggregator.seeker.tables import Table, find_tables


def row_scopes(step: Step, field: Field | None = None) -> list[Any]:
    """Where a field is looked for: each row, or in a table the cells of its column."""
    if not step.track.table:
        return step.found
    column = field.column if field else None
    scopes = []
    for table in _tables(step):
        place = table.place(column) if column else None
        for line in table.records:
            if not column:
                scopes.append(line.row)
            elif place is not None and place in line.slots:
                scopes.append(line.slots[place].element)
    return scopes


def matches(field: Field, scopes: list[Any]) -> list[Any]:
    most = None if field.list else 1
    return [one for scope in scopes for one in _read_by(field, scope)[:most]]


def elements(found: list[Any]) -> list[HtmlElement]:
    """Those that hold what was found: a text or an attribute is marked by its element."""
    return [node for node in map(_holder, found) if node is not None]


def _read_by(field: Field, scope: Any) -> list[Any]:
    found = find(field, scope)
    if not skips(field, "badges", scope):
        return found
    others = (
        one for one in found if not isinstance(one, Element) or not is_badge(one.node, scope.node)
    )
    return list(others) or found


def _holder(match: Any) -> Any:
    if isinstance(match, Element):
        return match.node
    node = match.getparent() if hasattr(match, "getparent") else None
    return node.getparent() if node is not None and match.is_tail else node


def _tables(step: Step) -> list[Table]:
    fields = step.track.fields
    wanted = [one.column or name for name, one in fields.items() if one.column or not one.selection]
    return list(find_tables(step.found, wanted))
