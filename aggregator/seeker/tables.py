"""An HTML table as lines of named cells, with its spans filled in."""

import re
from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, groupby, pairwise, takewhile
from math import isclose
from typing import Any

from aggregator import limits
from aggregator.seeker.element import Element
from aggregator.seeker.visible import is_hidden, visible_text

_SPAN = re.compile(r"\s*\+?0*(\d{1,9})")
_DIGIT = re.compile(r"\d")
_NUMERIC = re.compile(r"[\W\d]*\d[\W\d]*")
_HEADER_CLASS = re.compile(r"(?<![a-z])(?:t?head(?:er|ing)?|hd|th)(?![a-z])", re.IGNORECASE)
_NO_VALUE = re.compile(
    r"\W*|暂?无|未知|不详|待定|面议|免费|n/?a|none|unknown|tb[ad]|free", re.IGNORECASE
)
_YEAR = re.compile(r"((?:19|20)\d\d)年?")
_UNIT = re.compile(r"[(（]?(?:\w{,2}单位|Units?) ?[:：]")
_SPACED_OUT = re.compile(r"[\u4e00-\u9fff](?: [\u4e00-\u9fff])+")
_TOTAL = re.compile(
    r"(?:[合总總小共][计計]|总[和数额]|(?:grand |sub-? ?)totals?|totals|(?P<or_a_name>total|sum))"
    r" ?(?:[(（].*[)）])?[:：]?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_CELLS = ("td", "th")

Column = str | int
"""A column's name, or its number from 1."""

Guesses = dict[tuple[int, int], list[dict[int, str]]]
"""The header, if any, that a track first found in a table, by the table's place and width."""


class TableTooLarge(ValueError):
    """Spans let a small page stand for any number of cells."""


@dataclass(slots=True, eq=False)
class Cell:
    element: Element
    text: str
    column: int
    """The first that it covers."""


@dataclass(slots=True, eq=False)
class Line:
    row: Element
    slots: dict[int, Cell] = field(default_factory=dict)
    """The cell that covers each column."""
    above: list[Cell] = field(default_factory=list)
    """The cells that reach down into it."""

    @property
    def texts(self) -> dict[int, str]:
        return {column: _as_name(cell.text) for column, cell in self.slots.items()}

    def whole_row(self) -> Element:
        """The row as if the cells from above had been written in it too."""
        if not self.above:
            return self.row
        row = deepcopy(self.row.node)
        columns = {cell.element.node: cell.column for cell in self.slots.values()}
        pairs = zip(_parts(self.row.node, _CELLS), _parts(row, _CELLS), strict=True)
        own = [(columns[node], copy) for node, copy in pairs if node in columns]
        for cell in sorted(self.above, key=lambda cell: cell.column):
            later = next((copy for column, copy in own if column > cell.column), None)
            (row.append if later is None else later.addprevious)(deepcopy(cell.element.node))
        # So it is under the page's style sheets, and doesn't pass for a page itself.
        self.row.node.makeelement("tbody").append(row)
        return Element(row)


@dataclass(eq=False)
class Table:
    node: Any
    header: list[Line]
    body: list[Line]
    names: dict[str, int]
    """Where each column is among a line's slots, from left to right."""

    @cached_property
    def records(self) -> list[Line]:
        """The body without its footer, totals, further headings and the lines that span it."""
        lines = [line for line in self.body if not _is_footer(line)]
        if len(self.names) < 2:
            return lines
        lines = [line for line in lines if not _is_banner(line)]
        lines = [line for line in lines if not _has_only_th(line)] or lines
        return [line for line in lines if not _is_total(line, lines)]

    def place(self, column: Column) -> int | None:
        if isinstance(column, str):
            return self.names.get(column)
        return dict(enumerate(self.names.values(), 1)).get(column)


def _as_name(text: str) -> str:
    """On one line, and without the spaces that stretch 姓 名 to its column's width."""
    name = " ".join(text.split())
    return name.replace(" ", "") if _SPACED_OUT.fullmatch(name) else name


def read_tables(
    matches: Iterable[Element],
    wanted: Collection[str] = (),
    taken: Collection[str] = (),
    guesses: Guesses | None = None,
) -> Iterator[tuple[Line, dict[str, Cell | None]]]:
    """Each line of the tables at or within `matches`, with its cells by their columns' names."""
    for table in find_tables(matches, wanted, taken, guesses):
        for line in table.body:
            yield line, {name: line.slots.get(column) for name, column in table.names.items()}


def read_columns(
    matches: Iterable[Element], wanted: Collection[Column], guesses: Guesses | None = None
) -> Iterator[tuple[Line, dict[Column, Cell | None]]]:
    """The `wanted` cells of each record, in the tables that have any of those columns."""
    for table in find_tables(matches, wanted, (), guesses):
        places = {one: place for one in wanted if (place := table.place(one)) is not None}
        for line in table.records if places else ():
            yield line, {one: line.slots.get(place) for one, place in places.items()}


def find_tables(
    matches: Iterable[Element],
    wanted: Collection[Column] = (),
    taken: Collection[str] = (),
    guesses: Guesses | None = None,
) -> Iterator[Table]:
    """The tables at or within `matches`.

    A first line that has a `wanted` name is a header. No column gets a name that is `taken`.
    `guesses` is kept from page to page, so that they agree on what is a header.
    """
    guesses = {} if guesses is None else guesses
    header_apart: list[Line] = []
    for place, table in enumerate(_outermost_tables(matches)):
        lines = list(_lines(table))
        columns = _columns(lines)
        if len(lines) * len(columns) > limits.TABLE_CELLS:
            raise TableTooLarge(f"a table has over {limits.TABLE_CELLS:,} cells")
        header, body = _split(lines, wanted, guesses.get((place, len(columns))))
        if len(lines) > 1:
            guesses.setdefault((place, len(columns)), [line.texts for line in header])
        # A header that stays put while the lines scroll is often a table of its own.
        if header_apart and _columns(header_apart) == columns and not _marked_header(lines):
            header, body = header_apart, lines
        header_apart = [] if body else header
        repeats = [line.texts for line in header]
        body = [line for line in body if not _is_blank(line) and line.texts not in repeats]
        yield Table(table, header, body, _names(header, columns, taken))


def _outermost_tables(matches: Iterable[Element]) -> Iterator[Any]:
    """A table within one of these is part of its cell's text."""
    seen = set()
    for match in matches:
        for table in match.node.iter("table"):
            if table not in seen:
                seen.update(table.iter("table"))
                yield table


def _parts(node: Any, tags: tuple[str, ...]) -> Iterator[Any]:
    """Its own rows or cells, even in the forms that old pages wrap around them."""
    waiting = list(reversed(node))
    while waiting:
        child = waiting.pop()
        if child.tag in tags:
            yield child
        elif isinstance(child.tag, str) and child.tag not in ("table", "template", *_CELLS):
            waiting += () if is_hidden(child) else reversed(child)


def _section(row: Any) -> Any:
    return (
        row if row.tag == "thead" else next(row.iterancestors("thead", "tbody", "tfoot", "table"))
    )


def _lines(table: Any) -> Iterator[Line]:
    rows = [row for row in _parts(table, ("tr",)) if not is_hidden(row)]
    rows += [head for head in table.iterchildren("thead") if head.find("th") is not None]
    sections = [(section.tag, list(group)) for section, group in groupby(rows, _section)]
    sections.sort(key=lambda section: {"thead": -1, "tfoot": 1}.get(section[0], 0))
    room = limits.TABLE_CELLS
    for _, group in sections:
        lines = [Line(Element(row)) for row in group]
        for index, line in enumerate(lines):
            for cell, height, width in _placed_cells(line):
                # As in a browser, a span ends with its section, and 0 reaches that far.
                covered = lines[index : index + height if height else None]
                if (room := room - len(covered) * width) < 0:
                    raise TableTooLarge(f"a table has over {limits.TABLE_CELLS:,} cells")
                for one in covered:
                    for column in range(cell.column, cell.column + width):
                        one.slots.setdefault(column, cell)
                for one in covered[1:]:
                    one.above.append(cell)
        yield from lines


def _placed_cells(line: Line) -> Iterator[tuple[Cell, int, int]]:
    """The row's own cells, each in the first free column, with its height and width."""
    column = 0
    for node in _parts(line.row.node, _CELLS):
        if is_hidden(node):
            continue
        while column in line.slots:
            column += 1
        if column >= limits.TABLE_COLUMNS:
            raise TableTooLarge(f"a table has over {limits.TABLE_COLUMNS:,} columns")
        width = min(_span(node, "colspan") or 1, limits.TABLE_COLUMNS - column)
        element = Element(node)
        yield Cell(element, visible_text(element), column), _span(node, "rowspan"), width


def _span(node: Any, name: str) -> int:
    found = _SPAN.match(node.get(name, ""))
    return int(found[1]) if found else 1


def _columns(lines: list[Line]) -> list[int]:
    """Those where a cell begins: `colspan=99` only means the whole width."""
    return sorted({cell.column for line in lines for cell in line.slots.values()})


def _is_blank(line: Line) -> bool:
    has_text = any(cell.text for cell in line.slots.values())
    return not has_text and next(line.row.node.iter("a", "img"), None) is None


def _is_banner(line: Line) -> bool:
    """One cell across several columns, as a title is."""
    return len(line.slots) > 1 and len(set(line.slots.values())) == 1


def _has_only_th(line: Line) -> bool:
    return all(cell.element.node.tag == "th" for cell in line.slots.values())


def _is_footer(line: Line) -> bool:
    """MediaWiki has no `tfoot`, and marks such lines with a class."""
    row = line.row.node
    return _section(row).tag == "tfoot" or "sortbottom" in row.get("class", "").split()


def _is_total(line: Line, lines: list[Line]) -> bool:
    """A label and figures. Total may be a name too, so it must stand out or add up."""
    cells = [cell for cell in dict.fromkeys(line.slots.values()) if cell.text]
    label = _TOTAL.fullmatch(_as_name(cells[0].text)) if cells[1:] else None
    if not label or _has_link(cells[0]):
        return False
    figures = [cell for cell in cells[1:] if not _NO_VALUE.fullmatch(cell.text)]
    if not figures or not all(_DIGIT.search(cell.text) for cell in figures):
        return False
    if not label["or_a_name"] or _is_styled(line) or line.slots.get(1) is cells[0]:
        return True
    is_at_an_end = len(lines) > 2 and line in (lines[0], lines[-1])
    return is_at_an_end and any(_is_sum(cell, lines) for cell in figures)


def _is_sum(total: Cell, lines: list[Line]) -> bool:
    """Of the rest of its column, give or take rounding."""

    def amount(cell: Cell | None) -> float:
        figure = _FIGURE.search(cell.text) if cell else None
        return float(figure[0].replace(",", "")) if figure else 0

    rest = {line.slots.get(total.column) for line in lines} - {total}
    return bool(amount(total)) and isclose(amount(total), sum(map(amount, rest)), rel_tol=0.005)


def _is_title(line: Line) -> bool:
    """Or a note such as 单位：万元."""
    is_note = any(_UNIT.match(cell.text) for cell in line.slots.values())
    is_alone = len({cell for cell in line.slots.values() if cell.text}) == 1
    return (is_note and is_alone) or _is_banner(line) or _is_blank(line)


def _split(
    lines: list[Line], wanted: Collection[Column], earlier: list[dict[int, str]] | None
) -> tuple[list[Line], list[Line]]:
    """The header's lines, and the rest. A title above the header is neither."""
    titles = list(takewhile(_is_title, lines))
    rest = lines[len(titles) :]
    if header := _marked_header(rest) or _plain_header(rest, wanted, earlier):
        return header, rest[len(header) :]
    header = _marked_header(lines)
    return header, lines[len(header) :]


def _marked_header(lines: list[Line]) -> list[Line]:
    def is_all_headings(line: Line) -> bool:
        cells = [cell for cell in line.slots.values() if cell.text]
        if len(set(cells)) > 2 and cells[0].column == 0:
            cells = cells[1:]  # the corner is often a td
        return bool(cells) and all(cell.element.node.tag == "th" for cell in cells)

    def is_below_a_group(index: int) -> bool:
        """Else it is a line whose values are all empty, or a table that is all `th`."""
        line, slots = lines[index], lines[index - 1].slots
        is_grouped = line.above or len(set(slots.values())) < len(slots)
        return bool(is_grouped and not _is_banner(line) and (_has_only_th(line) or line.above))

    if header := list(takewhile(lambda line: _section(line.row.node).tag == "thead", lines)):
        return header
    for index, line in enumerate(lines):
        if not is_all_headings(line) or (index and not is_below_a_group(index)):
            break
        header.append(line)
    return header


def _plain_header(
    lines: list[Line], wanted: Collection[Column], earlier: list[dict[int, str]] | None
) -> list[Line]:
    """A first line of `td` is a header only with evidence, since a line of data would be lost."""
    if not lines or (wanted and all(isinstance(column, int) for column in wanted)):
        return []
    header = [lines[0], *takewhile(lambda line: line.above, lines[1:])]
    if any(text in wanted for text in lines[0].texts.values()):
        return header
    if earlier == []:
        return []
    if earlier and lines[0].texts == earlier[0]:
        return header
    if _is_run_of_years(header[-1]):
        return header
    cells = [cell for line in header for cell in line.slots.values() if cell.text]
    if not cells or any(_NUMERIC.fullmatch(cell.text) for cell in cells):
        return []
    if len({cell.element.node.tag for cell in cells}) > 1:  # each line begins with its own name
        return []
    body = lines[len(header) :]
    if _is_styled(lines[0]) and not (body and _is_styled(body[0])):
        return header
    if any(_has_link(cell) for cell in cells):
        return []
    for column, heading in header[-1].slots.items():
        below = [cell for line in body if (cell := line.slots.get(column)) and cell.text]
        below = [cell for cell in below if cell.column == column and cell.text != heading.text]
        below = [cell for cell in below if not _NO_VALUE.fullmatch(cell.text)]
        is_word = not _NO_VALUE.fullmatch(heading.text) and not _DIGIT.search(heading.text)
        if is_word and below and all(_DIGIT.search(c.text) or _has_link(c) for c in below):
            return header
    return []


def _is_run_of_years(line: Line) -> bool:
    """Three or more, one after another: two may be a line's own start and end."""
    years = [int(year[1]) for text in line.texts.values() if (year := _YEAR.fullmatch(text))]
    return len(years) > 2 and {b - a for a, b in pairwise(years)} in ({1}, {-1})


def _has_link(cell: Cell) -> bool:
    return cell.element.node.find(".//a[@href]") is not None


def _is_styled(line: Line) -> bool:
    """Whether it is called a header by its class, or is all in bold."""

    def is_bold(cell: Cell) -> bool:
        bold = map(Element, cell.element.node.iter("b", "strong"))
        return cell.text in map(visible_text, bold)

    cells = [cell for cell in line.slots.values() if cell.text]
    return bool(_HEADER_CLASS.search(line.row.node.get("class", ""))) or all(map(is_bold, cells))


def _names(header: list[Line], columns: list[int], taken: Collection[str]) -> dict[str, int]:
    """Each column's headings from the top down, or else its number. A repeat is numbered."""
    texts = [line.texts for line in header[:1]]
    # A further line with lists to choose from is there to filter the table.
    texts += [line.texts for line in header[1:] if line.row.node.find(".//select") is None]
    headings = [
        " ".join(dict.fromkeys(filter(None, (line.get(column) for line in texts)))) or str(number)
        for number, column in enumerate(columns, 1)
    ]
    names: dict[str, int] = {}
    reserved = {*headings, *taken}
    for name, column in zip(headings, columns, strict=True):
        if name in names or name in taken:
            numbered = (f"{name} {number}" for number in count(2))
            name = next(one for one in numbered if one not in names and one not in reserved)
        names[name] = column
    return names
