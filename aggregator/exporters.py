"""Scrapy's `-O rows.csv`, made safe for spreadsheets."""

from collections.abc import Mapping
from contextlib import closing
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from aggregator.export.spreadsheet import Spool, csv_lines, flat_row


class SpreadsheetExporter(BaseItemExporter):
    """Waits for the last item, since any item may bring a new column."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._spool = Spool()

    def export_item(self, item: Any) -> None:
        self._spool.add(ItemAdapter(item).asdict())

    def finish_exporting(self) -> None:
        with closing(self._spool) as spool:
            chosen = self.fields_to_export or spool.columns
            names = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
            rows = (
                {names[k]: v for k, v in flat_row(r).items() if k in names} for r in spool.records()
            )
            appending = self._file.seekable() and self._file.tell() > 0
            for line in csv_lines(list(names.values()), rows, heading=not appending):
                self._file.write(line.encode())
