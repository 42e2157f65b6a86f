"""Lists with a header and columns: CSV, TSV and Markdown tables."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Self

from aggregator import limits
from aggregator.text.site_lists.entries import BadLine, Entry, is_feed, is_image
from aggregator.text.site_lists.fields import address, entry_of, match_labels
from aggregator.text.site_lists.lines import read_lines

_DELIMITERS = ",\t;，；|"
_NO_ROW = re.compile(r"[\W_]*|\s*#\s.*|\s*#+[^,;\t]*|\s*#+https?://.*")
_NAME_OR_COMMENT = "put a space after # to take the line out, or quotes around such a name"
_FORMULA_GUARD = re.compile(r"""^'(?=\s*[=+\-@＝＋－＠])|(?<=;)'(?="?[=@])""")


class Table:
    def __init__(self, lines: Sequence[str], header: int, delimiter: str) -> None:
        self._lines, self._header, self._delimiter = lines, header, delimiter
        labels = next(csv.reader([lines[header]], delimiter=delimiter, skipinitialspace=True), [])
        self._width = len(labels)
        matched = {} if any(map(address, labels)) else match_labels(labels)
        self._columns = {field: labels.index(label) for field, label in matched.items()}
        self.ends_short = False
        """Whether the last row that was read is the only one to lack cells."""

    @classmethod
    def find(cls, lines: Sequence[str]) -> Self | None:
        """None unless one of the first lines names a column of addresses."""
        for number, line in enumerate(lines[: limits.TABLE_HEADER_LINE]):
            if "://" in line or len(line) > csv.field_size_limit():
                continue
            tables = [cls(lines, number, delimiter) for delimiter in _DELIMITERS]
            table = max(tables, key=lambda table: (len(table._columns), table._width))
            is_first = not any("://" in above for above in lines[:number])
            if table._columns.keys() & {"url", "feed"} and (is_first or len(table._columns) > 1):
                return table
        return None

    def read(self) -> Iterator[Entry | BadLine]:
        for number, line in enumerate(self._lines[: self._header], 1):
            if "://" in line and not line.startswith("#"):
                yield BadLine(f"line {number}", "it stands above the header", line)
        start = self._header + 1
        if self._width == 1:
            yield from read_lines("\n" * start + "\n".join(self._lines[start:]))
            return
        short_rows = 0
        while start < len(self._lines):
            cells, length = self._row(start)
            line = self._lines[start]
            if _NO_ROW.fullmatch(line):
                pass
            elif line.startswith("#") and self._columns.get("name") == 0:
                yield BadLine(f"line {start + 1}", _NAME_OR_COMMENT, line)
            else:
                is_short = len(cells) < self._width
                self.ends_short = is_short and not short_rows
                short_rows += int(is_short)
                yield self._entry(self._aligned(cells), f"line {start + 1}")
            start += length

    def _row(self, start: int) -> tuple[list[str], int]:
        """Its cells, and how many lines it has. A quote that is left open ends with its line."""
        line = self._lines[start]
        if '"' in line:
            lines = (f"{text}\n" for text in self._lines[start : start + limits.LINES_OF_A_ROW])
            reader = csv.reader(
                lines, delimiter=self._delimiter, skipinitialspace=True, strict=True
            )
            with suppress(csv.Error):
                cells = next(reader)
                if len(cells) == self._width or (reader.line_num == 1 and cells[1:]):
                    return cells, reader.line_num
        if self._delimiter not in line:  # typed with another keyboard
            return line.split(max(_DELIMITERS, key=line.count)), 1
        return line.split(self._delimiter), 1

    def _aligned(self, cells: list[str]) -> list[str]:
        """With the text whole again where a delimiter in it has pushed the address along."""
        column = self._columns.get("url", 0)
        if 0 < column < len(cells) and "://" not in cells[column]:
            may_be_pushed = len(cells) > self._width or not address(cells[column])
            at = next((at for at in range(column, len(cells)) if _is_site(cells[at])), None)
            if may_be_pushed and at and "://" not in cells[column - 1]:
                text = self._delimiter.join(cells[column - 1 : at])
                cells = [*cells[: column - 1], text, *cells[at:]]
        last = self._width - 1
        if last in (self._columns.get("url"), self._columns.get("feed")):
            return cells
        return [*cells[:last], self._delimiter.join(cells[last:])]

    def _entry(self, cells: Sequence[str], place: str) -> Entry | BadLine:
        values = {
            field: _FORMULA_GUARD.sub("", cells[column].strip())
            for field, column in self._columns.items()
            if column < len(cells)
        }
        return entry_of(values, place)


def _is_site(cell: str) -> bool:
    url = address(cell) if "://" in cell else None
    return bool(url and not (is_feed(url) or is_image(url)))
