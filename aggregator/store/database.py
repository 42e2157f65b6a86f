"""A connection, with transactions, one kind of error and a format version."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from aggregator.errors import StorageError
from aggregator.store.full_text import SqliteFullText
from aggregator.store.schema import MIGRATIONS

FILE_NAME = "aggregator.db"
Row = tuple[Any, ...]


def marks(values: Sequence[object]) -> str:
    """The placeholders for `IN (...)`."""
    return ",".join("?" * len(values)) or "NULL"


class Database:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self.full_text = SqliteFullText(self)
        with self._errors():
            # A connection may be handed to a thread, but is never used by two at once.
            self._connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def another(self) -> "Database":
        """A second connection, for another thread."""
        return Database(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, *values: object) -> int:
        """Returns the number of rows changed."""
        try:
            return self._connection.execute(sql, values).rowcount
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._errors():
            self._connection.executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[Row]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def stream(self, sql: str, *values: object) -> Iterator[Row]:
        with self._errors():
            yield from self._connection.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    def fact(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM facts WHERE name = ?", name)
        return value

    def set_fact(self, name: str, value: str) -> None:
        self.run(
            "INSERT INTO facts VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            name,
            value,
        )

    def _migrate(self) -> None:
        version = self._version()
        self.run("PRAGMA journal_mode = WAL")
        # With WAL, a power cut can lose the last few sites but can't corrupt the file.
        self.run("PRAGMA synchronous = NORMAL")
        # Each site touches the same index pages, so rarer checkpoints write far less.
        self.run("PRAGMA wal_autocheckpoint = 8000")
        if version == len(MIGRATIONS):
            return
        with self.transaction():
            for step in MIGRATIONS[self._version() :]:
                sql = step.format(
                    serial="INTEGER PRIMARY KEY",
                    unique_serial="INTEGER PRIMARY KEY AUTOINCREMENT",
                    full_text=SqliteFullText.SCHEMA,
                    bytes="BLOB",
                    clustered="WITHOUT ROWID",
                )
                for statement in sql.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise StorageError(
                f"{self.name} has format {version}, from a newer release of Aggregator than "
                f"this one, which reads up to format {len(MIGRATIONS)}: upgrade Aggregator"
            )
        return version

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> StorageError:
        return StorageError(f"the database {self.name} failed: {error}")
