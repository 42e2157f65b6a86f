"""The most readable selector that finds what it should, tried as the spider would apply it."""

from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from aggregator.learning.rows import Rows, counterpart, lineage
from aggregator.learning.traits import POSITION_COST, Choice, by_position, choices, position, tag
from aggregator.seeker.element import Element
from aggregator.seeker.selectors import Selection

_SAMPLED_ROWS = 30
_NEAREST_ANCESTORS = 6
_MOST_TRIED = 250


def select(selector: str, scope: HtmlElement) -> list[HtmlElement]:
    found = Selection(selector).apply(Element(scope))
    return [match.node for match in found if isinstance(match, Element)]


def first_match(selector: str, scope: HtmlElement) -> HtmlElement | None:
    return next(iter(select(selector, scope)), None)


def row_selector(rows: Rows, nodes: Sequence[HtmlElement]) -> str:
    root, wanted = lineage(rows.example)[0], set(rows.all)
    candidates = list(_candidates(rows.example, root))
    # Alone, a bare tag may fit this page and catch a menu on the next.
    candidates = [Choice(cost + 2.5 if css.isalnum() else cost, css) for cost, css in candidates]
    marks = {one for node in nodes if node is not rows.example for one in choices(node)[:2]}
    candidates += [
        Choice(outer.cost + inner.cost + 2, f"{outer.css}:has({inner.css})")
        for outer in sorted(candidates)[:12]
        for inner in marks
    ]
    candidates = sorted(candidates)[:_MOST_TRIED]
    mistakes: dict[str, int] = {}
    for css in [*(choice.css for choice in candidates), *_paths(rows.example)]:
        found = set(select(css, root))
        if rows.example in found:
            mistakes[css] = 2 * len(wanted - found) + len(found - wanted)
            if not mistakes[css]:
                break
    return min(mistakes, key=mistakes.__getitem__)


def field_selector(node: HtmlElement, rows: Rows) -> str:
    row = rows.example
    if node is row:
        return "."
    if row not in lineage(node):
        return _following(node, row)
    expected = {other: counterpart(node, row, other) for other in rows.all[:_SAMPLED_ROWS]}
    exact = "./" + _steps(lineage(node)[len(lineage(row)) :])
    # To be the first of several matches is a matter of position too.
    ranked = sorted(
        Choice(cost + 2 if len(select(css, row)) > 1 else cost, css)
        for cost, css in sorted(_candidates(node, row))[:_MOST_TRIED]
    )
    candidates = [choice.css for choice in ranked]
    mistakes: dict[str, int] = {}
    for selector in [*candidates, exact]:
        if first_match(selector, row) is node:
            mistakes[selector] = sum(
                _is_mistake(first_match(selector, other), right, node)
                for other, right in expected.items()
            )
            if not mistakes[selector]:
                break
    return min(mistakes, key=mistakes.__getitem__, default=exact)


def _is_mistake(found: HtmlElement | None, right: HtmlElement | None, model: HtmlElement) -> bool:
    if right is None and found is not None:  # the row is built otherwise, or lacks the value
        return choices(found)[0].css != choices(model)[0].css
    return found is not right


def page_selector(node: HtmlElement) -> str:
    """For a value that a page has once."""
    root = lineage(node)[0]
    for choice in sorted(_candidates(node, root))[:_MOST_TRIED]:
        if choice.cost < POSITION_COST and select(choice.css, root) == [node]:
            return choice.css
    return field_selector(node, Rows(root, [root]))


def _candidates(node: HtmlElement, scope: HtmlElement) -> Iterator[Choice]:
    own = [*choices(node)[:6], by_position(node)]
    yield from own
    ancestors = lineage(node)[len(lineage(scope)) - 1 : -1][::-1][:_NEAREST_ANCESTORS]
    between = ""
    for distance, ancestor in enumerate(ancestors):
        outers = choices(ancestor)[:3] + ([] if ancestor is scope else [by_position(ancestor)])
        for outer in outers:
            for inner in own:
                cost = outer.cost + inner.cost + distance / 10
                yield Choice(cost + 0.1, f"{outer.css} {inner.css}")
                yield Choice(cost + distance, f"{outer.css} > {between}{inner.css}")
        between = f"{tag(ancestor)} > {between}"


def _paths(node: HtmlElement) -> Iterator[str]:
    """The last resort: the whole way down, pinned by position at one more level each time."""
    path = lineage(node)
    for pinned in range(1, len(path) + 1):
        fixed = [tag(path[0]), *(by_position(step).css for step in path[1:pinned])]
        yield " > ".join([*fixed, *map(tag, path[pinned:])])


def _steps(path: Sequence[HtmlElement]) -> str:
    return "/".join(f"{_node_test(step)}[{position(step)}]" for step in path)


def _node_test(node: HtmlElement) -> str:
    return tag(node).replace("*", "*[contains(name(), ':')]")


def _following(node: HtmlElement, row: HtmlElement) -> str:
    sibling, *below = lineage(node)[len(lineage(row)) - 1 :]
    # Counted among all siblings, so that a row without it does not take the next row's.
    distance = list(row.itersiblings("*")).index(sibling) + 1
    step = f"./following-sibling::*[{distance}]/self::{tag(sibling)}"
    return f"{step}/{_steps(below)}" if below else step
