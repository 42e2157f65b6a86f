"""Scrapy's `-O`: CSV and Excel files in which text stays text, and one line about a full disk."""

import io
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.extensions.feedexport import FileFeedStorage

from aggregator.errors import InputError, StorageError
from aggregator.export.spreadsheet import Spool, csv_lines, flat_row
from aggregator.export.workbook import write_workbook
from aggregator.items import json_value
from aggregator.signals import export_failed

logger = logging.getLogger(__name__)

_NO_APPENDING = "an Excel workbook can't be added to: write it with -O, not -o"


class _WriteErrors:
    """Reports a feed's first failed write, where Scrapy would log a traceback for each item."""

    def __init__(self, crawler: Crawler | None, what: str) -> None:
        self._crawler = crawler
        self._what = what
        self.has_failed = False

    @contextmanager
    def reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as cause:
            self.report(cause)

    def report(self, cause: OSError) -> None:
        if self._crawler is None:
            raise cause
        if not self.has_failed:
            self.has_failed = True
            error = StorageError(f"can't write {self._what}: {cause.strerror}")
            self._crawler.stats.inc_value("feedexport/failed_count/write")
            if not self._crawler.signals.send_catch_log(export_failed, error=error):
                logger.error("%s", error)


class _FeedFile(io.FileIO):
    def __init__(self, path: str, mode: str, errors: _WriteErrors) -> None:
        super().__init__(path, mode)
        self._errors = errors

    def write(self, data: Any) -> int:
        if not self._errors.has_failed:  # or the file would have a gap
            with self._errors.reported():
                return super().write(data)
        return len(data)


class ReportingFileStorage(FileFeedStorage):
    """A feed's file. Our spiders stop with an error once it can't be written."""

    _errors: _WriteErrors

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> Self:
        storage = cls(uri, feed_options=feed_options)
        if (feed_options or {}).get("format") == "xlsx" and storage.write_mode == "ab":
            raise InputError(f"{storage.path}: {_NO_APPENDING}")
        storage._errors = _WriteErrors(crawler, f"the feed {storage.path}")
        return storage

    def open(self, spider: Spider) -> IO[bytes]:
        with self._errors.reported():
            Path(self.path).parent.mkdir(parents=True, exist_ok=True)
            return io.BufferedWriter(_FeedFile(self.path, self.write_mode, self._errors))
        return Path(os.devnull).open("wb")

    def store(self, file: IO[bytes]) -> None:
        with self._errors.reported():
            file.close()


class SpreadsheetExporter(BaseItemExporter):
    """Waits for the last item, since any item may bring a new column."""

    def __init__(self, file: IO[bytes], crawler: Crawler | None = None, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._errors = _WriteErrors(crawler, "the feed's temporary file")
        with self._errors.reported():
            self._spool = Spool()

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, crawler, **options)

    def export_item(self, item: Any) -> None:
        if not self._errors.has_failed:
            record = item if isinstance(item, dict) else ItemAdapter(item).asdict()
            try:
                self._spool.add(record)
            except TypeError:  # it holds items, sets or dates
                self._spool.add(json.loads(json.dumps(record, default=json_value)))
            except OSError as error:
                self._errors.report(error)

    def finish_exporting(self) -> None:
        if not hasattr(self, "_spool"):
            return
        with self._errors.reported(), closing(self._spool) as spool:
            if self._errors.has_failed:  # its last line may be cut
                return
            chosen = self.fields_to_export or spool.columns
            names = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
            rows: Iterable[Mapping[str, Any]] = map(flat_row, spool.records())
            if isinstance(chosen, Mapping):
                rows = ({names[k]: v for k, v in row.items() if k in names} for row in rows)
            self._write(list(names.values()), rows)

    def _write(self, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> None:
        # An empty heading would keep a later run from adding the real one.
        for line in csv_lines(columns, rows, heading=bool(columns) and not self._is_appending()):
            self._file.write(line.encode())

    def _is_appending(self) -> bool:
        return self._file.seekable() and self._file.tell() > 0


class WorkbookExporter(SpreadsheetExporter):
    """`-O rows.xlsx`."""

    def _write(self, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> None:
        if self._is_appending():
            raise InputError(_NO_APPENDING)
        for warning in write_workbook(self._file, columns, rows):
            logger.warning("%s", warning)
