"""A run's CSV, which is asked for again and again as its log grows."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from aggregator.export.harvest_formats import as_csv
from aggregator.export.run_log import RunLog
from aggregator.export.spreadsheet import Columns

_CHARS_AT_ONCE = 2**16


class GrowingCsv:
    """Keeps the lines that it has made in a temporary file, until a new column outdates them."""

    def __init__(self, log: RunLog, folder: Path) -> None:
        self._log, self._folder = log, folder
        self._file: IO[str] | None = None
        self._names: tuple[list[str], list[str]] | None = None
        self._log_size = 0

    def text(self, columns: Columns) -> Iterator[str]:
        names = list(columns), list(columns.fields)
        if self._file is None or names != self._names:
            self.clear()
            self._file = tempfile.TemporaryFile(  # noqa: SIM115
                "w+", encoding="utf-8", errors="replace", newline="", dir=self._folder
            )
        file, start = self._file, self._log_size
        self._names = None  # in case a write fails
        file.seek(0, 2)
        file.writelines(as_csv(columns, self._log.records(start), heading=not file.tell()))
        file.seek(0)
        self._names, self._log_size = names, self._log.size
        while text := file.read(_CHARS_AT_ONCE):
            yield text

    def clear(self) -> None:
        if self._file:
            with suppress(OSError):  # a failed write has been reported
                self._file.close()
        self._file, self._log_size = None, 0
