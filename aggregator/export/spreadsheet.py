"""CSV that Excel opens with Chinese intact, and with no cell running as a formula."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from aggregator.files import json_line
from aggregator.strings import printable

BYTE_ORDER_MARK = "\ufeff"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Where the list separator is a semicolon, Excel starts a new cell there, quotes or not.
_FORMULA_AFTER_A_SEPARATOR = re.compile(r'(?<=;)(?="?[=@])')


def flat_row(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record as one row, with a harvest's `fields` first and as columns of their own."""
    fields = record.get("fields")
    if not isinstance(fields, Mapping):
        return dict(record)
    rest = {f"_{k}" if k in fields else k: v for k, v in record.items() if k != "fields"}
    return {**fields, **rest}


def csv_lines(
    columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *, heading: bool = True
) -> Iterator[str]:
    if heading:
        yield BYTE_ORDER_MARK + _line(columns)
    for row in rows:
        yield _line([row.get(column) for column in columns])


def cell_text(value: Any) -> str:
    if isinstance(value, Mapping) and "word" in value and "score" in value:
        return str(value["word"])
    if isinstance(value, list):
        return " | ".join(map(cell_text, value))
    if isinstance(value, Mapping | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _line(values: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_safe, values))
    return line.getvalue()


def _safe(value: Any) -> str:
    text = _FORMULA_AFTER_A_SEPARATOR.sub("'", printable(cell_text(value)))
    return f"'{text}" if _FORMULA.match(text) and not isinstance(value, int | float) else text


class Spool:
    """Keeps records on disk until all their columns are known."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = tempfile.TemporaryFile(  # noqa: SIM115
            "w+", encoding="utf-8", errors="replace", newline="\n", dir=folder
        )
        self._fields: dict[str, None] = {}
        self._others: dict[str, None] = {}
        self.count = 0

    def add(self, record: Mapping[str, Any]) -> None:
        self._file.write(json_line(record))
        self.count += 1
        if isinstance(fields := record.get("fields"), Mapping):
            self._fields |= dict.fromkeys(fields)
        self._others |= dict.fromkeys(flat_row(record))

    @property
    def has_rows(self) -> bool:
        return bool(self._fields)

    @property
    def columns(self) -> list[str]:
        """Those of every record, in the shape of `flat_row`."""
        return list(self._fields | self._others)

    def lines(self) -> Iterator[str]:
        self._file.seek(0)
        yield from iter(self._file.readline, "")

    def records(self) -> Iterator[dict[str, Any]]:
        return map(json.loads, self.lines())

    def close(self) -> None:
        self._file.close()
