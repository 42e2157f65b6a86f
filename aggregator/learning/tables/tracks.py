"""Tracks with `table`: from picked cells, or for all of a table's columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from lxml.html import HtmlElement

from aggregator.learning.drafts import SELECTOR_KEYS, Draft
from aggregator.learning.fields.naming import column_name, column_type, unused_name
from aggregator.learning.fields.picks import Pick, field_within
from aggregator.learning.markup.elements import lineage, text_of
from aggregator.learning.markup.selectors import first_match, select, selector_key
from aggregator.learning.tables.detection import DataTable, data_tables, read_tables
from aggregator.seeker.addresses import address_of
from aggregator.seeker.element import Element
from aggregator.seeker.tables import Cell, Column, Line

_FIRST_TEXT = "(.//text()[normalize-space()])[1]"
_OWN_TEXT = "./text()"
_ADDRESSES = {"link": "a[href]:not([href^='#']):not([href^='javascript:'])", "image": "img"}
_WEEK = 7


@dataclass(frozen=True, slots=True)
class TableTrack:
    track: Draft
    label: str
    """The table's caption, or else its first headings."""
    rows: list[HtmlElement]


@dataclass(frozen=True, slots=True)
class _Spot:
    """A pick, and where it is in a table."""

    pick: Pick
    cell: Cell
    column: Column
    line: Line | None
    """None in the header."""
    cells: Mapping[Column, Cell]
    """All of that line."""


def table_track(picks: Mapping[str, Pick], *, are_values: bool = False) -> Draft | None:
    """None unless the picks are in the columns of a data table.

    A pick on a heading means its column. With `are_values`, the user gave them as data, so a line
    that holds them is no header unless it is marked as one.
    """
    if not picks or any(_table_around(pick.node) is None for pick in picks.values()):
        return None
    root = lineage(next(iter(picks.values())).node)[0]
    if not (found := _innermost(data_tables(root), picks)):
        return None
    if headings := _corrected_headings(*found, are_values=are_values):
        found = _innermost(data_tables(root, headings), picks) or found
    table, spots = found
    spots = _in_distinct_columns(spots)
    fields = {name: _field(spot, table) for name, spot in spots.items()}
    lines: dict[str, Line] = {}
    for name, spot in spots.items():
        if spot.line and lines.setdefault(str(fields[name]), spot.line) is not spot.line:
            return None  # one record, whose values stand one below another
    return {"table": table.selector(), "fields": fields}


def table_tracks(root: HtmlElement) -> list[TableTrack]:
    """A track with all the columns of each data table, in the page's order."""
    found = []
    for table in data_tables(root):
        fields = _all_fields(table, root.get("lang", ""))
        if len(fields) > 1 and not _is_calendar(table):
            caption = table.first.node.find("caption")
            label = "" if caption is None else " ".join(text_of(caption).split())
            track = {"table": table.selector(), "fields": fields}
            rows = [line.row.node for line in table.records]
            found.append(TableTrack(track, label or ", ".join(list(fields)[:3]), rows))
    return found


def column_field(track: Draft, pick: Pick) -> tuple[str, Draft] | None:
    """A name and the field for a pick, or None if it is not in this table track's columns.

    The field serves as `follow.link` too. Add it to `listed_fields`, not to the track's own.
    """
    table = _table_of(track, lineage(pick.node)[0])
    if not (spot := _spot(table, pick)):
        return None
    name = _name(table, spot.column)
    if pick.attribute and spot.line:
        name = f"{name} {column_name(pick.node, [], pick.attribute)}"
    return name, _field(spot, table)


def listed_fields(track: Draft, root: HtmlElement) -> Draft:
    """A table track's fields, with those of the columns that it takes without naming them."""
    fields: Draft = track.get("fields", {})
    table = _table_of(track, root)
    if not table.parts or any("column" in one for one in fields.values() if isinstance(one, dict)):
        return dict(fields)
    listed: Draft = {}
    for name, column in zip(table.first.names, table.columns, strict=True):
        if _is_column(own := fields.get(name, {})):
            listed[name] = {"column": column, **own}
        else:
            listed[unused_name(name, {*fields, *table.first.names})] = {"column": column}
    return listed | {name: one for name, one in fields.items() if name not in listed}


def _is_column(field: object) -> bool:
    return isinstance(field, dict) and field.keys().isdisjoint(SELECTOR_KEYS)


def _table_of(track: Draft, root: HtmlElement) -> DataTable:
    fields = {name: one for name, one in track.get("fields", {}).items() if isinstance(one, dict)}
    wanted = [
        one.get("column", name)
        for name, one in fields.items()
        if "column" in one or _is_column(one)
    ]
    return DataTable(read_tables(select(track["table"], root), wanted))


def _table_around(node: HtmlElement) -> HtmlElement | None:
    return next(node.iterancestors("table"), None)


def _innermost(
    tables: list[DataTable], picks: Mapping[str, Pick]
) -> tuple[DataTable, dict[str, _Spot]] | None:
    for table in reversed(tables):
        spots = {name: spot for name, pick in picks.items() if (spot := _spot(table, pick))}
        if len(spots) == len(picks):
            return table, spots
    return None


def _spot(table: DataTable, pick: Pick) -> _Spot | None:
    around = set(lineage(pick.node))
    for part in table.parts:
        columns = dict(zip(part.names.values(), DataTable([part]).columns, strict=True))
        for line in [*part.header, *part.body]:
            cell = next((one for one in line.slots.values() if one.element.node in around), None)
            if cell and (line in part.header or line in part.records):
                cells = {columns[at]: line.slots[at] for at in columns if at in line.slots}
                home = None if line in part.header else line
                return _Spot(pick, cell, columns[cell.column], home, cells)
    return None


def _corrected_headings(
    table: DataTable, spots: Mapping[str, _Spot], *, are_values: bool
) -> list[Column]:
    """What to read the table by, if the picks show that its first line was mistaken."""
    if not table.first.header:
        first = table.records[0]
        if any(spot.line is first for spot in spots.values()):
            return []
        headings = {name: first.texts.get(spot.cell.column, "") for name, spot in spots.items()}
        return [heading for name, heading in headings.items() if _are_same(name, heading)]
    is_data = are_values and any(
        not spot.line and spot.cell.element.node.tag == "td" and not _are_same(name, spot.cell.text)
        for name, spot in spots.items()
    )
    return [1] if is_data else []


def _are_same(name: str, heading: Column) -> bool:
    return name.replace("_", " ").casefold() == str(heading).replace("_", " ").casefold()


def _in_distinct_columns(spots: Mapping[str, _Spot]) -> dict[str, _Spot]:
    """Fields with one value take the cells that have it: by their names, and else in order."""
    sharing: dict[tuple[str, Line | None], list[str]] = {}
    for name, spot in spots.items():
        if spot.line and not spot.pick.attribute and _is_whole(spot):
            sharing.setdefault((spot.pick.part or spot.cell.text, spot.line), []).append(name)
    moved = dict(spots)
    for (value, _), names in sharing.items():
        spot = spots[names[0]]
        free = [
            column
            for column, cell in spot.cells.items()
            if (value in cell.text if spot.pick.part else value == cell.text)
        ]
        if len({spots[name].column for name in names}) == len(names) or len(free) < len(names):
            continue
        named = {name: one for name in names for one in free if _are_same(name, one)}
        rest = (column for column in free if column not in named.values())
        for name in names:
            column = named.get(name) or next(rest)
            cell = spot.cells[column]
            pick = replace(spots[name].pick, node=cell.element.node)
            moved[name] = replace(spot, pick=pick, cell=cell, column=column)
    return moved


def _is_whole(spot: _Spot) -> bool:
    return text_of(spot.pick.node) == spot.cell.text


def _field(spot: _Spot, table: DataTable) -> Draft:
    within = _within_cell(spot, table.cells(spot.column)) if spot.line else {}
    return {"column": spot.column, **within}


def _within_cell(spot: _Spot, cells: list[Cell]) -> Draft:
    """What a field needs besides its column."""
    pick, nodes = spot.pick, [cell.element.node for cell in cells]
    is_text = not (pick.attribute or pick.every)
    if is_text and _is_whole(spot):
        if not pick.part:
            return {}
        if _first_text_in(_OWN_TEXT, spot.cell) == pick.part and all(
            len(cell.element.node) and _first_text_in(_OWN_TEXT, cell) for cell in cells
        ):
            return {"xpath": _OWN_TEXT}
        pick = replace(pick, node=spot.cell.element.node)
    field = field_within(pick, nodes) or "."
    if isinstance(field, str):
        if is_text and not pick.part and _is_sometimes_bare(field, spot, cells):
            return {"xpath": _FIRST_TEXT}
        field = {selector_key(field): field}
    return {key: value for key, value in field.items() if (key, value) != ("xpath", ".")}


def _is_sometimes_bare(selector: str, spot: _Spot, cells: list[Cell]) -> bool:
    """Whether the pick is a link that starts its cell, and other cells start with plain text."""
    is_link = any(node.tag == "a" for node in lineage(spot.pick.node)[-2:])
    return (
        is_link
        and _first_text_in(_FIRST_TEXT, spot.cell) == text_of(spot.pick.node)
        and all(cell.text.startswith(_first_text_in(_FIRST_TEXT, cell)) for cell in cells)
        and any(cell.text and first_match(selector, cell.element.node) is None for cell in cells)
    )


def _first_text_in(xpath: str, cell: Cell) -> str:
    texts = (" ".join(text.split()) for text in cell.element.node.xpath(xpath))
    return next(filter(None, texts), "")


def _all_fields(table: DataTable, language: str) -> Draft:
    """The columns that hold anything, each followed by its links and images."""
    fields: Draft = {}
    for column in table.columns:
        cells, name = table.cells(column), _name(table, column)
        has_text = any(cell.text for cell in cells)
        if has_text:
            kind = column_type([cell.text for cell in cells], name, language)
            # As an address, a cell would give its link and not its text.
            typed = {"type": kind} if kind in ("number", "date") else {}
            fields[name := unused_name(name, fields)] = {"column": column, **typed}
        addresses = dict(_address_fields(cells, len(table.records)))
        for word, field in addresses.items():
            is_the_column = not has_text and (word == "image" or len(addresses) == 1)
            own = name if is_the_column else f"{name} {word}"
            own = unused_name(own if _has_heading(table, column) else word, fields)
            fields[own] = {"column": column, **field}
    return fields


def _address_fields(cells: list[Cell], rows: int) -> Iterator[tuple[str, Draft]]:
    """Where a good part of the rows have one, and it is not the same icon or button in each."""
    nodes = [cell.element.node for cell in cells]
    texts = {cell.text.rstrip("/") for cell in cells}
    for word, css in _ADDRESSES.items():
        found = {one for node in nodes if (one := first_match(css, node)) is not None}
        addresses = {address_of(Element(node)).rstrip("/") for node in found}
        if 4 * len(found) >= rows and len(addresses) >= min(2, len(found)) and addresses - texts:
            tag = css.partition("[")[0]
            is_plain = {first_match(tag, node) for node in nodes} - {None} == found
            yield word, {"css": tag if is_plain else css, "type": "url"}


def _has_heading(table: DataTable, column: Column) -> bool:
    place = table.first.place(column)
    return place is not None and any(line.texts.get(place) for line in table.first.header)


def _name(table: DataTable, column: Column) -> str:
    if _has_heading(table, column):
        return str(column)
    cells = [cell for cell in table.cells(column) if cell.text]
    name = column_name(cells[0].element.node, [cell.text for cell in cells]) if cells else "text"
    return f"column_{column}" if name == "text" else name


def _is_calendar(table: DataTable) -> bool:
    texts = (cell.text for column in table.columns for cell in table.cells(column))
    days = [int(text) if text.isdecimal() and len(text) < 3 else 0 for text in texts]
    return len(table.columns) == _WEEK and set(range(1, 29)) <= set(days) and len(days) <= 6 * _WEEK
