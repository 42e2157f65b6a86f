"""Which of a page's tables hold data, and which of those make one list."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import HEADINGS, lineage
from aggregator.learning.markup.rows import Rows
from aggregator.learning.markup.selectors import full_path, row_selector, select
from aggregator.learning.markup.traits import choices, classes
from aggregator.seeker.element import Element
from aggregator.seeker.tables import Cell, Column, Line, Table, TableTooLarge, find_tables

_USUAL_HEADING = re.compile(
    r"(?:\w+ )?(?:name|title|date|time|type|category|status|author|description|notes?|remarks"
    r"|address|location|city|country|region|price|size|role|department|email|phone|id|no\.)"
    r"|.{0,4}(?:[序编]号|姓名|名称|标题|日期|时间|类[型别]|分类|状态|作者|说明|备注|地[址点区]"
    r"|价格|职[务位称]|部门|性别|电话|单位|项目|内容|负责人|联系人|方式|结果|学[历校]|专业)"
    r"|城市|国家",
    re.IGNORECASE,
)
_PAGE_PARTS = ("table", "pre", *HEADINGS)
_MOST_LINKS_IN_A_CELL = 12
_REGULAR_SHARE = 0.6


@dataclass(frozen=True)
class DataTable:
    """One table, or several with the same columns. One may hold only the header."""

    parts: list[Table]

    @property
    def first(self) -> Table:
        return self.parts[0]

    @cached_property
    def records(self) -> list[Line]:
        return [line for part in self.parts for line in part.records]

    @property
    def columns(self) -> list[Column]:
        """As a plan gives them: by heading, or by number where there is no header."""
        names = self.first.names
        return list(names) if self.first.header else list(range(1, len(names) + 1))

    def cells(self, column: Column) -> list[Cell]:
        """Those that are not blank, each once."""
        places = [(part, place) for part in self.parts if (place := part.place(column)) is not None]
        found = (line.slots.get(place) for part, place in places for line in part.records)
        return [cell for cell in dict.fromkeys(found) if cell and _has_content(cell)]

    def selector(self) -> str:
        nodes = [part.node for part in self.parts]
        root = lineage(nodes[0])[0]
        # Headings outlast positions, and a plan passes over the tables that have none of its own.
        for _, css in choices(nodes[0]) if self.first.header else ():
            found = read_tables(select(css, root), self.columns)
            if [one.node for one in found if one.names.keys() & self.columns] == nodes:
                return css
        css = row_selector(Rows(nodes[0], nodes), [])
        if select(css, root) == nodes:
            return css
        return ", ".join(_own_selector(node, root) for node in nodes)


def _own_selector(node: HtmlElement, root: HtmlElement) -> str:
    css = row_selector(Rows(node, [node]), [])
    return css if select(css, root) == [node] else full_path(node)


def data_tables(root: HtmlElement, headings: Collection[Column] = ()) -> list[DataTable]:
    """In the page's order. A first line that has one of the `headings` is a header."""
    groups: dict[object, list[Table]] = {}
    seen = set()
    for table in _with_their_headers(root.iter("table"), headings):
        # A script that freezes columns does so with a copy of the table.
        content = tuple(cell.text for line in table.records for cell in line.slots.values())
        if _holds_data(table) and (kind := _kind(table), content) not in seen:
            seen.add((kind, content))
            groups.setdefault(kind, []).extend(table.parts)
    return list(map(DataTable, groups.values()))


def read_tables(nodes: Iterable[HtmlElement], headings: Collection[Column]) -> list[Table]:
    """As a plan that asks for these columns reads them. Empty if they are too large for that."""
    try:
        return list(find_tables(map(Element, nodes), headings))
    except TableTooLarge:
        return []


def _with_their_headers(
    nodes: Iterable[HtmlElement], headings: Collection[Column]
) -> Iterator[DataTable]:
    apart: list[HtmlElement] = []
    for node in nodes:
        parts = read_tables([*apart, node], headings)
        if apart and not (len(parts) == 2 and parts[0].header is parts[1].header):
            parts = read_tables([node], headings)
        if parts and not parts[0].header and not _are_numbers(headings):
            parts = read_tables([node], _likely_headings(parts[0])) or parts
        apart = [node] if parts and parts[-1].header and not parts[-1].body else []
        if parts and not apart:
            yield DataTable(parts)


def _are_numbers(headings: Collection[Column]) -> bool:
    return any(isinstance(heading, int) for heading in headings)


def _likely_headings(table: Table) -> list[str]:
    """The words of a first line of `td` that are usual headings, or look as no other line does."""
    if len(table.records) < 2:
        return []
    first, *rest = table.records
    texts = [text for text in first.texts.values() if text]
    if any(re.search(r"\d", text) for text in texts):
        return []
    usual = sum(bool(_USUAL_HEADING.fullmatch(text)) for text in texts)
    looks = Counter(map(_look, rest))
    stands_out = _look(first) not in looks and min(looks.values()) > 1
    has_links = first.row.node.find(".//a") is not None
    return texts if usual >= max(2, len(texts) / 2) or (stands_out and not has_links) else []


def _look(line: Line) -> frozenset[str]:
    """What marks a line out, bar the classes that come with its place, such as `first`."""
    nodes = [line.row.node, *(cell.element.node for cell in line.slots.values())]
    colours = (node.get(name, "") for node in nodes for name in ("bgcolor", "background", "style"))
    return frozenset((*colours, *(name for node in nodes for name in classes(node))))


def _kind(table: DataTable) -> object:
    """What the tables of one list have in common."""
    first = table.first
    if first.header:
        return tuple(first.names)
    if not (names := classes(first.node)):
        return first.node
    return names, tuple(
        all(re.search(r"\d", cell.text) for cell in table.cells(column)) for column in table.columns
    )


def _holds_data(table: DataTable) -> bool:
    node, header, records = table.first.node, table.first.header, table.records
    is_code = next(node.iterancestors("pre", "code"), None) is not None
    if not records or is_code or node.get("role") in ("presentation", "none"):
        return False
    cells = {cell for line in records for cell in line.slots.values()}
    if any(cell.element.node.tag == "th" for line in header for cell in line.slots.values()):
        return len(records) > 1 or not any(map(_is_part_of_a_page, cells))
    with_text = {cell.column for cell in cells if cell.text}
    if len(with_text) < 2 or any(map(_is_part_of_a_page, cells)):
        return False
    return bool(header) or (len(records) > 1 and _is_regular(records) and not _is_grid(cells))


def _has_content(cell: Cell) -> bool:
    return bool(cell.text) or next(cell.element.node.iter("a", "img"), None) is not None


def _is_part_of_a_page(cell: Cell) -> bool:
    node = cell.element.node
    has_parts = next(node.iter(*_PAGE_PARTS), None) is not None
    return has_parts or len(node.findall(".//a")) > _MOST_LINKS_IN_A_CELL


def _is_regular(records: list[Line]) -> bool:
    """Else a record may take several lines, each divided in its own way."""
    shapes = Counter(frozenset(cell.column for cell in line.slots.values()) for line in records)
    return max(shapes.values()) >= _REGULAR_SHARE * len(records)


def _is_grid(cells: Collection[Cell]) -> bool:
    """Whether each cell is an item of its own, so that the columns mean nothing."""
    return all(
        "\n" in cell.text or next(cell.element.node.iter("a", "img"), None) is not None
        for cell in cells
        if cell.text
    )
