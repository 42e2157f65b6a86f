"""Telling a former price from the one to pay, for a field that skips old prices."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lxml.html import HtmlElement

from aggregator.seeker.element import Element
from aggregator.seeker.numbers import first_number
from aggregator.seeker.selectors import BadSelector, Selection
from aggregator.seeker.visible import is_hidden, visible_text

STRIKING_TAGS = ("del", "s", "strike")
FORMER_NAME = re.compile(
    r"(?:^|[-_])(?:old|was|orig(?:in(?:al)?)?|compare|strike\w*|struck|through|crossed|before"
    r"|previous|market|msrp|rrp|del|list(?=[-_]?price))(?:$|[-_]|price)",
    re.IGNORECASE,
)
# Where a price is expected, three capitals may be a currency too.
_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥￥₠-₿元円]|[A-Z]{3}|kr\.?|zł|Kč|Rs\.?)"
_AMOUNT = r"\d+(?:\s?[.,]\s?\d+|\s\d{3})*"
_BARE_PRICE = re.compile(rf"(?:{_CURRENCY}\s*)?{_AMOUNT}(?:\s*{_CURRENCY})?起?")
WITH_CURRENCY = re.compile(rf"{_CURRENCY}\s*\d|\d\s*{_CURRENCY}")
LABELLED_PRICE = re.compile(rf"[^\d%]{{0,16}}{_AMOUNT}(?:\s*[-–~]\D{{0,4}}{_AMOUNT})?[^\d%]{{0,8}}")
_CALLED_FORMER = re.compile(
    r"(?:(?<![A-Za-z])(?i:was|rrp|msrp|(?:list|original|regular|old) price)"
    r"|原[价價]|市[场場][价價])"
    rf"[\s:：]*(?:{_CURRENCY}\s*{_AMOUNT}|{_AMOUNT}(?:\s*{_CURRENCY})?)"
)
_REDUCED = re.compile(r"sale|special|discounted|promo", re.IGNORECASE)
_OTHER_AMOUNT = re.compile(
    r"sav(?:e|ing)|unit|ship|post|deliver|member|vip|tax|vat|month|coupon|min|max", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Price:
    node: HtmlElement
    text: str
    is_bare: bool = False
    """It is a text of the element's own, beside others."""

    @property
    def match(self) -> Element | str:
        return self.text if self.is_bare else Element(self.node)


def without_old_prices(matches: list[Any], row: HtmlElement) -> list[Any]:
    """The price to pay, where a selector that was written before a sale finds `matches`."""
    if not all(isinstance(one, Element) for one in matches):
        return matches
    struck = struck_prices(row)
    for node in (one.node for one in matches):
        if is_within(node, struck) or (matches[1:] and is_hidden(node)):
            continue
        if holds(node, struck):
            now = price_beside([one for one in struck if node in one.iterancestors()], node)
            if now:
                return [now.match]
        else:
            return [_in_words(node) or Element(node if struck else _lower_of_two(node))]
    now = price_beside(struck, row) if struck else None
    # What is sold out may have nothing beside its former price but the postage.
    return [now.match] if now and not _OTHER_AMOUNT.search(now.node.get("class", "")) else []


def is_struck_out(node: HtmlElement) -> bool:
    """Whether it is a former price."""
    by_rule = _struck_by_rule(node.getroottree().getroot())
    is_marked = node in by_rule or _has_own_mark(node) or _is_undercut(node)
    return bool(is_marked and LABELLED_PRICE.fullmatch(" ".join(_text(node).split())))


def struck_prices(row: HtmlElement) -> list[HtmlElement]:
    return list(filter(is_struck_out, row.iterdescendants("*")))


def is_within(node: HtmlElement, others: list[HtmlElement]) -> bool:
    return bool(others) and not {node, *node.iterancestors()}.isdisjoint(others)


def holds(node: HtmlElement, others: list[HtmlElement]) -> bool:
    return any(node in other.iterancestors() for other in others)


def prices_in(node: HtmlElement, struck: list[HtmlElement]) -> Iterator[Price]:
    """The texts within it that are a price and no more, and are neither hidden nor struck out."""
    if node in struck or is_hidden(node) or not re.search(r"\d", text := _text(node)):
        return
    if not holds(node, struck):
        is_named = WITH_CURRENCY.search(text) or "price" in node.get("class", "").lower()
        if _BARE_PRICE.fullmatch(text) or (
            is_named and not len(node) and _is_labelled_price(text, struck)
        ):
            yield Price(node, text)
            return
    else:
        own = next((one.strip() for one in node.xpath("text()") if re.search(r"\d", one)), "")
        if LABELLED_PRICE.fullmatch(own):
            yield Price(node, own, is_bare=True)
    for child in node.iterchildren("*"):
        yield from prices_in(child, struck)


def price_beside(struck: list[HtmlElement], row: HtmlElement) -> Price | None:
    """The price that stands nearest to the struck one. A plain one comes before "Save $5"."""
    has_currency = bool(WITH_CURRENCY.search(_text(struck[0])))
    for holder in struck[0].iterancestors():
        found = list(prices_in(holder, struck))
        if has_currency and holder is row and not _is_only_prices(row):
            found = [price for price in found if WITH_CURRENCY.search(price.text)]
        if found:
            return max(found, key=lambda price: bool(_BARE_PRICE.fullmatch(price.text)))
        if holder is row:
            break
    return None


def _is_only_prices(node: HtmlElement) -> bool:
    return not re.search(r"[^\W\d]", re.sub(_CURRENCY, "", _text(node)))


def _text(node: HtmlElement) -> str:
    return visible_text(Element(node))


def _has_own_mark(node: HtmlElement) -> bool:
    names = [*node.get("class", "").split(), *(k for k, v in node.items() if v == "true")]
    is_styled = node.tag in STRIKING_TAGS or "line-through" in node.get("style", "")
    return is_styled or any(map(FORMER_NAME.search, names))


def _is_undercut(node: HtmlElement) -> bool:
    """A regular price is a former one only where a sale price stands beside it."""
    if "regular" not in node.get("class", "").lower():
        return False
    return any(
        _REDUCED.search(other.get("class", "")) and _BARE_PRICE.fullmatch(_text(other))
        for other in node.xpath("../*")
        if not is_hidden(other) and _text(other) != _text(node)
    )


@lru_cache(maxsize=1)  # a page's rows are read together
def _struck_by_rule(root: HtmlElement) -> set[HtmlElement]:
    found: set[HtmlElement] = set()
    for sheet in root.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selectors, _, declarations = rule.rpartition("{")
            if "line-through" in declarations:
                selection = Selection(selectors.rpartition("{")[2].rpartition("*/")[2])
                with suppress(BadSelector):
                    matches = selection.apply(Element(root))
                    found.update(one.node for one in matches if isinstance(one, Element))
    return found


def _is_labelled_price(text: str, struck: list[HtmlElement]) -> bool:
    """Such as "Now $5", though not the former price again, spelt out for a screen reader."""
    return bool(LABELLED_PRICE.fullmatch(text)) and not any(_text(one) in text for one in struck)


def _in_words(node: HtmlElement) -> str | None:
    """What is left of "Was $9, now $5", which may be in two elements."""
    if not _CALLED_FORMER.search(_text(node)):
        return None
    for holder in (node, node.getparent()):
        rest = "" if holder is None else _CALLED_FORMER.sub("", _text(holder), count=1).strip()
        if LABELLED_PRICE.fullmatch(rest) and WITH_CURRENCY.search(rest):
            return next(filter(WITH_CURRENCY.search, _BARE_PRICE.findall(rest)), None)
    return None


def _lower_of_two(node: HtmlElement) -> HtmlElement:
    """Of two prices with no word between them, a linked style sheet strikes out the higher."""
    pairs = [(node, node.getnext()), (node.getprevious(), node)]
    if len(node) == 2 and not (node.text or "").strip():
        pairs.insert(0, (node[0], node[1]))
    for first, second in pairs:
        if first is not None and second is not None and not (first.tail or "").strip():
            amounts = _plain_amount(first), _plain_amount(second)
            if all(amounts) and _currency(first) == _currency(second):
                return first if amounts[0] <= amounts[1] else second
    return node


def _plain_amount(node: HtmlElement) -> float:
    """0 unless it shows a price and no more, and is not named as postage or the like."""
    if not isinstance(node.tag, str) or is_hidden(node):
        return 0
    text = _text(node)
    is_plain = _BARE_PRICE.fullmatch(text) and WITH_CURRENCY.search(text)
    if not is_plain or _OTHER_AMOUNT.search(node.get("class", "")):
        return 0
    return first_number(text) or 0


def _currency(node: HtmlElement) -> str:
    return re.sub(r"[\d\s.,]", "", _text(node))
