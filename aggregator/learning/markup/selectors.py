"""The most readable selector that finds what it should, tried as the spider would apply it."""

import json
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import lineage, link_folder
from aggregator.learning.markup.rows import Rows, all_of_its_kind, counterpart
from aggregator.learning.markup.traits import (
    POSITION_COST,
    Choice,
    by_position,
    choices,
    classes,
    position,
    tag,
)
from aggregator.seeker.element import Element
from aggregator.seeker.selectors import Selection
from aggregator.seeker.visible import visible_text

OWN_TEXT = "/text()[normalize-space()]"
_SAMPLED_ROWS = 30
_NEAREST_ANCESTORS = 6
_MOST_TRIED = 250
_MOST_KINDS = 3


def select(selector: str, scope: HtmlElement) -> list[HtmlElement]:
    found = Selection(selector).apply(Element(scope))
    return [match.node for match in found if isinstance(match, Element)]


def first_match(selector: str, scope: HtmlElement) -> HtmlElement | None:
    return next(iter(select(selector, scope)), None)


def first_text(selector: str, scope: HtmlElement) -> str:
    found = next(iter(Selection(selector).apply(Element(scope), inside_first=True)), "")
    return visible_text(found) if isinstance(found, Element) else str(found).strip()


def row_selector(rows: Rows, nodes: Sequence[HtmlElement]) -> str:
    root, wanted = lineage(rows.example)[0], set(rows.all)
    candidates = list(_candidates(rows.example, root))
    # Alone, a bare tag may fit this page and catch a menu on the next.
    candidates = [Choice(cost + 2.5 if css.isalnum() else cost, css) for cost, css in candidates]
    inside = [node for node in nodes if rows.example in node.iterancestors()]
    depth = len(lineage(rows.example))
    marks = {one for node in inside for one in choices(node)[:2]}
    marks |= {
        Choice(choices(step)[0].cost + 1, choices(step)[0].css)
        for node in inside
        for step in lineage(node)[depth:-1]
    }
    candidates += [
        Choice(outer.cost + inner.cost + 2, f"{outer.css}:has({inner.css})")
        for outer in sorted(candidates)[:12]
        for inner in marks
    ]
    if len(kinds := dict.fromkeys(choices(row)[0].css for row in rows.all)) <= _MOST_KINDS:
        candidates.append(Choice(POSITION_COST - 1, ", ".join(kinds)))
    if rows.example.tag == "a" and (folder := link_folder(rows.example)).isprintable():
        quoted = json.dumps(folder, ensure_ascii=False)
        candidates.append(Choice(POSITION_COST, f"p > a[href^={quoted}]"))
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


def list_selector(node: HtmlElement, rows: Rows) -> str:
    """For the element and all of its kind in a row."""
    row = rows.example
    if row not in node.iterancestors():
        return field_selector(node, rows)
    expected = all_of_its_kind(node, Rows(row, [row, *rows.all[:_SAMPLED_ROWS]]))
    path = lineage(node)[len(lineage(row)) :]
    loose = [
        "/".join(
            [".", *(_steps([step]) for step in path[:pinned]), *map(_node_test, path[pinned:])]
        )
        for pinned in range(len(path))
    ]
    return min(
        (one for one in [*css_selectors(node, row), *loose] if node in select(one, row)),
        key=lambda one: sum(select(one, other) != right for other, right in expected.items()),
    )


def css_selectors(node: HtmlElement, scope: HtmlElement) -> list[str]:
    """Those that may find the element, the most readable first."""
    return [choice.css for choice in sorted(_candidates(node, scope))[:_MOST_TRIED]]


def xpaths(node: HtmlElement, scope: HtmlElement) -> list[str]:
    """Those that find the element, for what CSS can't say. The most readable come first."""
    if node is scope:
        return ["."]
    path = lineage(node)[len(lineage(scope)) :]
    named = [".//" + "/".join(map(_class_step, path[-size:])) for size in range(1, len(path) + 1)]
    return [*named, "./" + _steps(path)]


def _class_step(node: HtmlElement) -> str:
    return _node_test(node) + "".join(f"[has-class('{name}')]" for name in classes(node)[:1])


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


def full_path(node: HtmlElement) -> str:
    """CSS that goes by position alone."""
    return " > ".join(by_position(step).css for step in lineage(node)[1:])


def selector_key(selector: str) -> str:
    """The key under which a field takes a selector that was learnt."""
    return "xpath" if selector.startswith((".", "/", "(")) else "css"


def _candidates(node: HtmlElement, scope: HtmlElement) -> Iterator[Choice]:
    own = [*choices(node)[:6], by_position(node)]
    # Some rows may have a badge before it, as "Solved" is before a thread's title.
    if node.tag == "a" and not node.get("class"):
        own.append(Choice(POSITION_COST - 2, "a:not([class])"))
    yield from own
    if node.tag == "a" and (inner_node := node.find("*")) is not None:
        yield Choice(POSITION_COST - 0.5, f"a:has({choices(inner_node)[0].css})")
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
