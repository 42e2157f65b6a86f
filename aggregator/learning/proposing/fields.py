"""A list's columns as the named and typed fields of a plan."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lxml.html import HtmlElement

from aggregator import limits
from aggregator.learning.drafts import Draft, Field
from aggregator.learning.fields.naming import column_name, column_type, unused_name
from aggregator.learning.fields.prices import price_selector
from aggregator.learning.fields.skipping import with_skip
from aggregator.learning.markup.elements import text_of
from aggregator.learning.markup.rows import Rows
from aggregator.learning.markup.selectors import field_selector, select, selector_key
from aggregator.learning.markup.traits import choices
from aggregator.learning.proposing.candidates import RowNodes
from aggregator.learning.proposing.columns import Column, link_column, other_columns
from aggregator.seeker import model
from aggregator.seeker.element import Element
from aggregator.seeker.fields import read_field
from aggregator.seeker.old_prices import is_struck_out
from aggregator.seeker.source import Source

_LEAST_FILLED = 0.05
_RARE = 0.2
_SHAPES_TRIED = 3


def propose_fields(rows: Sequence[RowNodes], titles: Column, source: Source) -> dict[str, Field]:
    """The title and the link come first. What is rare, repeated or never varies is left out."""
    columns = [("title", titles), ("link", link_column(rows, titles))]
    columns += [("", column) for column in other_columns(rows, titles)]
    tops = [row[0] for row in rows]
    fields: dict[str, Field] = {}
    taken: list[list[Any]] = []
    for role, column in columns:
        if not column.cells or len(column.cells) < _LEAST_FILLED * len(rows):
            continue
        name = (
            role
            or column.label
            or column.term.rstrip(":： ")
            or column_name(column.first, column.texts)
        )
        if name == "text" and column.is_list:
            name = "tags"
        if name in fields and len(column.cells) < max(_RARE * len(rows), 2):
            continue
        is_price = name in ("price", "old_price") and not (column.is_list or column.label)
        if not (selector := _price_selector(column, tops) if is_price else _selector(column, tops)):
            continue
        field = _typed(_plain_field(selector, column, name), column, name, tops, source)
        values = _values(field, tops, source)
        if _says_something(name, column, values) and not any(
            _repeats(values, one) for one in taken
        ):
            ready = with_skip(_shortest(field), column.first, tops, may_trim=name == "title")
            fields[unused_name(name, fields)] = ready
            taken.append(values)
        if len(fields) == limits.PROPOSED_FIELDS:
            break
    return fields


def _selector(column: Column, rows: list[HtmlElement]) -> str | None:
    """One that finds the most cells, and nothing else in their place."""
    best, most = None, 0
    for selector in _selectors(column, rows):
        right = 0
        for number, row in enumerate(rows):
            cells, found = column.cells.get(number, []), select(selector, row)
            if column.label:  # the pattern picks among the matches
                found = [node for node in found if node in cells]
            found = found if column.is_list else found[:1]
            if found and found != cells and (cells or not _is_blank(found[0])):
                break
            right += bool(cells and found)
        else:
            if right == len(column.cells):
                return selector
            if right > most:
                best, most = selector, right
    return best


def _is_blank(node: HtmlElement) -> bool:
    return node.tag != "img" and not node.text_content().strip()


def _selectors(column: Column, rows: list[HtmlElement]) -> Iterator[str]:
    if column.term and '"' not in column.term:
        yield f'.//*[normalize-space()="{column.term}"]/following-sibling::*[1]'
    examples: dict[str, tuple[HtmlElement, HtmlElement]] = {}
    for number, (node, *_) in column.cells.items():
        shape = " ".join(choices(one)[0].css for one in (node.getparent(), node) if one is not None)
        examples.setdefault(shape, (node, rows[number]))
    shapes = list(examples.items())[:_SHAPES_TRIED]
    is_single = not (column.is_list or column.label)
    learned = []
    for _, (node, row) in shapes if is_single else ():
        learned.append(field_selector(node, Rows(row, rows)))
        yield learned[-1]
    for shape, (node, row) in shapes:
        yield from (
            choice.css
            for choice in choices(node)[:2]
            if is_single or column.label or "." in choice.css
        )
        yield shape
        if node.tag == "a":
            yield f"{shape}:not([class])"
        for outer in node.iterancestors():
            yield f"{choices(outer)[0].css} > {choices(node)[0].css}"
            yield f"{choices(outer)[0].css} {choices(node)[0].css}"
            if outer is row or outer.getparent() is row.getparent():
                break
        if not is_single:
            yield field_selector(node, Rows(row, rows))
    if learned[1:] and not any(one.startswith(".") for one in learned):
        yield ", ".join(dict.fromkeys(learned))
    yield ", ".join(shape for shape, _ in shapes)


def _price_selector(column: Column, rows: list[HtmlElement]) -> str | None:
    """Learnt from the shortest cell, which is the least likely to hold a former price too."""
    number = min(column.cells, key=lambda number: len(text_of(column.cells[number][0])))
    node, example = column.cells[number][0], Rows(rows[number], rows)
    usual = _selector(column, rows)
    if not usual and any(is_struck_out(one) for row in rows for one in row.iter("*")):
        usual = field_selector(node, example)  # it finds both prices, which are then told apart
    return usual and price_selector(node, example, usual)


def _plain_field(selector: str, column: Column, name: str) -> Draft:
    field: Draft = {selector_key(selector): selector}
    if name == "link" or column.first.tag == "img":
        field["type"] = "url"
    if name == "title" and "css" in field and "," not in selector and _is_cut_short(column):
        field["css"] += "::attr(title)"
    if column.is_list:
        field["list"] = True
    if column.label:
        field["regex"] = rf"^{re.escape(column.label)}\s*[:：]\s*([\s\S]+)"
    return field


def _is_cut_short(column: Column) -> bool:
    """Whether some titles end in dots, and each has its whole text as a tooltip."""
    tooltips = [nodes[0].get("title", "") for nodes in column.cells.values()]
    pairs = list(zip(column.texts, tooltips, strict=True))
    return any(text.endswith(("...", "…")) and text != whole for text, whole in pairs) and all(
        whole.startswith(text.rstrip(".… ")) for text, whole in pairs
    )


def _typed(
    field: Draft, column: Column, name: str, rows: list[HtmlElement], source: Source
) -> Draft:
    """With a type, if that gives a value wherever there is a text."""
    if field.keys() & {"type", "list"}:
        return field
    texts = _values(field, rows, source)
    is_time = column.first.tag == "time" or bool(column.first.xpath("time") and name == "date")
    kind = "date" if is_time else column_type(texts, name, source.language)
    if kind not in ("date", "number"):
        return field
    typed = {**field, "type": kind}
    values = _values(typed, rows, source)
    is_lossless = all(value is not None for value, text in zip(values, texts, strict=True) if text)
    return typed if is_lossless else field


def _values(field: Draft, rows: list[HtmlElement], source: Source) -> list[Any]:
    parsed = model.Field.model_validate(field)
    return [read_field(parsed, Element(row), source) for row in rows]


def _says_something(name: str, column: Column, values: list[Any]) -> bool:
    """Unlike "Read more" and "Posted by". A badge does, by being in some rows only."""
    given = [value for value in values if value not in (None, [])]
    if not given:
        return False
    if name in ("title", "date", "price") or any(value != given[0] for value in given):
        return True
    if any(node.tag == "a" for node in (column.first, *column.first.iterancestors())):
        is_one_page = len({nodes[0].get("href") for nodes in column.cells.values()}) == 1
        return (is_one_page and name in ("author", "category", "tags")) or _is_a_badge(
            column, values
        )
    return bool(column.label or column.term) or _is_a_badge(column, values)


def _is_a_badge(column: Column, values: list[Any]) -> bool:
    return column.first.tag != "a" and 2 * len(column.cells) <= len(values)


def _repeats(values: list[Any], others: list[Any]) -> bool:
    return all(one in (None, [], other) for one, other in zip(values, others, strict=True))


def _shortest(field: Draft) -> Field:
    return next(iter(field.values())) if len(field) == 1 else field
