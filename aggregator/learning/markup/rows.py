"""The elements that play the same part as a given one, judged by the shape of the page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import common_ancestor, lineage, link_folder
from aggregator.learning.markup.traits import are_alike, are_built_alike, choices, classes

_CELLS = frozenset("td th span p dd b i em strong small time".split())
_MOST_CELLS = 8


def lookalikes(node: HtmlElement) -> list[HtmlElement]:
    root, *path = lineage(node)
    # Above the list, blocks that are built alike are other lists, such as a sidebar.
    repeated = [depth for depth, step in enumerate(path) if _alike_siblings(step) > 1]
    found = [root]
    for depth, step in enumerate(path):
        may_differ = depth >= max(repeated, default=0) and (len(step) > 0 or len(found) == 1)
        found = [
            child
            for parent in found
            for child in parent.iterchildren("*")
            if are_alike(step, child) or (may_differ and are_built_alike(step, child))
        ]
        if step.tag == "li" and classes(step):
            found = _at_any_depth(step, found)
    return _without_stray_links(node, found)


def _alike_siblings(node: HtmlElement) -> int:
    return 1 + sum(
        are_alike(node, other)
        for preceding in (True, False)
        for other in node.itersiblings("*", preceding=preceding)
    )


def _at_any_depth(item: HtmlElement, found: list[HtmlElement]) -> list[HtmlElement]:
    """In a tree of nested lists, the items of one class are one list."""
    top = next((one for one in lineage(item) if one.tag in ("ul", "ol")), None)
    if top is None:
        return found
    kin = {
        one for tree in lookalikes(top) for one in tree.iter("li") if classes(one) == classes(item)
    }
    if kin <= set(found):
        return found
    kin.update(found)
    return [one for one in lineage(item)[0].iter("li") if one in kin]


def counterpart(node: HtmlElement, row: HtmlElement, other: HtmlElement) -> HtmlElement | None:
    """What is to the `other` row as `node` is to its own."""
    path = lineage(node)
    for step in path[path.index(row) + 1 :]:
        ours, theirs = _closest(step, row), _closest(step, other)
        if len(theirs) <= (index := ours.index(step)):
            return None
        row, other = step, theirs[index]
    return other


def all_of_its_kind(node: HtmlElement, rows: "Rows") -> dict[HtmlElement, list[HtmlElement]]:
    """For each row, what belongs in one list with the element, as a post's tags do."""
    row = rows.example
    path = lineage(node)[len(lineage(row)) - 1 :]

    def members(holder: HtmlElement, item: HtmlElement, other: HtmlElement) -> list[HtmlElement]:
        theirs = counterpart(holder, row, other)
        items = [] if theirs is None else theirs.iterchildren(str(item.tag))
        found = (counterpart(node, item, one) for one in items if _is_same_kind(item, one))
        return [one for one in found if one is not None]

    levels = [
        {other: members(holder, item, other) for other in rows.all}
        for holder, item in reversed(list(pairwise(path)))
    ]
    return next((one for one in levels if max(map(len, one.values())) > 1), levels[0])


def _is_same_kind(one: HtmlElement, other: HtmlElement) -> bool:
    return choices(one)[0].css == choices(other)[0].css and one.get("rel") == other.get("rel")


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
        if not _is_cell(row, ancestor):
            break
        row = ancestor
    held = {
        other: sum(counterpart(node, row, other) is not None for node in nodes)
        for other in lookalikes(row)
    }
    whole = [one for one, count in held.items() if count == len(nodes)]
    kept = {*whole, *_partial_rows([one for one in held if 0 < held[one] < len(nodes)], whole)}
    found = [one for one in held if one in kept]
    if len(found) < 2:
        return _unwrapped_rows(nodes, row) or Rows(row, found)
    return _widened(Rows(row, found))


def _is_cell(node: HtmlElement, parent: HtmlElement) -> bool:
    """Whether its neighbours are other columns, and not other rows."""
    if _CELLS.isdisjoint((node.tag, parent.tag)) or len(others := lookalikes(parent)) < 2:
        return False
    if node.tag in ("td", "th") or (count := _alike_siblings(node)) <= _MOST_CELLS:
        return True
    return 2 * sum(len(other.findall(str(node.tag))) == count for other in others) > len(others)


def _partial_rows(partial: list[HtmlElement], whole: list[HtmlElement]) -> list[HtmlElement]:
    """A row may lack values, as a sold-out card does, if it is in a list with a whole one."""
    list_of = _lists([*partial, *whole])
    lists, kinds = {list_of[one] for one in whole}, {frozenset(classes(one)) for one in whole}
    # Where whole rows stand alone, what differs from one is another piece of its row.
    may_vary = 2 * len(lists) <= len(whole) + 1 or (all(kinds) and whole[0].tag != "a")

    def fits(own: frozenset[str]) -> bool:
        return own in kinds or (may_vary and any(_is_variant(own, kind) for kind in kinds))

    return [one for one in partial if list_of[one] in lists and fits(frozenset(classes(one)))]


def _is_variant(own: frozenset[str], usual: frozenset[str]) -> bool:
    return usual <= own or len(own - usual) <= len(own & usual)


def _lists(rows: Sequence[HtmlElement]) -> dict[HtmlElement, HtmlElement | None]:
    """For each, the nearest element that holds another as well."""
    sizes = Counter(holder for row in rows for holder in row.iterancestors())
    return {row: next((one for one in row.iterancestors() if sizes[one] > 1), None) for row in rows}


def odd_rows(rows: Rows) -> list[HtmlElement]:
    """The lookalikes that stand among the rows or are classed as they are, unlike a sidebar's."""
    list_of = _lists(list(dict.fromkeys([*rows.all, *lookalikes(rows.example)])))
    lists, kinds = {list_of[row] for row in rows.all}, set(map(classes, rows.all))
    others = list(list_of)[len(rows.all) :]
    return [one for one in others if list_of[one] in lists or classes(one) in kinds]


def _without_stray_links(row: HtmlElement, found: list[HtmlElement]) -> list[HtmlElement]:
    """Where a paragraph lists links to one folder, those in the prose around it are no rows."""
    parent = row.getparent()
    if row.tag != "a" or parent is None or parent.tag != "p":
        return found
    listed, folder = parent.findall("a"), link_folder(row)
    if len(listed) <= _MOST_CELLS or any(link_folder(link) != folder for link in listed):
        return found
    sizes = Counter(one.getparent() for one in found)
    return [
        one for one in found if link_folder(one) == folder or sizes[one.getparent()] > _MOST_CELLS
    ]


def rows_across(nodes: Sequence[HtmlElement]) -> Rows:
    """The nodes may be in several rows, as a price and a sold-out badge are."""
    together = find_rows(nodes)
    for anchor in nodes:
        rows = find_rows([anchor])
        known = set(rows.all)
        homes = [next((one for one in lineage(node) if one in known), None) for node in nodes]
        others = {home for home in homes if home is not None and home is not rows.example}
        if None in homes or not others or anchor is rows.example:
            continue
        # Were they one row's cells, each would hold its value in the same place.
        twins = [counterpart(anchor, rows.example, other) for other in others]
        if any(twin is None or not set(lineage(twin)).isdisjoint(nodes) for twin in twins):
            continue
        is_list = len(together.all) > 1 and together.example in lineage(anchor)
        if not is_list or all(set(classes(one)) & set(classes(rows.example)) for one in others):
            return rows
    return together


def _widened(rows: Rows) -> Rows:
    """Each row takes in all that surrounds it and no other row."""
    if len({len(lineage(row)) for row in rows.all}) > 1:  # the items of a tree
        return rows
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
