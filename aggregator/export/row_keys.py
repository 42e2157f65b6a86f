"""Telling one row from another by a plan's `key`, in flat memory."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from aggregator.errors import StorageError

_encode = json.JSONEncoder(sort_keys=True, default=str).encode


def has_key(key: Sequence[str], fields: Mapping[str, Any]) -> bool:
    return all(fields.get(name) not in (None, "", []) for name in key)


def identity(key: Sequence[str], record: Mapping[str, Any]) -> bytes:
    """A row with a blank in its key is known by all its values, and other harvests by nodes.

    Rows that lack their details may look alike, so the address that failed tells those apart.
    """
    if (fields := record.get("fields")) is None:
        return digest([record.get("record"), record.get("nodes")])
    if has_key(key, fields):
        return digest({name: fields[name] for name in key})
    return digest([filled(fields), *filter(None, [failed_address(record)])])


def failed_address(record: Mapping[str, Any]) -> str:
    """The page or file that its `error` names."""
    return str(record.get("error") or "").partition(": ")[0]


def filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def digest(value: object) -> bytes:
    return hashlib.blake2b(_encode(value).encode(), digest_size=16).digest()


class DigestSet:
    """A set that spills to a temporary file."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE digests (digest BLOB PRIMARY KEY) WITHOUT ROWID")

    def add(self, digest: bytes) -> bool:
        """Returns whether it is new."""
        return self._execute("INSERT OR IGNORE INTO digests VALUES (?)", digest).rowcount == 1

    def __contains__(self, digest: bytes) -> bool:
        return bool(self._execute("SELECT 1 FROM digests WHERE digest = ?", digest).fetchone())

    def close(self) -> None:
        self._db.close()

    def _execute(self, statement: str, digest: bytes) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, (digest,))
        except sqlite3.OperationalError as error:
            raise StorageError(f"can't keep the rows' keys in a temporary file: {error}") from None
