"""Selectors that tell the price to pay from a former one, where only some rows have both."""

import re
from collections.abc import Callable, Mapping

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import lineage, text_of
from aggregator.learning.markup.rows import Rows, counterpart
from aggregator.learning.markup.selectors import (
    OWN_TEXT,
    css_selectors,
    first_match,
    first_text,
    xpaths,
)
from aggregator.learning.markup.traits import classes, is_stable, tag
from aggregator.seeker.old_prices import (
    FORMER_NAME,
    LABELLED_PRICE,
    STRIKING_TAGS,
    WITH_CURRENCY,
    Price,
    holds,
    is_within,
    price_beside,
    prices_in,
    struck_prices,
)

CURRENCY = r"(?:[A-Z]{0,2}[$¥￥€£₹₩₽]|USD|EUR|GBP|CNY|RMB|JPY|CHF)"
PRICE = re.compile(rf"{CURRENCY}\s*\d|\d\s*(?:{CURRENCY}|[元円])")
"""Within any text."""

_SAMPLED_ROWS = 200


def price_selector(node: HtmlElement, rows: Rows, usual: str) -> str:
    """`usual`, unless the element is a price and that would mix up current and former ones."""
    row = rows.example
    if row not in lineage(node) or not re.search(r"\d", text_of(node)):
        return usual
    sample = dict.fromkeys([row, *rows.all[:_SAMPLED_ROWS]])
    struck = {other: struck_prices(other) for other in sample}
    if not any(struck.values()):
        return usual
    if is_within(node, struck[row]):
        wanted = {other: _former(node, row, other, struck[other]) for other in sample}
    elif _is_the_price(node, row, struck[row]):
        wanted = {other: _current(node, row, other, usual, struck[other]) for other in sample}
    else:
        return usual
    if all(_gives(usual, other, price) for other, price in wanted.items()):
        return usual
    marks = [one for found in struck.values() for one in found]
    reduced = [
        now.node for other, was in struck.items() if was and (now := price_beside(was, other))
    ]
    return (
        _union(wanted, lambda price, other: _css(price, other, marks), ", ")
        or _union(wanted, lambda price, other: _xpaths(price, other, marks, reduced), " | ")
        or usual
    )


def _own_mark(node: HtmlElement) -> str:
    """The XPath step for what says that it is struck out, if anything does."""
    if node.tag in STRIKING_TAGS:
        return tag(node)
    if "line-through" in node.get("style", ""):
        return "*[contains(@style, 'line-through')]"
    for name in node.get("class", "").split():
        if word := FORMER_NAME.search(name):
            test = f"has-class('{name}')" if is_stable(name) else f"contains(@class, '{word[0]}')"
            return f"*[{test}]"
    for name, value in node.items():
        if value == "true" and is_stable(name) and FORMER_NAME.search(name):
            return f"*[@{name}='true']"
    return ""


def _is_the_price(node: HtmlElement, row: HtmlElement, struck: list[HtmlElement]) -> bool:
    """As a rating, a saving or the cost of postage is not."""
    path = lineage(node)[len(lineage(row)) - 1 :]
    if struck:
        price = price_beside(struck, row)
        if price is None or (node is row and not price.is_bare):
            return False
        return price.node in path or (node in lineage(price.node) and holds(node, struck))
    if not LABELLED_PRICE.fullmatch(text_of(node)):
        return False
    first = next((one for one in prices_in(row, []) if WITH_CURRENCY.search(one.text)), None)
    is_named = any("price" in step.get("class", "").lower() for step in path[1:])
    return is_named or first is None or first.node in path or node in lineage(first.node)


def _current(
    node: HtmlElement, row: HtmlElement, other: HtmlElement, usual: str, struck: list[HtmlElement]
) -> Price | None:
    found = first_match(usual, other)
    if found is not None and not is_within(found, struck) and not holds(found, struck):
        is_piece = struck and not re.search(r"\d", text_of(found))
        if not is_piece:
            return Price(found, text_of(found))
    if struck:
        is_priced = found is not None or looks_priced(node)
        return price_beside(struck, other) if is_priced else None
    for holder in lineage(node)[len(lineage(row)) - 1 : -1][::-1]:
        if (theirs := counterpart(holder, row, other)) is not None:
            prices = prices_in(theirs, [])
            return next(
                (one for one in prices if holder is not row or looks_priced(one.node)), None
            )
    return None


def looks_priced(node: HtmlElement) -> bool:
    return bool(WITH_CURRENCY.search(text_of(node))) or "price" in node.get("class", "").lower()


def _former(
    node: HtmlElement, row: HtmlElement, other: HtmlElement, struck: list[HtmlElement]
) -> Price | None:
    found = counterpart(node, row, other)
    if found is None or not is_within(found, struck):
        found = next(iter(struck), None)
    return None if found is None else Price(found, text_of(found))


def _gives(selector: str, row: HtmlElement, price: Price | None) -> bool:
    return first_text(selector, row) == (price.text if price else "")


def _union(
    wanted: Mapping[HtmlElement, Price | None],
    candidates: Callable[[Price, HtmlElement], list[str]],
    separator: str,
) -> str | None:
    """A selector for each way that a row is built, of which none finds a wrong price in any row."""
    parts: list[str] = []
    for row, price in wanted.items():
        if price is None or any(_gives(part, row, price) for part in parts):
            continue
        safe = (
            one
            for one in candidates(price, row)
            if _gives(one, row, price)
            if all(
                _gives(one, other, its) or _gives(one, other, None) for other, its in wanted.items()
            )
        )
        if (part := next(safe, None)) is None:
            return None
        parts.append(part)
    return separator.join(parts)


def _css(price: Price, row: HtmlElement, struck: list[HtmlElement]) -> list[str]:
    if price.is_bare or price.node is row:
        return []
    names = dict.fromkeys(name for one in struck for name in _marking_classes(one))
    # By position, or by a row's number as in `post-7`, a selector would fit this page only.
    plain = [css for css in css_selectors(price.node, row) if not re.search(r":nth-|-\d", css)]
    return [css + end for css in plain for end in ["", *(f":not(.{name})" for name in names)]]


def _marking_classes(struck: HtmlElement) -> list[str]:
    """Those that may be what strikes it out."""
    if _own_mark(struck):
        return [name for name in classes(struck) if FORMER_NAME.search(name)]
    return list(classes(struck)[-1:])


def _xpaths(
    price: Price, row: HtmlElement, struck: list[HtmlElement], reduced: list[HtmlElement]
) -> list[str]:
    steps = dict.fromkeys(_own_mark(one) or _last_class_step(one) for one in struck)
    around, within, beside = (
        " or ".join(axis + step for step in steps) for axis in (".//", "ancestor-or-self::", "../")
    )
    undercut = " or ".join(dict.fromkeys(f"../{_last_class_step(one)}" for one in reduced))
    tests = [within, f"not({around})", f"not({within})", f"not({around} or {within})", beside]
    if undercut:
        tests += [undercut, f"not({undercut})"]
    guards = ["", *(f"[{test}]" for test in tests)]
    ends = [OWN_TEXT, f"{OWN_TEXT}[re:test(., '\\d')]"] if price.is_bare else guards
    return [xpath + end for xpath in xpaths(price.node, row) for end in ends]


def _last_class_step(node: HtmlElement) -> str:
    return next((f"*[has-class('{name}')]" for name in classes(node)[-1:]), tag(node))
