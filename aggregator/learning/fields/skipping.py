"""Making a field ready for what its page does not have yet: a sale, or a badge."""

import re
from collections.abc import Sequence
from typing import Any

from lxml.html import HtmlElement

from aggregator.learning.drafts import SELECTOR_KEYS, Field, in_full
from aggregator.learning.fields.naming import column_type
from aggregator.learning.fields.prices import looks_priced
from aggregator.learning.markup.elements import HEADINGS, lineage, text_of
from aggregator.learning.markup.selectors import selector_key
from aggregator.learning.pages import UNKNOWN_ADDRESS
from aggregator.seeker import model
from aggregator.seeker.badges import is_badge
from aggregator.seeker.element import Element
from aggregator.seeker.fields import read_field
from aggregator.seeker.old_prices import LABELLED_PRICE, struck_prices
from aggregator.seeker.source import Source

_SAMPLED_ROWS = 200
_CELLS = ("td", "th")
_BY_POSITION = re.compile(r":nth-of-type\(\d+\)$|\[\d+\]$")


def with_skip(
    field: Field, node: HtmlElement, rows: Sequence[HtmlElement], *, may_trim: bool = False
) -> Field:
    """`node` is one that it reads. No value of these rows changes, unless `may_trim` lets a badge
    be taken out of one.
    """
    plain = in_full(field)
    selector = next((plain[key] for key in SELECTOR_KEYS if key in plain), "")
    rows = rows[:_SAMPLED_ROWS]
    if plain.get("list") or node.tag in _CELLS or node.tag == "img":
        return field
    before = _values(field, rows)
    if plain.get("type") != "url" and _is_price(node):
        skip = "old_prices" if selector != "." and not any(map(struck_prices, rows)) else ""
    else:
        skip = "badges" if _is_varied(before) and _meets_badges(node, selector, rows) else ""
    if not skip:
        return field
    ready = ({selector_key(field): field} if isinstance(field, str) else field) | {"skip": skip}

    def is_kept(old: Any, new: Any) -> bool:
        return old == new or bool(may_trim and skip == "badges" and new and str(new) in str(old))

    return ready if all(map(is_kept, before, _values(ready, rows))) else field


def _values(field: Field, rows: Sequence[HtmlElement]) -> list[Any]:
    parsed, source = model.Field.model_validate(in_full(field)), Source("", UNKNOWN_ADDRESS)
    return [read_field(parsed, Element(row), source) for row in rows]


def _is_price(node: HtmlElement) -> bool:
    is_title = any(one.tag in HEADINGS for one in lineage(node)[-2:]) and node.tag == "a"
    return looks_priced(node) and bool(LABELLED_PRICE.fullmatch(text_of(node))) and not is_title


def _is_varied(values: list[Any]) -> bool:
    """As titles are. A column of states or categories may be the badges themselves."""
    given = [value for value in values if value is not None]
    return len(given) > 1 and 5 * len(set(given)) >= 4 * len(values)


def _meets_badges(node: HtmlElement, selector: str, rows: Sequence[HtmlElement]) -> bool:
    """Whether a badge would join its text, or take its place."""
    row = next((one for one in rows if one in lineage(node)), None)
    if row is None or row.tag in _CELLS or (node is not row and is_badge(node, row)):
        return False
    if _BY_POSITION.search(selector):  # what leads the rows must not itself be taken for one
        return _is_varied([next(filter(str.strip, one.itertext()), None) for one in rows])
    within = lineage(node)[len(lineage(row)) - 1 :]
    is_title = node.tag == "a" or any(one.tag in HEADINGS for one in within)
    is_first = text_of(row).startswith(text_of(node))
    return is_title or (is_first and column_type([text_of(node)]) == "text")
