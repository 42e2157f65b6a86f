"""Telling the price to pay from the one that is struck out, where only some rows have both."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import lineage, text_of
from aggregator.learning.markup.rows import Rows, counterpart
from aggregator.learning.markup.selectors import (
    OWN_TEXT,
    css_selectors,
    first_match,
    first_text,
    select,
    xpaths,
)
from aggregator.learning.markup.traits import classes, is_stable, tag
from aggregator.seeker.selectors import BadSelector
from aggregator.seeker.visible import is_hidden

STRIKING_TAGS = ("del", "s", "strike")
CURRENCY = r"(?:[A-Z]{0,2}[$¥￥€£₹₩₽]|USD|EUR|GBP|CNY|RMB|JPY|CHF)"
PRICE = re.compile(rf"{CURRENCY}\s*\d|\d\s*(?:{CURRENCY}|[元円])")
"""Within any text."""

_SAMPLED_ROWS = 200
_FORMER = re.compile(
    r"(?:^|[-_])(?:old|was|orig(?:in(?:al)?)?|compare|strike\w*|struck|through|crossed|before"
    r"|previous|market|msrp|rrp|del|list(?=[-_]?price))(?:$|[-_]|price)",
    re.IGNORECASE,
)
_REDUCED = re.compile(r"sale|special|discounted|promo", re.IGNORECASE)
# Where a price is expected, three capitals may be a currency too.
_ANY_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥￥₠-₿元円]|[A-Z]{3}|kr\.?|zł|Kč|Rs\.?)"
_AMOUNT = r"\d+(?:\s?[.,]\s?\d+|\s\d{3})*"
_BARE_PRICE = re.compile(rf"(?:{_ANY_CURRENCY}\s*)?{_AMOUNT}(?:\s*{_ANY_CURRENCY})?起?")
_WITH_CURRENCY = re.compile(rf"{_ANY_CURRENCY}\s*\d|\d\s*{_ANY_CURRENCY}")
_LABELLED = re.compile(rf"[^\d%]{{0,16}}{_AMOUNT}(?:\s*[-–~]\D{{0,4}}{_AMOUNT})?[^\d%]{{0,8}}")
_UNSTRUCK = (
    "not((ancestor-or-self::* | .//*)[self::del or self::s or self::strike"
    " or re:test(concat(@class, ' ', @style),"
    " 'line-through|(?<![a-z])(old|was|compare)[-_]?price|price[-_]+(old|was|compare)', 'i')])"
)
_READS_AS_A_PRICE = r"re:test(., '^\s*\D{0,16}\d[^%]*$')"


@dataclass(frozen=True, slots=True)
class _Price:
    node: HtmlElement
    text: str
    is_bare: bool = False
    """It is a text of the element's own, beside others."""


def price_selector(node: HtmlElement, rows: Rows, usual: str) -> str:
    """`usual`, unless the element is a price and that would mix up current and former ones."""
    row = rows.example
    if row not in lineage(node) or not re.search(r"\d", text_of(node)):
        return usual
    sample = dict.fromkeys([row, *rows.all[:_SAMPLED_ROWS]])
    struck = {other: _struck_prices(other) for other in sample}
    if not any(struck.values()):
        return _ready_for_a_sale(node, rows, usual)
    if _is_within(node, struck[row]):
        wanted = {other: _former(node, row, other, struck[other]) for other in sample}
    elif _is_the_price(node, row, struck[row]):
        wanted = {other: _current(node, row, other, usual, struck[other]) for other in sample}
    else:
        return usual
    if all(_gives(usual, other, price) for other, price in wanted.items()):
        return usual
    marks = [one for found in struck.values() for one in found]
    reduced = [now.node for other, was in struck.items() if was and (now := _beside(was, other))]
    return (
        _union(wanted, lambda price, other: _css(price, other, marks), ", ")
        or _union(wanted, lambda price, other: _xpaths(price, other, marks, reduced), " | ")
        or usual
    )


def is_struck_out(node: HtmlElement) -> bool:
    """Whether it is a former price."""
    by_rule = _struck_by_rule(node.getroottree().getroot())
    is_marked = node in by_rule or _own_mark(node) or _is_undercut(node)
    return bool(is_marked and _LABELLED.fullmatch(" ".join(text_of(node).split())))


def _ready_for_a_sale(node: HtmlElement, rows: Rows, usual: str) -> str:
    """Nothing is on sale here, but on another page or day the price may be beside a former one."""
    is_price = _looks_priced(node) and _LABELLED.fullmatch(text_of(node))
    if not is_price or node is rows.example or node.tag in ("td", "th"):
        return usual
    names = sorted(classes(node), key=lambda name: not usual.endswith(f".{name}"))
    steps = [f"{tag(node)}[has-class('{name}')]" for name in names] or [tag(node)]
    paths = [f".//{step}" for step in steps] + xpaths(node, rows.example)[1:-1]
    for path in paths:
        itself = f"self::{path.rpartition('/')[2]}"
        xpath = f"{path}/descendant-or-self::node()[{itself} or {_READS_AS_A_PRICE}][{_UNSTRUCK}]"
        if all(first_text(xpath, row) == first_text(usual, row) for row in rows.all):
            return xpath
    return usual


def _is_within(node: HtmlElement, others: list[HtmlElement]) -> bool:
    return not set(lineage(node)).isdisjoint(others)


def _holds(node: HtmlElement, others: list[HtmlElement]) -> bool:
    return any(node in other.iterancestors() for other in others)


def _struck_prices(row: HtmlElement) -> list[HtmlElement]:
    return list(filter(is_struck_out, row.iterdescendants("*")))


def _own_mark(node: HtmlElement) -> str:
    """The XPath step for what says that it is struck out, if anything does."""
    if node.tag in STRIKING_TAGS:
        return tag(node)
    if "line-through" in node.get("style", ""):
        return "*[contains(@style, 'line-through')]"
    for name in node.get("class", "").split():
        if word := _FORMER.search(name):
            test = f"has-class('{name}')" if is_stable(name) else f"contains(@class, '{word[0]}')"
            return f"*[{test}]"
    for name, value in node.items():
        if value == "true" and is_stable(name) and _FORMER.search(name):
            return f"*[@{name}='true']"
    return ""


def _is_undercut(node: HtmlElement) -> bool:
    """A regular price is a former one only where a sale price stands beside it."""
    if "regular" not in node.get("class", "").lower():
        return False
    return any(
        _REDUCED.search(other.get("class", "")) and _BARE_PRICE.fullmatch(text_of(other))
        for other in node.xpath("../*")
        if not is_hidden(other) and text_of(other) != text_of(node)
    )


@lru_cache(maxsize=1)  # a page's rows are read together
def _struck_by_rule(root: HtmlElement) -> set[HtmlElement]:
    found: set[HtmlElement] = set()
    for sheet in root.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selector, _, declarations = rule.rpartition("{")
            if "line-through" in declarations:
                with suppress(BadSelector):
                    found.update(select(selector.rpartition("{")[2].rpartition("*/")[2], root))
    return found


def _prices(node: HtmlElement, struck: list[HtmlElement]) -> Iterator[_Price]:
    """The texts within it that are a price and no more, and are neither hidden nor struck out."""
    if node in struck or is_hidden(node) or not re.search(r"\d", text := text_of(node)):
        return
    if not _holds(node, struck):
        is_named = _WITH_CURRENCY.search(text) or "price" in node.get("class", "").lower()
        if _BARE_PRICE.fullmatch(text) or (
            is_named and not len(node) and _is_labelled_price(text, struck)
        ):
            yield _Price(node, text)
            return
    elif _LABELLED.fullmatch(own := first_text(f".{OWN_TEXT}[re:test(., '\\d')]", node)):
        yield _Price(node, own, is_bare=True)
    for child in node.iterchildren("*"):
        yield from _prices(child, struck)


def _is_labelled_price(text: str, struck: list[HtmlElement]) -> bool:
    """Such as "Now $5", though not the former price again, spelt out for a screen reader."""
    return bool(_LABELLED.fullmatch(text)) and not any(text_of(one) in text for one in struck)


def _beside(struck: list[HtmlElement], row: HtmlElement) -> _Price | None:
    """The price that stands nearest to the struck one. A plain one comes before "Save $5"."""
    has_currency = bool(_WITH_CURRENCY.search(text_of(struck[0])))
    for holder in lineage(struck[0])[len(lineage(row)) - 1 : -1][::-1]:
        found = list(_prices(holder, struck))
        if has_currency and holder is row:
            found = [price for price in found if _WITH_CURRENCY.search(price.text)]
        if found:
            return max(found, key=lambda price: bool(_BARE_PRICE.fullmatch(price.text)))
    return None


def _is_the_price(node: HtmlElement, row: HtmlElement, struck: list[HtmlElement]) -> bool:
    """As a rating, a saving or the cost of postage is not."""
    path = lineage(node)[len(lineage(row)) - 1 :]
    if struck:
        price = _beside(struck, row)
        if price is None or (node is row and not price.is_bare):
            return False
        return price.node in path or (node in lineage(price.node) and _holds(node, struck))
    if not _LABELLED.fullmatch(text_of(node)):
        return False
    first = next((one for one in _prices(row, []) if _WITH_CURRENCY.search(one.text)), None)
    is_named = any("price" in step.get("class", "").lower() for step in path[1:])
    return is_named or first is None or first.node in path or node in lineage(first.node)


def _current(
    node: HtmlElement, row: HtmlElement, other: HtmlElement, usual: str, struck: list[HtmlElement]
) -> _Price | None:
    found = first_match(usual, other)
    if found is not None and not _is_within(found, struck) and not _holds(found, struck):
        is_piece = struck and not re.search(r"\d", text_of(found))
        if not is_piece:
            return _Price(found, text_of(found))
    if struck:
        is_priced = found is not None or _looks_priced(node)
        return _beside(struck, other) if is_priced else None
    for holder in lineage(node)[len(lineage(row)) - 1 : -1][::-1]:
        if (theirs := counterpart(holder, row, other)) is not None:
            prices = _prices(theirs, [])
            return next(
                (one for one in prices if holder is not row or _looks_priced(one.node)), None
            )
    return None


def _looks_priced(node: HtmlElement) -> bool:
    return bool(_WITH_CURRENCY.search(text_of(node))) or "price" in node.get("class", "").lower()


def _former(
    node: HtmlElement, row: HtmlElement, other: HtmlElement, struck: list[HtmlElement]
) -> _Price | None:
    found = counterpart(node, row, other)
    if found is None or not _is_within(found, struck):
        found = next(iter(struck), None)
    return None if found is None else _Price(found, text_of(found))


def _gives(selector: str, row: HtmlElement, price: _Price | None) -> bool:
    return first_text(selector, row) == (price.text if price else "")


def _union(
    wanted: Mapping[HtmlElement, _Price | None],
    candidates: Callable[[_Price, HtmlElement], list[str]],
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


def _css(price: _Price, row: HtmlElement, struck: list[HtmlElement]) -> list[str]:
    if price.is_bare or price.node is row:
        return []
    names = dict.fromkeys(name for one in struck for name in _marking_classes(one))
    # By position, or by a row's number as in `post-7`, a selector would fit this page only.
    plain = [css for css in css_selectors(price.node, row) if not re.search(r":nth-|-\d", css)]
    return [css + end for css in plain for end in ["", *(f":not(.{name})" for name in names)]]


def _marking_classes(struck: HtmlElement) -> list[str]:
    """Those that may be what strikes it out."""
    if _own_mark(struck):
        return [name for name in classes(struck) if _FORMER.search(name)]
    return list(classes(struck)[-1:])


def _xpaths(
    price: _Price, row: HtmlElement, struck: list[HtmlElement], reduced: list[HtmlElement]
) -> list[str]:
    steps = dict.fromkeys(_own_mark(one) or _last_class_step(one) for one in struck)
    holds, within, beside = (
        " or ".join(axis + step for step in steps) for axis in (".//", "ancestor-or-self::", "../")
    )
    undercut = " or ".join(dict.fromkeys(f"../{_last_class_step(one)}" for one in reduced))
    tests = [within, f"not({holds})", f"not({within})", f"not({holds} or {within})", beside]
    if undercut:
        tests += [undercut, f"not({undercut})"]
    guards = ["", *(f"[{test}]" for test in tests)]
    ends = [OWN_TEXT, f"{OWN_TEXT}[re:test(., '\\d')]"] if price.is_bare else guards
    return [xpath + end for xpath in xpaths(price.node, row) for end in ends]


def _last_class_step(node: HtmlElement) -> str:
    return next((f"*[has-class('{name}')]" for name in classes(node)[-1:]), tag(node))
