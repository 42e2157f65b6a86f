"""Checking a plan's columns against the texts that they were made from."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from aggregator.errors import Message
from aggregator.learning.checks.findings import Finding, Row, excerpt, is_blank
from aggregator.learning.fields.naming import is_date
from aggregator.learning.fields.prices import PRICE
from aggregator.learning.fields.trimming import squashed
from aggregator.seeker.element import Element
from aggregator.seeker.fields import find
from aggregator.seeker.harvest import Step
from aggregator.seeker.model import Field
from aggregator.seeker.old_prices import STRIKING_TAGS
from aggregator.seeker.visible import visible_text

_NUMBER = re.compile(r"\d+(?:\.\d+|,\d{3}(?!\d))*")
_FIGURE = re.compile(r"\d+(?:[.,]\d+|\s\d{3}\b)*")  # however a country writes it
_COUNTS_CELLS = re.compile(r"\btd(?::nth-|\[\d)")
_COUNTS_PLACES = re.compile(r":nth-of-type\(\d+\)$")
_LEADING_ZERO = re.compile(r"0\d+")
_LEAST_FOR_A_PATTERN = 3


def column_findings(step: Step, texts: Sequence[Row]) -> Iterator[Finding]:
    """`texts` are the step's rows as they are without any type or pattern.

    A field that had a pattern lists all its matches there.
    """
    track, rows = step.track, [row.fields or {} for row in step.rows]
    followed = track.follow.fields if track.follow else {}
    names = dict.fromkeys(name for row in rows for name in row if name not in followed)
    columns = {name: [row.get(name) for row in rows] for name in names}
    for name, values in columns.items():
        field = track.fields.get(name, Field())
        given = _texts_read(field, [row.get(name) for row in texts])
        pairs = list(zip(given, values, strict=True))
        finding = (
            _shifted(name, field, step)
            or _slipped(name, field, step)
            or _changed(name, field, pairs)
            or _lost(name, pairs)
            or _empty(name, values, is_cell=bool(track.table))
            or _same_address(name, field, values)
            or _struck_out(name, field, step)
            or _raised_cents(name, field, step)
        )
        if finding:
            yield finding
    for one, other in combinations(columns, 2):
        filled = [value for value in columns[one] if not is_blank(value)]
        if len(filled) > 1 and columns[one] == columns[other]:
            field = track.fields.get(one, Field())
            is_copy = bool(field.selection) and field == track.fields.get(other)
            message = Message("“{field}” equals “{other}” in every row.", field=other, other=one)
            yield Finding("equal_columns", message, other, is_wrong=is_copy)


def _texts_read(field: Field, texts: list[Any]) -> list[Any]:
    """The text that each value was made from. A pattern may be there to choose among several."""
    if not (pattern := field.regex):
        return texts
    matches = [[str(text) for text in row or () if not is_blank(text)] for row in texts]
    chosen = [next((text for text in row if re.search(pattern, text)), None) for row in matches]
    if any(text and text != row[0] for text, row in zip(chosen, matches, strict=True)):
        return chosen
    return [next(iter(row), None) for row in matches]


def _empty(name: str, values: list[Any], *, is_cell: bool) -> Finding | None:
    count, total = sum(map(is_blank, values)), len(values)
    if 2 * count <= total:
        return None
    message = Message(
        "“{field}” is empty in {count} of {total} rows.", field=name, count=count, total=total
    )
    return Finding("mostly_empty", message, name, is_wrong=count == total and not is_cell)


def _lost(name: str, pairs: list[tuple[Any, Any]]) -> Finding | None:
    lost = [str(text) for text, value in pairs if is_blank(value) and not is_blank(text)]
    lost = [text for text in lost if re.search(r"\w", text)]  # a dash stands for no value
    if not lost:
        return None
    kept = [str(value) for _, value in pairs if not is_blank(value)]
    # "Sold out" is no price, but "10-20" is one that was dropped.
    figures = list(filter(_NUMBER.search, lost)) if all(map(_NUMBER.search, kept)) else []
    message = Message(
        "The type or pattern of “{field}” drops {count} of its values, such as “{text}”.",
        field=name,
        count=len(figures or lost),
        text=excerpt((figures or lost)[0]),
    )
    return Finding("values_lost", message, name, is_wrong=bool(figures) or not kept)


def _changed(name: str, field: Field, pairs: list[tuple[Any, Any]]) -> Finding | None:
    doubt = None
    for text, value in pairs:
        if not isinstance(text, str) or is_blank(value):
            continue
        is_number = field.type == "number" and not field.regex
        is_wrong = _splits_a_number(field.regex, text) or (
            is_number and bool(_LEADING_ZERO.fullmatch(text))
        )
        if is_wrong or (is_number and len(_FIGURE.findall(text)) > 1):
            message = Message(
                "The type or pattern of “{field}” turns “{text}” into “{value}”.",
                field=name,
                text=excerpt(text),
                value=excerpt(value),
            )
            finding = Finding("values_changed", message, name, is_wrong)
            if is_wrong:
                return finding
            doubt = doubt or finding
    return doubt


def _splits_a_number(pattern: str | None, text: str) -> bool:
    if not (found := pattern and re.search(pattern, text)):
        return False
    cuts = found.span(1 if found.re.groups else 0)
    # The parts of 2024.05.01 are numbers of their own.
    numbers = (number for number in _NUMBER.finditer(text) if number[0].count(".") < 2)
    return any(number.start() < cut < number.end() for number in numbers for cut in cuts)


def _same_address(name: str, field: Field, values: list[Any]) -> Finding | None:
    """As a lazy image's placeholder is."""
    if field.type not in ("url", "file") or len(values) < _LEAST_FOR_A_PATTERN:
        return None
    if any(value != values[0] for value in values):
        return None
    message = Message("“{field}” is “{value}” in every row.", field=name, value=excerpt(values[0]))
    return Finding("same_value", message, name)


def _struck_out(name: str, field: Field, step: Step) -> Finding | None:
    """A column of nothing but old prices is meant, and one with some among the new is not."""
    if step.track.table or field.list:
        return None
    matches = (next(iter(find(field, row)), None) for row in step.found)
    struck = [
        _is_struck_out(match, (row.fields or {})[name])
        for match, row in zip(matches, step.rows, strict=True)
        if isinstance(match, Element)
    ]
    if all(struck) or not (count := sum(struck)):
        return None
    message = Message(
        "“{field}” takes struck-out text in {count} of {total} rows.",
        field=name,
        count=count,
        total=len(step.found),
    )
    return Finding("struck_out", message, name)


def _is_struck_out(match: Element, value: Any) -> bool:
    """As a whole, or in a part that the value has."""
    node = match.node
    parts = (squashed(Element(part).text) for part in node.iter(*STRIKING_TAGS))
    has_part = isinstance(value, str) and any(part and part in squashed(value) for part in parts)
    return has_part or any(one.tag in STRIKING_TAGS for one in (node, *node.iterancestors()))


def _raised_cents(name: str, field: Field, step: Step) -> Finding | None:
    """As text, 7 with a raised 25 is 725."""
    if step.track.table or field.regex:
        return None
    for match in (match for row in step.found for match in find(field, row)):
        if isinstance(match, Element) and match.is_html:
            cents = match.node.xpath("normalize-space(.//sup)")
            text = visible_text(match)
            if (
                re.fullmatch(r"\d\d", cents)
                and PRICE.search(text)
                and re.search(rf"\d{cents}\b", text)
            ):
                message = Message(
                    "“{field}” joins the cents to the amount, as in “{text}”.",
                    field=name,
                    text=excerpt(text),
                )
                return Finding("cents_joined", message, name, is_wrong=True)
    return None


def _shifted(name: str, field: Field, step: Step) -> Finding | None:
    """Below a cell that spans several lines, a column can't be found by counting cells."""
    if step.track.table or not (field.selection and _COUNTS_CELLS.search(field.selection.text)):
        return None
    lines = [one.node for one in step.found if isinstance(one, Element) and one.tag == "tr"]
    if not any(line.xpath("*[@rowspan > 1]") for line in lines):
        return None
    message = Message("“{field}” counts cells, but merged cells shift the columns.", field=name)
    return Finding("columns_shift", message, name, is_wrong=True)


def _slipped(name: str, field: Field, step: Step) -> Finding | None:
    """Where a row lacks a part, a field that goes by position gets the next, such as a date."""
    if step.track.table or not (field.selection and _COUNTS_PLACES.search(field.selection.text)):
        return None
    matches = (next(iter(find(field, row)), None) for row in step.found)
    cells = [
        (len(one.node.xpath("../*")), visible_text(one))
        for one in matches
        if isinstance(one, Element)
    ]
    most = max((count for count, _ in cells), default=0)
    usual = {_kind_of_value(text) for count, text in cells if count == most}
    for _, text in cells:
        if text and _kind_of_value(text) not in usual:
            message = Message(
                "“{field}” goes by position, and gives “{text}” in a row with fewer parts.",
                field=name,
                text=excerpt(text),
            )
            return Finding("values_slip", message, name)
    return None


def _kind_of_value(text: str) -> str:
    return "date" if is_date(text) else "price" if PRICE.search(text) else "text"
