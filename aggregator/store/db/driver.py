"""What differs between the two databases, and waiting for a server that has gone away."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar, get_args

from aggregator.errors import StorageError

Row = tuple[Any, ...]
Scope = Literal["head", "whole", "posts"]
"""A full-text index: of each site's topics, title and description, of all its text, or of posts."""
SCOPES: tuple[Scope, ...] = get_args(Scope)
Entries = dict[int, str]
"""By each id in a full-text index, its row of terms, each with a space on either side."""
Statement = tuple[str, list[object]]
"""SQL, and the values of its placeholders."""
IfLocked = Literal["wait", "skip", "fail"]
"""What to do about a row that another transaction has locked. To fail is to raise `Contended`."""


class Interrupted(StorageError):
    """The connection broke, or the transaction was given up. It is worth trying again."""


class Contended(Interrupted):
    """A transaction can't go on beside others. It is to be run again, alone."""


class Unwritable(StorageError):
    """The disk is full, or we may only read."""


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchall(self) -> list[Row]: ...


class Driver(Protocol):
    name: str
    """For messages, so without a password."""
    types: Mapping[str, str]
    """What stands for the placeholders of the schema."""
    now: str
    """SQL for the database's clock, in seconds since 1970."""
    errors: type[Exception]
    has_one_writer: bool

    def explain(self, error: Exception) -> StorageError: ...

    def execute(self, sql: str, values: Sequence[object] = ()) -> Cursor: ...

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None: ...

    def insert_missing(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Those whose first column, a unique one, has a new value. Their ids follow their order."""

    def stream(self, sql: str, values: Sequence[object]) -> Iterator[Row]: ...

    def is_busy(self) -> bool:
        """Whether `begin` would have to wait, as far as can be told at no cost."""

    def begin(self) -> None: ...

    def lock(self, *, shared: bool = False) -> None:
        """Shut out every other transaction that locks, unless both share, until this one ends."""

    def lock_names(self, names: Collection[str]) -> None:
        """Shut out the transactions that lock any of the same names, until this one ends."""

    def for_update(self, table: str, if_locked: IfLocked = "wait") -> str:
        """The end of a query that locks the rows which it finds in `table`."""

    def rollback(self) -> None: ...

    def close(self) -> None: ...

    def version(self) -> int: ...

    def prepare(self) -> None:
        """Called once the format is known to be one that we may write."""

    def set_version(self, version: int) -> None: ...

    def exporting(self) -> AbstractContextManager[None]:
        """Shut out the exports of other machines."""

    def show_presence(self, worker: int) -> None:
        """Take a lock that ends with this process."""

    def has_died(self, worker: int, seen_at: float) -> bool: ...

    def indexed(self, scope: Scope, sites: Sequence[int]) -> Entries:
        """The entries of these sites."""

    def reindex(self, scope: Scope, sites: Sequence[int], entries: Entries) -> int:
        """Make `entries` those of `sites`. Returns how many of them had some replaced."""

    def compact(self, scope: Scope) -> None:
        """Get back the room of entries that were replaced."""

    def tidy(self) -> None:
        """Put away what many writes have left behind. Not within a transaction."""

    def matching(self, scope: Scope, needles: Sequence[Sequence[str]]) -> Statement:
        """A query for the id, as `entry`, of those with a phrase of each needle."""

    def matching_by_range(
        self, scope: Scope, needles: Sequence[Sequence[str]], after: int
    ) -> Iterable[Statement]:
        """Those above `after`, in parts of rising ids. Each is quick to give its first few."""


logger = logging.getLogger(__name__)

T = TypeVar("T")

_SECONDS = 90.0
_SECONDS_WHEN_ENDING = 1.0
_REST_SECONDS = 0.5


class Reconnector:
    """Runs work again while the connection is lost, for as long as a restart may take."""

    def __init__(self) -> None:
        self._seconds = _SECONDS

    def retry(self, work: Callable[[], T]) -> T:
        failures, since = 0, 0.0
        while True:
            try:
                return work()
            except Interrupted as error:
                failures += 1
                since = since or time.monotonic()
                if time.monotonic() - since > self._seconds:
                    self.stop_waiting()  # or each step of closing down would wait as long again
                    raise
                # One failure says little: an idle connection may have outlived a restart.
                if failures == 2 and self._seconds == _SECONDS:
                    logger.warning("Waiting for the database: %s", error)
                time.sleep(_REST_SECONDS if failures > 1 else 0)

    def stop_waiting(self) -> None:
        """Give up within a second from now on, since the process is ending."""
        self._seconds = _SECONDS_WHEN_ENDING


@cache
def reconnector_for(location: Path | str) -> Reconnector:
    """The one that all of a process's connections to `location` share."""
    return Reconnector()
