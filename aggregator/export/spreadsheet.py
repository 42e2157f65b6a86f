"""CSV that Excel opens with Chinese intact, and with no cell running as a formula."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from aggregator.files import json_line
from aggregator.strings import printable

BYTE_ORDER_MARK = "\ufeff"
_MAPPINGS = (dict, Mapping)  # the first is much quicker to test for
_NUMBERS = frozenset([int, float])
_FORMULA_STARTS = frozenset("=+-@＝＋－＠ ")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Where the list separator is a semicolon, Excel starts a new cell there, quotes or not.
_FORMULA_AFTER_A_SEPARATOR = re.compile(r'(?<=;)(?="?[=@])')


def flat_row(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record as one row, with a harvest's `fields` first and as columns of their own."""
    fields = record.get("fields")
    if not isinstance(fields, _MAPPINGS):
        return dict(record)
    if "fields" not in fields and fields.keys().isdisjoint(record):
        row = {**fields, **record}
        del row["fields"]
        return row
    rest = {f"_{k}" if k in fields else k: v for k, v in record.items() if k != "fields"}
    return {**fields, **rest}


def csv_lines(
    columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *, heading: bool = True
) -> Iterator[str]:
    line = csv.writer(_Echo()).writerow
    if heading:
        yield BYTE_ORDER_MARK + line(map(_safe, columns))
    for row in rows:
        yield line(map(_safe, map(row.get, columns)))


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if type(value) in _NUMBERS:
        return str(value)
    if isinstance(value, list):
        return " | ".join(map(cell_text, value))
    if isinstance(value, _MAPPINGS) and "word" in value and "score" in value:
        return str(value["word"])
    if isinstance(value, Mapping | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


class _Echo:
    """A file that makes `csv.writer` return each line."""

    def write(self, line: str) -> str:
        return line


def _safe(value: Any) -> Any:
    if type(value) is str:
        if value.isprintable() and value[:1] not in _FORMULA_STARTS and ";" not in value:
            return value
    elif value is None or type(value) in _NUMBERS:
        return value
    elif type(value) is list:
        return _safe(cell_text(value))
    text = _FORMULA_AFTER_A_SEPARATOR.sub("'", printable(cell_text(value)))
    return f"'{text}" if _FORMULA.match(text) and not isinstance(value, int | float) else text


class Columns:
    """The columns of some records in the shape of `flat_row`, with those of `fields` first."""

    def __init__(self) -> None:
        self.fields: dict[str, None] = {}
        self._others: dict[str, None] = {}
        self._last_shape: object = None

    def add(self, record: Mapping[str, Any]) -> None:
        fields = record.get("fields")
        names = list(fields) if isinstance(fields, _MAPPINGS) else None
        if (shape := (list(record), names)) != self._last_shape:
            self._last_shape = shape
            self.fields |= dict.fromkeys(names or ())
            self._others |= dict.fromkeys(flat_row(record))

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields | self._others)


class Spool:
    """Keeps records on disk until all their columns are known."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = tempfile.TemporaryFile(  # noqa: SIM115
            "w+", encoding="utf-8", errors="replace", newline="\n", dir=folder
        )
        self.columns = Columns()

    def add(self, record: Mapping[str, Any]) -> None:
        self._file.write(json_line(record))
        self.columns.add(record)

    def lines(self) -> Iterator[str]:
        self._file.seek(0)
        yield from iter(self._file.readline, "")

    def records(self) -> Iterator[dict[str, Any]]:
        return map(json.loads, self.lines())

    def close(self) -> None:
        self._file.close()
