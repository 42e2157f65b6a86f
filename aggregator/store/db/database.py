"""A connection to either database, with transactions, one kind of error and a format version."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar

from aggregator.errors import InputError, StorageError
from aggregator.store.db.driver import Contended, Driver, Row, reconnector_for
from aggregator.store.db.schema import MIGRATIONS
from aggregator.store.db.sqlite import Sqlite

__all__ = ["FILE_NAME", "Database", "Row", "marks", "retry_on_disconnect"]

FILE_NAME = "aggregator.db"
_STATEMENT_END = re.compile(";(?! END| RETURN)")  # but not within a trigger
_MOST_NAMES = 200  # PostgreSQL has room for a few thousand locks in all


class _HasDatabase(Protocol):
    @property
    def db(self) -> "Database": ...


P = ParamSpec("P")
T = TypeVar("T")
Owner = TypeVar("Owner", bound=_HasDatabase)


def marks(values: Sequence[object]) -> str:
    """The placeholders for `IN (...)`."""
    return ",".join("?" * len(values)) or "NULL"


def retry_on_disconnect(
    method: Callable[Concatenate[Owner, P], T],
) -> Callable[Concatenate[Owner, P], T]:
    """For a method that can safely run twice: run it again if the database server restarts."""

    @wraps(method)
    def retrying(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return owner.db.retry(lambda: method(owner, *args, **kwargs))

    return retrying


def _driver(location: Path | str, *, read_only: bool) -> Driver:
    if isinstance(location, Path):
        return Sqlite(location, read_only=read_only)
    try:
        from aggregator.store.db.postgres import Postgres
    except ImportError:
        raise InputError(
            "PostgreSQL needs the extra `postgres`: pip install --prefer-binary 'psycopg[binary]'"
        ) from None
    return Postgres(location)


class Database:
    def __init__(self, location: Path | str, *, read_only: bool = False) -> None:
        """`location` is a SQLite file, or a PostgreSQL URL.

        With `read_only` it is neither created nor migrated, so `format` may be old, or 0.
        """
        self.location = location
        self._in_transaction = self._is_sharing = self._retrying = False
        self.reconnector = reconnector_for(location)
        self.driver = _driver(location, read_only=read_only)
        try:
            with self.errors():
                self.format = self._version()
                if not read_only:
                    self.driver.prepare()
                    self._migrate()
        except BaseException:
            self.close()
            raise

    @classmethod
    def for_reading(cls, location: Path | str) -> Self:
        """In today's format, on a disk that is full or read-only."""
        db = cls(location, read_only=True)
        try:
            with db.errors():
                if not db.is_current and isinstance(db.driver, Sqlite):
                    db.driver.move_to_memory()
                db._migrate()
        except BaseException:
            db.close()
            raise
        return db

    @property
    def is_current(self) -> bool:
        return self.format == len(MIGRATIONS)

    def is_still_good(self) -> bool:
        """Whether a connection that has been idle is worth as much as a new one."""
        try:
            return self.driver.version() == self.format
        except self.driver.errors:
            return False

    def another(self) -> "Database":
        """A second connection, for another thread."""
        return Database(self.location)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    def run(self, sql: str, *values: object) -> int:
        """Returns the number of rows changed."""
        return self._attempt(lambda: self.driver.execute(sql, values).rowcount)

    def insert(self, table: str, /, **row: object) -> None:
        values = list(row.values())
        self.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks(values)})", *values)

    def rows(self, sql: str, *values: object) -> list[Row]:
        return self._attempt(lambda: self.driver.execute(sql, values).fetchall())

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):
            with self.errors():
                self.driver.execute_many(sql, rows)

    def insert_many(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if rows:
            with self.errors():
                self.driver.insert_many(table, columns, rows)

    def stream(self, sql: str, *values: object) -> Iterator[Row]:
        with self.errors():
            yield from self.driver.stream(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, *, lock_later: bool = False) -> Iterator[None]:
        """It runs alone. With `lock_later`, only from a call to `driver.lock`."""
        if self._in_transaction:
            self.require_exclusive()
            yield
            return
        self._attempt(self.driver.begin)
        self._in_transaction = True
        try:
            with self.errors():
                if not lock_later:
                    self.driver.lock()
                yield
                self.driver.execute("COMMIT")
        except BaseException:
            self.driver.rollback()
            raise
        finally:
            self._in_transaction = False

    def share(self, work: Callable[[], T]) -> T:
        """Run `work` in a transaction beside others of this kind, or else again in one alone.

        It must lock the rows that it depends on, and change nothing but the database.
        """
        if self._in_transaction:
            return work()
        if not self.driver.has_one_writer:
            self._is_sharing = True
            try:
                with suppress(Contended), self.transaction(lock_later=True):
                    self.driver.lock(shared=True)
                    return work()
            finally:
                self._is_sharing = False
        with self.transaction():
            return work()

    def require_exclusive(self) -> None:
        """Before a step that is not safe beside other transactions. See `share`."""
        if self._is_sharing:
            raise Contended("the transaction needs the database to itself")

    def lock_names(self, names: Collection[str]) -> None:
        """Take turns with the transactions that lock any of the same names."""
        if len(names) > _MOST_NAMES:
            self.require_exclusive()
        elif names and self._is_sharing:
            self.driver.lock_names(names)

    def is_busy(self) -> bool:
        """Whether a transaction would now have to wait for someone else's."""
        with self.errors():
            return self.driver.is_busy()

    def retry(self, work: Callable[[], T]) -> T:
        """Run `work`, and again from its start for as long as a restart of the server may take."""
        if self._in_transaction or self._retrying:
            return work()
        self._retrying = True
        try:
            return self.reconnector.retry(work)
        finally:
            self._retrying = False

    def fact(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM facts WHERE name = ?", name)
        return value

    def set_fact(self, name: str, value: str) -> None:
        self.run(
            "INSERT INTO facts (name, value) VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            *(name, value),
        )

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Around direct use of the driver."""
        try:
            yield
        except self.driver.errors as error:
            raise self.driver.explain(error) from None

    def _attempt(self, statement: Callable[[], T]) -> T:
        if not (self._in_transaction or self._retrying):
            return self.retry(lambda: self._attempt(statement))
        try:
            return statement()
        except self.driver.errors as error:
            raise self.driver.explain(error) from None

    def _migrate(self) -> None:
        if self.is_current:
            return
        with self.transaction():
            for step in MIGRATIONS[self._version() :]:
                for statement in _STATEMENT_END.split(step.format_map(self.driver.types)):
                    self.run(statement)
            self.driver.set_version(len(MIGRATIONS))
        self.format = len(MIGRATIONS)

    def _version(self) -> int:
        version = self.driver.version()
        if version > len(MIGRATIONS):
            raise StorageError(
                f"{self.driver.name} has format {version}, from a newer release of Aggregator "
                f"than this one, which reads up to format {len(MIGRATIONS)}: upgrade Aggregator"
            )
        return version
