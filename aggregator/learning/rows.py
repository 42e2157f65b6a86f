"""The elements that play the same part as a given one, judged by the shape of the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from aggregator.learning.traits import are_alike, classes

_CELLS = frozenset("td th span p dd b i em strong small time".split())


def lineage(node: HtmlElement) -> list[HtmlElement]:
    """From the root down to the element itself."""
    return [*reversed(list(node.iterancestors())), node]


def common_ancestor(nodes: Sequence[HtmlElement]) -> HtmlElement:
    levels: Iterable[Sequence[HtmlElement]] = zip(*map(lineage, nodes), strict=False)
    return [level[0] for level in levels if len(set(level)) == 1][-1]


def lookalikes(node: HtmlElement) -> list[HtmlElement]:
    root, *path = lineage(node)
    found = [root]
    for step in path:
        found = [child for parent in found for child in parent if are_alike(step, child)]
    return found


def counterpart(node: HtmlElement, row: HtmlElement, other: HtmlElement) -> HtmlElement | None:
    """What is to the `other` row as `node` is to its own."""
    path = lineage(node)
    for step in path[path.index(row) + 1 :]:
        ours, theirs = _closest(step, row), _closest(step, other)
        if len(theirs) <= (index := ours.index(step)):
            return None
        row, other = step, theirs[index]
    return other


def _closest(model: HtmlElement, parent: HtmlElement) -> list[HtmlElement]:
    alike = [child for child in parent if are_alike(model, child)]
    return [child for child in alike if classes(child) == classes(model)] or alike


@dataclass(frozen=True, slots=True)
class Rows:
    example: HtmlElement
    all: list[HtmlElement]


def find_rows(nodes: Sequence[HtmlElement]) -> Rows:
    """The rows of the list in which one row holds all the `nodes`."""
    row = common_ancestor(nodes)
    for ancestor in row.iterancestors():
        # A cell's neighbours are other columns.
        if _CELLS.isdisjoint((row.tag, ancestor.tag)) or len(lookalikes(ancestor)) < 2:
            break
        row = ancestor
    held = {
        other: sum(counterpart(node, row, other) is not None for node in nodes)
        for other in lookalikes(row)
    }
    # A row may lack values if it stands beside a whole one of its kind.
    kinds = {(one.getparent(), classes(one)) for one, count in held.items() if count == len(nodes)}
    found = [
        one for one, count in held.items() if count and (one.getparent(), classes(one)) in kinds
    ]
    if len(found) < 2:
        return _unwrapped_rows(nodes, row) or Rows(row, found)
    return _widened(Rows(row, found))


def _widened(rows: Rows) -> Rows:
    """Each row takes in all that surrounds it and no other row."""
    while True:
        parents = [parent for row in rows.all if (parent := row.getparent()) is not None]
        if len(set(parents)) < len(rows.all):
            return rows
        rows = Rows(parents[rows.all.index(rows.example)], parents)


def _unwrapped_rows(nodes: Sequence[HtmlElement], holder: HtmlElement) -> Rows | None:
    """Where a row is a run of siblings, such as `dt` and `dd`, its first one stands for it."""
    if holder in nodes:
        return None
    depth = len(lineage(holder))
    first, *rest = sorted({lineage(node)[depth] for node in nodes}, key=holder.index)
    starts = _closest(first, holder)
    run = holder[holder.index(first) + 1 : holder.index(rest[-1]) + 1] if rest else []
    return Rows(first, starts) if len(starts) > 1 and set(run).isdisjoint(starts) else None


def home_of(node: HtmlElement, rows: Sequence[HtmlElement]) -> HtmlElement | None:
    """The row that holds the element, or that starts the run of siblings which does."""
    known = set(rows)
    for step in reversed(lineage(node)):
        if step in known:
            return step
        for row in step.itersiblings("*", preceding=True):
            if row in known:
                return row if _leads_to(row, step, rows) else None
    return None


def _leads_to(row: HtmlElement, sibling: HtmlElement, rows: Sequence[HtmlElement]) -> bool:
    """Whether most rows are followed by its like, as a pager after the last is not."""
    distance = list(row.itersiblings("*")).index(sibling)
    followers = (next(islice(one.itersiblings("*"), distance, None), None) for one in rows)
    known = set(rows)
    alike = sum(
        one not in known and are_alike(sibling, one) for one in followers if one is not None
    )
    return alike > 1 and 2 * alike > len(rows)


def moved_into_one_row(nodes: Sequence[HtmlElement]) -> list[HtmlElement]:
    """Values may be clicked in different rows. This gives their counterparts in one of them."""
    rows = find_rows(nodes[:1]).all
    homes = [next((row for row in lineage(node) if row in rows), None) for node in nodes]
    for target in [*(home for home in homes if home is not None), *rows]:
        moved = [
            node if home is None else counterpart(node, home, target)
            for node, home in zip(nodes, homes, strict=True)
        ]
        if None not in moved:
            return [node for node in moved if node is not None]
    return list(nodes)
