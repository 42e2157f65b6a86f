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
    r"(?:^|[-_])(?:old|was|orig(?:in(?:al)?)?|compare|strike\w*|struck|through|crossed|previous"
    r"|before(?![-_]?(?:tax|vat))|market|msrp|rrp|del|list(?=[-_]?price))(?:$|[-_]|price)",
    re.IGNORECASE,
)
# Where a price is expected, three capitals may be a currency too.
_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥￥₠-₿元円]|[A-Z]{3}|kr\.?|zł|Kč|Rs\.?)"
_AMOUNT = r"\d+(?:\s?[.,]\s?\d+|\s\d{3})*"
_BARE_PRICE = re.compile(rf"(?:{_CURRENCY}\s*)?{_AMOUNT}(?:\s*{_CURRENCY})?起?")
WITH_CURRENCY = re.compile(rf"{_CURRENCY}\s*\d|\d\s*{_CURRENCY}")
LABELLED_PRICE = re.compile(rf"[^\d%]{{0,16}}{_AMOUNT}(?:\s*[-–~]\D{{0,4}}{_AMOUNT})?[^\d%]{{0,8}}")
_RANGE = re.compile(rf"{_BARE_PRICE.pattern}\s*[-–~]\s*{_BARE_PRICE.pattern}")
_CALLED_FORMER = re.compile(r"(?:was|rrp|msrp|(?:list|original|regular|old) price|原[价價])", re.I)
_CALLED_CURRENT = re.compile(
    r"(?:(?<![A-Za-z])(?i:now|(?:sale|current) price)|[现現][价價])"
    rf"[\s:：]*({_BARE_PRICE.pattern})"
)
_REDUCED = re.compile(r"sale|special|discounted|promo", re.IGNORECASE)
_OTHER_AMOUNT = re.compile(
    r"sav(?:e|ing)|unit|ship|post|deliver|fee|deposit|member|vip|month|coupon", re.IGNORECASE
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
    """Each match that is or holds a former price gives way to the price to pay."""
    if not (matches and all(isinstance(one, Element) for one in matches)):
        return matches
    struck = struck_prices(row)
    found = (_to_pay(one.node, struck) for one in matches)
    # A class such as `list-price` may be on the only price there is.
    return list(dict.fromkeys(filter(None, found))) or [
        one for one in matches if not any(map(_is_crossed_out, _around(one.node, struck)))
    ]


def is_struck_out(node: HtmlElement) -> bool:
    """Whether it is a former price."""
    is_marked = _is_crossed_out(node) or _is_named_former(node) or _is_undercut(node)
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
        if has_currency and holder is row:
            found = [price for price in found if WITH_CURRENCY.search(price.text)]
        if found:
            return max(found, key=lambda price: bool(_BARE_PRICE.fullmatch(price.text)))
        if holder is row:
            break
    return None


def _to_pay(node: HtmlElement, struck: list[HtmlElement]) -> Element | str | None:
    if outer := [one for one in struck if is_within(node, [one])]:
        return _lower_neighbour(outer[0], struck)
    inner = [one for one in struck if holds(node, [one])]
    if not inner:
        return _called_current(node) or Element(node)
    rest = _text(node).replace(_text(inner[0]), "", 1).strip()
    if _RANGE.fullmatch(rest) or (rest and not re.search(r"\d", rest)):
        return rest
    if now := price_beside(inner, node):
        return now.match
    return rest if _BARE_PRICE.fullmatch(rest) else _lower_neighbour(node, struck)


def _around(node: HtmlElement, struck: list[HtmlElement]) -> list[HtmlElement]:
    return [one for one in struck if is_within(node, [one]) or holds(node, [one])]


def _lower_neighbour(former: HtmlElement, struck: list[HtmlElement]) -> Element | None:
    """Further off, or with words or a name of its own, an amount may be the postage."""
    for node in former.xpath("following-sibling::*[1]") + former.xpath("preceding-sibling::*[1]"):
        text = _text(node)
        is_price = _BARE_PRICE.fullmatch(text) and _currency(text) == _currency(_text(former))
        if not is_price or node in struck or _OTHER_AMOUNT.search(node.get("class", "")):
            continue
        if not is_hidden(node) and (first_number(text) or 0) < (first_number(_text(former)) or 0):
            return Element(node)
    return None


def _called_current(node: HtmlElement) -> str | None:
    """The second price of "Was $9, now $5", which may be in the next element."""
    if not _CALLED_FORMER.match(_text(node)):
        return None
    holders = node.xpath(". | following-sibling::*[1]")
    found = next(filter(None, (_CALLED_CURRENT.search(_text(one)) for one in holders)), None)
    return found[1] if found else None


def _currency(text: str) -> list[str]:
    return re.findall(_CURRENCY, text)[:1]


def _text(node: HtmlElement) -> str:
    return visible_text(Element(node))


def _is_crossed_out(node: HtmlElement) -> bool:
    is_styled = node.tag in STRIKING_TAGS or "line-through" in node.get("style", "")
    return is_styled or node in _struck_by_rule(node.getroottree().getroot())


def _is_named_former(node: HtmlElement) -> bool:
    names = [*node.get("class", "").split(), *(k for k, v in node.items() if v == "true")]
    return any(map(FORMER_NAME.search, names))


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
