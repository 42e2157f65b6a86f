"""An Excel workbook in which text stays text, and numbers are numbers."""

import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from aggregator import limits
from aggregator.export.spreadsheet import cell_text
from aggregator.strings import plural, printable

# Excel's own limits.
_EXACT_BELOW = 10**15
_SHOWN_IN_FULL_BELOW = 10**11


def write_workbook(
    file: IO[bytes],
    columns: Sequence[str],
    rows: Iterable[Mapping[str, Any]],
    sheet_rows: int = limits.SHEET_ROWS,
) -> list[str]:
    """Returns a warning for each of Excel's limits that was met. Raises OSError."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        sheets = _Sheets(book, columns[: limits.SHEET_COLUMNS], sheet_rows)
        for row in rows:
            sheets.add(row)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    warnings = []
    if (count := len(book.worksheets())) > 1:
        warnings.append(f"An Excel sheet holds {sheet_rows:,} rows, so the workbook has {count}.")
    if len(columns) > limits.SHEET_COLUMNS:
        warnings.append(f"The workbook has only the first {limits.SHEET_COLUMNS:,} columns.")
    if sheets.cut_cells:
        warnings.append(
            f"The workbook has {plural(sheets.cut_cells, 'cell')} cut to Excel's "
            f"{limits.CELL_CHARS:,} characters, and ending in …. CSV and JSON keep the whole text."
        )
    return warnings


class _Sheets:
    """Goes on in a new sheet when one is full."""

    def __init__(self, book: Any, columns: Sequence[str], sheet_rows: int) -> None:
        self._book, self._columns, self._sheet_rows = book, columns, sheet_rows
        self._all_digits = book.add_format({"num_format": "0"})
        self._text = book.add_format({"num_format": "@"})
        self.cut_cells = 0
        self._start_sheet()

    def add(self, row: Mapping[str, Any]) -> None:
        if self._line == self._sheet_rows:
            self._start_sheet()
        self._write_line(map(row.get, self._columns))

    def _start_sheet(self) -> None:
        self._sheet, self._line = self._book.add_worksheet(), 0
        self._sheet.freeze_panes(1, 0)
        self._write_line(self._columns)

    def _write_line(self, values: Iterable[Any]) -> None:
        sheet, line = self._sheet, self._line
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(line, column, value)
            elif isinstance(value, float) and math.isfinite(value):
                sheet.write_number(line, column, value)
            elif isinstance(value, int) and abs(value) < _EXACT_BELOW:
                style = self._all_digits if abs(value) >= _SHOWN_IN_FULL_BELOW else None
                sheet.write_number(line, column, value, style)
            elif text := printable(cell_text(value)):
                self._write_text(column, text)
        self._line += 1

    def _write_text(self, column: int, text: str) -> None:
        if len(units := text.encode("utf-16-le")) > 2 * limits.CELL_CHARS:  # as Excel counts
            text = units[: 2 * limits.CELL_CHARS - 2].decode("utf-16-le", "ignore") + "…"
            self.cut_cells += 1
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML
            self._sheet.write_rich_string(self._line, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(
                self._line, column, text, self._text if text.isdigit() else None
            )
