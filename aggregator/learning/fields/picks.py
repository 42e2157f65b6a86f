"""A value that the user has pointed at, and the field that reads its like in every row."""

from collections.abc import Sequence
from dataclasses import dataclass

from lxml.html import HtmlElement

from aggregator.learning.drafts import Draft, Field
from aggregator.learning.fields.prices import price_selector
from aggregator.learning.fields.skipping import with_skip
from aggregator.learning.fields.trimming import mentions, squashed, trimming_pattern
from aggregator.learning.markup.elements import lineage
from aggregator.learning.markup.rows import Rows, home_of
from aggregator.learning.markup.selectors import (
    OWN_TEXT,
    field_selector,
    first_text,
    list_selector,
    selector_key,
    xpaths,
)
from aggregator.seeker.addresses import address_of
from aggregator.seeker.element import Element

ADDRESS_ATTRIBUTES = ("href", "src", "data-src", "data-original", "data-bg", "data-background")


@dataclass(frozen=True, slots=True)
class Pick:
    node: HtmlElement
    attribute: str = ""
    """Empty for the element's text."""
    part: str = ""
    """The value, where it is only a part of the text."""
    every: bool = False
    """All of its kind in the row, as a list."""
    mention: int = 0
    """Which is meant, where the text has the part more than once."""


def field_within(pick: Pick, rows: Sequence[HtmlElement]) -> Field | None:
    """The field for a pick in a track that has these rows, or None if it is in none of them."""
    row = home_of(pick.node, rows)
    return None if row is None else field_for(pick, Rows(row, list(rows)))


def field_for(pick: Pick, rows: Rows) -> Field:
    """The pick is in the example row."""
    selector = _selector(pick, rows)
    if pick.attribute and not _is_own_address(pick):
        selector = with_attribute(selector, pick.attribute)
    pattern = None
    if pick.part and squashed(text := first_text(selector, rows.example)) != squashed(pick.part):
        texts = [found for row in rows.all if (found := first_text(selector, row))]
        pattern = trimming_pattern(pick.part, text, texts, pick.mention)
    return with_skip(as_field(pick, selector, pattern), pick.node, rows.all)


def as_field(pick: Pick, selector: str, pattern: str | None) -> Field:
    options: Draft = {"type": "url"} if pick.attribute in ADDRESS_ATTRIBUTES else {}
    if pick.every:
        options["list"] = True
    if pattern:
        options["regex"] = pattern
    return {selector_key(selector): selector, **options} if options else selector


def with_attribute(selector: str, name: str) -> str:
    return selector + (f"/@{name}" if selector_key(selector) == "xpath" else f"::attr({name})")


def _selector(pick: Pick, rows: Rows) -> str:
    if pick.every:
        return list_selector(pick.node, rows)
    selector = field_selector(pick.node, rows)
    if pick.attribute:
        return selector
    selector = price_selector(pick.node, rows, selector)
    if pick.part and not mentions(pick.part, first_text(selector, rows.example)):
        return _own_text(pick, rows.example) or selector
    return selector


def _own_text(pick: Pick, row: HtmlElement) -> str | None:
    """For a number that runs on from another element's, such as a sort key."""
    if row not in lineage(pick.node):
        return None
    selectors = (xpath + OWN_TEXT for xpath in xpaths(pick.node, row))
    return next((one for one in selectors if mentions(pick.part, first_text(one, row))), None)


def _is_own_address(pick: Pick) -> bool:
    """Then `url` finds it unaided, whether a row's image loads lazily or not."""
    if pick.attribute in ("href", "src"):
        return True
    given = pick.node.get(pick.attribute)
    return pick.attribute in ADDRESS_ATTRIBUTES and address_of(Element(pick.node)) == given
