"""The formats that are one file each."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from aggregator.errors import InputError
from aggregator.export.bookmarks import bookmark_lines
from aggregator.export.graphml import graphml_lines
from aggregator.export.opml import opml_lines
from aggregator.export.ownership import MARK, refuse_someone_elses
from aggregator.export.spreadsheet import csv_lines
from aggregator.files import make_folder, storage_errors, write_whole
from aggregator.models.site import FIELDS
from aggregator.store.db.database import Database
from aggregator.store.directory import listings

_COLUMNS = list(FIELDS)


class SingleFile(NamedTuple):
    usual_name: str
    lines: Callable[[Database], Iterator[str]]
    mark: str = MARK

    def write(self, db: Database, path: Path) -> None:
        make_folder(path.parent)
        with storage_errors(path):
            if path.is_dir():
                raise InputError(f"{path} is a folder: try --to {path / self.usual_name}")
            refuse_someone_elses(path, self.mark)
        write_whole(path, self.lines(db))


def _site_rows(db: Database) -> Iterator[str]:
    columns = dict.fromkeys(_COLUMNS)
    for site in listings.records(db):  # for the fields that pipelines have added
        columns |= dict.fromkeys(site)
    return csv_lines(list(columns), listings.records(db))


SINGLE_FILES = {
    # CSV has no comments, so ours is known by its heading.
    "csv": SingleFile("sites.csv", _site_rows, ",".join(_COLUMNS[:7])),
    "bookmarks": SingleFile("bookmarks.html", bookmark_lines),
    "opml": SingleFile("feeds.opml", opml_lines),
    "graphml": SingleFile("links.graphml", graphml_lines),
}
