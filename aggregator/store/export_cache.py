"""What a folder keeps of its last export, so that unchanged sites are not rendered again."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from aggregator.errors import StorageError
from aggregator.files import remove
from aggregator.store.db.database import marks

FILE_NAME = ".export.db"
FILES = ("sites", "skipped", "pages", "posts")
"""The JSON Lines files. Whatever is said of each is said in this order."""
NO_LINES = (0,) * len(FILES)

# No journal is needed, since nobody trusts a cache whose export did not end. A hidden site's
# entry must not linger in the file's free space.
_SETTINGS = "PRAGMA journal_mode = OFF; PRAGMA secure_delete = ON;"
_TABLES = f"""
    CREATE TABLE lengths (site INTEGER PRIMARY KEY, {", ".join(FILES)});
    CREATE TABLE entries (site INTEGER PRIMARY KEY, markdown, subjects)"""
_TOTALS = ", ".join(f"coalesce(sum({name}), 0)" for name in FILES)


class Spoilt(StorageError):
    """A file that the export builds on is not as it was left. An export afresh needs none."""


class Entry(NamedTuple):
    """Of a site that is shown."""

    markdown: str
    subjects: list[str]


class ExportCache:
    """Each site's Markdown entry, and how many bytes its lines take in each of `FILES`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self._run_many = connection.executemany

    def lengths(self, sites: Sequence[int]) -> dict[int, Sequence[int]]:
        rows = self._run(f"SELECT * FROM lengths WHERE site IN ({marks(sites)})", sites)
        return {row[0]: row[1:] for row in rows}

    def lengths_between(self, after: int, before: int) -> Sequence[int]:
        if before == after + 1:
            return NO_LINES
        query = f"SELECT {_TOTALS} FROM lengths WHERE site > ? AND site < ?"
        return tuple(self._run(query, (after, before)).fetchone())

    def set_lengths(self, lengths: Mapping[int, Sequence[int]]) -> None:
        rows = [(site, *each) for site, each in lengths.items()]
        self._run_many(f"REPLACE INTO lengths VALUES (?, {marks(FILES)})", rows)

    def markdown(self, sites: Sequence[int]) -> dict[int, str]:
        query = f"SELECT site, markdown FROM entries WHERE site IN ({marks(sites)})"
        return dict(self._run(query, sites))

    def replace_entries(self, sites: Sequence[int], entries: Mapping[int, Entry]) -> set[str]:
        """Returns the subjects that `sites` had, and those that they have now."""
        query = f"DELETE FROM entries WHERE site IN ({marks(sites)}) RETURNING subjects"
        subjects = [json.loads(stored) for (stored,) in self._run(query, sites).fetchall()]
        rows = [(site, text, json.dumps(keys)) for site, (text, keys) in entries.items()]
        self._run_many("INSERT INTO entries VALUES (?, ?, ?)", rows)
        return set().union(*subjects, *(entry.subjects for entry in entries.values()))


@contextmanager
def export_cache(folder: Path, *, afresh: bool = False) -> Iterator[ExportCache]:
    """The changes are on the disk when this ends. A cache that fails is deleted.

    Only a fresh one is given tables, so one that has gone fails, and does not pass for empty.
    """
    path = folder / FILE_NAME
    if afresh:
        remove(path)
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(_SETTINGS + _TABLES if afresh else _SETTINGS)
            yield ExportCache(connection)
            connection.commit()
    except sqlite3.Error as error:
        path.unlink(missing_ok=True)
        raise Spoilt(f"can't write {path}: {error}") from None
