"""The default database: one file in the output folder."""

import math
import sqlite3
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path

import msgpack
from filelock import FileLock, Timeout

from aggregator import limits
from aggregator.errors import StorageError
from aggregator.store.db import sqlite_terms, triggers
from aggregator.store.db.driver import (
    SCOPES,
    Cursor,
    Entries,
    IfLocked,
    Row,
    Scope,
    Statement,
    Unwritable,
)
from aggregator.store.db.entries import site_of
from aggregator.strings import one_line, shortened

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SMALL_LOG_BYTES = 2**20
# For each page of terms that is replaced. So a compaction ends before the next one is due.
_PAGES_MERGED = 8
_PAGE_BYTES = 4000
_BUSY_SECONDS = 600
_ERROR_CHARS = 200
_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM")
_WITHOUT_LOCKS = "win32-none" if sys.platform == "win32" else "unix-none"
# The indexes of the first format, which `_PHRASE_INDEXES` replaces.
_FULL_TEXT = ";".join(
    f"CREATE VIRTUAL TABLE search_{scope} USING fts5(terms, content = '', detail = none,"
    """ columnsize = 0, tokenize = "ascii tokenchars '+#'")"""
    # Writing and merging less often saves most of the work, and searches hardly notice.
    f"; INSERT INTO search_{scope} (search_{scope}, rank)"
    f" VALUES ('automerge', 16), ('hashsize', {2**23})"
    for scope in ("head", "whole")
)
# An index without content needs an entry's terms to delete it, so `terms_*` keeps them, packed.
_PHRASE_INDEXES = ";".join(
    f"DROP TABLE IF EXISTS terms_{scope}; DROP TABLE IF EXISTS search_{scope};"
    f" CREATE TABLE terms_{scope} (site INTEGER PRIMARY KEY, entries BLOB NOT NULL);"
    f" CREATE VIRTUAL TABLE search_{scope} USING fts5(terms, content = '', columnsize = 0,"
    """ tokenize = "ascii tokenchars '+#.=|'");"""
    f" INSERT INTO search_{scope} (search_{scope}, rank)"
    f" VALUES ('automerge', 16), ('crisismerge', 32), ('hashsize', {2**23})"
    for scope in SCOPES
)


class Sqlite:
    types: Mapping[str, str] = {
        "serial": "INTEGER PRIMARY KEY",
        "unique_serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
        "text": "TEXT",
        "bytes": "BLOB",
        "clustered": "WITHOUT ROWID",
        "stale_site_triggers": triggers.FOR_SQLITE,
        "full_text": _FULL_TEXT,
        "no_full_text": "DROP TABLE search_head; DROP TABLE search_whole",
        "phrase_indexes": _PHRASE_INDEXES,
    }
    now = "((julianday('now') - 2440587.5) * 86400)"
    errors: type[Exception] = sqlite3.Error
    has_one_writer = True

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        if sqlite3.sqlite_version_info < limits.OLDEST_SQLITE:
            raise StorageError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and 3.35 or later is needed: "
                "install Aggregator with a Python from uv or conda, which bring their own, "
                "or set AGGREGATOR_DATABASE to a postgresql:// URL"
            )
        self.name = str(path)
        self._path = path
        self._folder = path.parent
        self._presence: FileLock | None = None
        self._modified_at: int | None = None
        """Of a file that is read without locks."""
        try:
            self._connection = self._open_to_read() if read_only else _connect(path)
        except sqlite3.Error as error:
            raise self.explain(error) from None

    def explain(self, error: Exception) -> StorageError:
        kind = Unwritable if _is_unwritable(error) else StorageError
        detail = shortened(one_line(str(error)), _ERROR_CHARS)  # it may quote a damaged text
        return kind(f"the database {self.name} failed: {detail}")

    def _open_to_read(self) -> sqlite3.Connection:
        uri = self._path.resolve().as_uri()
        try:
            return _reader(f"{uri}?mode=rw")
        except sqlite3.Error as error:
            if not (_is_unwritable(error) and self._path.exists()):
                raise
        # The file that connections share can't be made. So no crawl is running, or it were there.
        self._modified_at = self._path.stat().st_mtime_ns
        log = Path(f"{self._path.resolve()}-wal")
        if log.exists() and log.stat().st_size:  # a killed crawl's last sites are in it
            return _reader(f"{uri}?mode=ro&vfs={_WITHOUT_LOCKS}", locking="EXCLUSIVE")
        return _reader(f"{uri}?immutable=1")

    def move_to_memory(self) -> None:
        """Go on with a copy, which can be changed."""
        with closing(self._connection) as on_disk:
            self._connection = _connect(":memory:")
            self.execute("PRAGMA temp_store = MEMORY")
            on_disk.backup(self._connection)

    def execute(self, sql: str, values: Sequence[object] = ()) -> Cursor:
        return self._connection.execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        self.execute_many(_insert(table, columns), rows)

    def insert_missing(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        self.execute_many(f"{_insert(table, columns)} ON CONFLICT ({columns[0]}) DO NOTHING", rows)

    def stream(self, sql: str, values: Sequence[object]) -> Iterator[Row]:
        # Not the cursor itself, whose `close` fails if an error has closed the connection first.
        return iter(self._connection.execute(sql, values).fetchone, None)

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

    def lock(self, *, shared: bool = False) -> None:
        """SQLite has one writer at a time anyway."""

    def lock_names(self, names: Collection[str]) -> None:
        """As `lock`."""

    def for_update(self, table: str, if_locked: IfLocked = "wait") -> str:
        return ""

    def rollback(self) -> None:
        self._connection.rollback()

    def close(self) -> None:
        self._connection.close()
        if self._presence:
            self._presence.release()
            Path(self._presence.lock_file).unlink(missing_ok=True)
        if self._modified_at and self._modified_at != self._path.stat().st_mtime_ns:
            raise StorageError(f"{self.name} changed while it was being read: run this again")

    def version(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchall()[0][0])

    def prepare(self) -> None:
        if self.execute("PRAGMA journal_mode").fetchall() != [("wal",)]:
            # This change does not wait for another connection, as every other statement does.
            try:
                with FileLock(self._folder / ".setup.lock"):
                    self.execute("PRAGMA journal_mode = WAL").fetchall()
            except OSError as error:
                raise Unwritable(f"can't write to {self._folder}: {error.strerror}") from None
        # With WAL, a power cut can lose the last few sites but can't corrupt the file.
        self.execute("PRAGMA synchronous = NORMAL")
        # Each site touches the same index pages, so rarer checkpoints write far less.
        self.execute("PRAGMA wal_autocheckpoint = 8000").fetchall()
        self.execute(f"PRAGMA journal_size_limit = {_SMALL_LOG_BYTES}").fetchall()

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
        except OSError:  # we may only read, so it is left to the worker's silence to tell
            return not Path(lock.lock_file).exists()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        return True

    def _lock_of(self, worker: int) -> FileLock:
        return FileLock(self._folder / f".worker-{worker}.lock", blocking=False)

    def indexed(self, scope: Scope, sites: Sequence[int]) -> Entries:
        entries: Entries = {}
        query = f"SELECT entries FROM terms_{scope} WHERE site IN ({','.join('?' * len(sites))})"
        for (packed,) in self.execute(query, sites).fetchall():
            entries |= _unpacked(packed)
        return entries

    def reindex(self, scope: Scope, sites: Sequence[int], entries: Entries) -> int:
        old = self.indexed(scope, sites)
        removed, added = _lacking(old, entries), _lacking(entries, old)
        changed: dict[int, Entries] = {site_of(entry): {} for entry, _ in removed + added}
        for entry, row in entries.items():
            changed.get(site_of(entry), {})[entry] = row
        replaced = [(site,) for site in {site_of(entry) for entry, _ in removed}]
        self.execute_many(f"DELETE FROM terms_{scope} WHERE site = ?", replaced)
        self.execute_many(
            f"REPLACE INTO terms_{scope} VALUES (?, ?)",
            [(site, _packed(own)) for site, own in sorted(changed.items()) if own],
        )
        # Last, and in order: SQLite writes its index out anew after any other statement.
        index = f"search_{scope}"
        self.execute_many(
            f"INSERT INTO {index} ({index}, rowid, terms) VALUES ('delete', ?, ?)", removed
        )
        self.execute_many(f"INSERT INTO {index} (rowid, terms) VALUES (?, ?)", added)
        if removed:
            pages = math.ceil(sum(len(row) for _, row in removed) / _PAGE_BYTES)
            self._merge(scope, pages * _PAGES_MERGED)
        return len(replaced)

    def compact(self, scope: Scope) -> None:
        """Begin to merge the whole index. `reindex` goes on with that, so no one waits for long."""
        self._merge(scope, -_PAGES_MERGED)

    def _merge(self, scope: Scope, pages: int) -> None:
        index = f"search_{scope}"
        self.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)", [pages])

    def tidy(self) -> None:
        """Keep the write-ahead log smaller than the database. The next write cuts it short."""
        with suppress(OSError, sqlite3.OperationalError):  # as SQLite does with its own tries
            log = Path(f"{self._path.resolve()}-wal").stat().st_size
            if log > max(_SMALL_LOG_BYTES, self._path.stat().st_size / 2):
                self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def matching(self, scope: Scope, needles: Sequence[Sequence[str]]) -> Statement:
        return sqlite_terms.matching(scope, needles)

    def matching_by_range(
        self, scope: Scope, needles: Sequence[Sequence[str]], after: int
    ) -> Iterable[Statement]:
        query, values = self.matching(scope, needles)
        return [(f"{query} AND rowid > {after:d}", values)]


def _lacking(these: Entries, others: Entries) -> list[tuple[int, str]]:
    """Those of `these` that `others` lack, in order, and as the index takes them."""
    lacking = ((entry, row) for entry, row in these.items() if others.get(entry) != row)
    return sorted((entry, sqlite_terms.with_pairs(row)) for entry, row in lacking)


def _packed(entries: Entries) -> bytes:
    return zstd.compress(msgpack.packb(entries), 1)


def _unpacked(packed: bytes) -> Entries:
    try:
        return dict(msgpack.unpackb(zstd.decompress(packed), strict_map_key=False))
    except zstd.ZstdError as error:
        raise ValueError(error) from None  # as other damage is


def _insert(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({','.join('?' * len(columns))})"


def _connect(name: Path | str, *, uri: bool = False) -> sqlite3.Connection:
    # A connection may be handed to a thread, but is never used by two at once.
    return sqlite3.connect(
        name, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=uri
    )


def _reader(uri: str, locking: str = "NORMAL") -> sqlite3.Connection:
    """With EXCLUSIVE locking, the index of the write-ahead log is kept in memory."""
    connection = _connect(uri, uri=True)
    try:
        connection.executescript(
            f"PRAGMA locking_mode = {locking}; PRAGMA query_only = 1; PRAGMA temp_store = MEMORY;"
            " SELECT count(*) FROM sqlite_master"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _is_unwritable(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_UNWRITABLE)
