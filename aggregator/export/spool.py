"""Records kept on disk until it is known that, and how, they are to be written."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from aggregator.export.spreadsheet import flat_row
from aggregator.files import json_line


class Spool:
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
