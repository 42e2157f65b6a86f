"""The default database: one file in the output folder."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from aggregator.errors import StorageError
from aggregator.store.db.driver import Cursor, Row, Scope

_BUSY_SECONDS = 600
# Contentless, so the terms are not stored twice. Such a table can't delete: an entry that was
# replaced stays behind, and no row of `searchable` has its id any more.
_FULL_TEXT = ";".join(
    f"CREATE VIRTUAL TABLE search_{scope} USING fts5(terms, content = '', detail = none,"
    """ columnsize = 0, tokenize = "ascii tokenchars '+#'")"""
    # Writing and merging less often saves most of the work, and searches hardly notice.
    f"; INSERT INTO search_{scope} (search_{scope}, rank)"
    f" VALUES ('automerge', 16), ('hashsize', {2**23})"
    for scope in ("head", "whole")
)


class Sqlite:
    types: Mapping[str, str] = {
        "serial": "INTEGER PRIMARY KEY",
        "unique_serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
        "text": "TEXT",
        "bytes": "BLOB",
        "clustered": "WITHOUT ROWID",
        "full_text": _FULL_TEXT,
    }
    now = "((julianday('now') - 2440587.5) * 86400)"
    errors: type[Exception] = sqlite3.Error

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._folder = path.parent
        self._presence: FileLock | None = None
        try:
            # A connection may be handed to a thread, but is never used by two at once.
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self.explain(error) from None

    def explain(self, error: Exception) -> StorageError:
        return StorageError(f"the database {self.name} failed: {error}")

    def execute(self, sql: str, values: Sequence[object] = ()) -> Cursor:
        return self._connection.execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def stream(self, sql: str, values: Sequence[object]) -> Iterator[Row]:
        return self._connection.execute(sql, values)

    def is_busy(self) -> bool:
        self.execute("PRAGMA busy_timeout = 0")
        try:
            self.begin()
            self.rollback()
        except sqlite3.OperationalError as error:  # other trouble is for a transaction to report
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        finally:
            self.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return False

    def begin(self) -> None:
        self.execute("BEGIN IMMEDIATE")

    def lock(self) -> None:
        """SQLite has one writer at a time anyway."""

    def rollback(self) -> None:
        self._connection.rollback()

    def close(self) -> None:
        self._connection.close()
        if self._presence:
            self._presence.release()
            Path(self._presence.lock_file).unlink(missing_ok=True)

    def version(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchall()[0][0])

    def prepare(self) -> None:
        if self.execute("PRAGMA journal_mode").fetchall() != [("wal",)]:
            # This change does not wait for another connection, as every other statement does.
            with FileLock(self._folder / ".setup.lock"):
                self.execute("PRAGMA journal_mode = WAL").fetchall()
        # With WAL, a power cut can lose the last few sites but can't corrupt the file.
        self.execute("PRAGMA synchronous = NORMAL")
        # Each site touches the same index pages, so rarer checkpoints write far less.
        self.execute("PRAGMA wal_autocheckpoint = 8000").fetchall()

    def set_version(self, version: int) -> None:
        self.execute(f"PRAGMA user_version = {version:d}")

    def exporting(self) -> AbstractContextManager[None]:
        return nullcontext()

    def show_presence(self, worker: int) -> None:
        self._presence = self._lock_of(worker)
        self._presence.acquire()

    def has_died(self, worker: int, seen_at: float) -> bool:
        lock = self._lock_of(worker)
        try:
            with lock:
                pass
        except Timeout:
            return False
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        return True

    def _lock_of(self, worker: int) -> FileLock:
        return FileLock(self._folder / f".worker-{worker}.lock", blocking=False)

    def index(self, entry: int, head: str, whole: str) -> None:
        for scope, terms in (("head", head), ("whole", whole)):
            self.execute(f"INSERT INTO search_{scope} (rowid, terms) VALUES (?, ?)", (entry, terms))

    def matching(self, scope: Scope, terms: list[str], prefixes: list[str]) -> tuple[str, str]:
        query = " ".join([*(f'"{term}"' for term in terms), *(f'"{start}"*' for start in prefixes)])
        table = f"search_{scope}"
        return f"{table} CROSS JOIN searchable ON id = {table}.rowid WHERE {table} MATCH ?", query
