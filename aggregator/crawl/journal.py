"""Letting a long visit carry on where it was stopped.

A visit keeps its progress in the journal's tables. A checkpoint holds only the entries set since
the one before it, so together they cost no more than the tables do.
"""

import json
import time
import zlib
from collections import UserDict
from collections.abc import Callable, Mapping, MutableMapping
from typing import Any, TypeVar

from aggregator import __version__, limits
from aggregator.crawl.batching import wait_until_writable
from aggregator.models.outcomes import Claim
from aggregator.store.queue.checkpoints import Checkpoints

V = TypeVar("V")


class _Table(UserDict[str, V]):
    """Notes which entries are set. None may be deleted, or changed in place."""

    def __init__(self, saved: dict[str, V]) -> None:
        self.data = saved
        self.unsaved: dict[str, V] = {}

    def __setitem__(self, key: str, value: V) -> None:
        self.data[key] = self.unsaved[key] = value


class Journal:
    def __init__(self, claim: Claim, store: Checkpoints | None) -> None:
        """Takes up the stored checkpoints of the same task. A one-page visit has none."""
        self._store = store if claim.pages > 1 else None
        self._site = claim.id
        self._task = [__version__, claim.domain, claim.pages, [str(url) for url in claim.entries]]
        self._steps, self._saved_at = 0, time.monotonic()
        self.start_afresh()
        if self._store:
            self._restore(self._store.load(claim.id))

    def start_afresh(self) -> None:
        """Forget all progress, and the tables that have been given out."""
        self._saved: dict[str, dict[str, Any]] = {}
        self._tables: dict[str, _Table[Any]] = {}
        self._parts = self._checksum = 0

    def table(
        self, name: str, entries: Mapping[str, V], revive: Callable[[Any], V] = lambda value: value
    ) -> MutableMapping[str, V]:
        """What was saved under `name`, and then `entries`. `revive` makes a value of its JSON."""
        if not self._store:
            return dict(entries)
        table = _Table({key: revive(value) for key, value in self._saved.pop(name, {}).items()})
        table.update(entries)
        self._tables[name] = table
        return table

    async def step_done(self) -> None:
        """Say that the tables agree with one another, and so may be saved."""
        self._steps += 1
        waited = time.monotonic() - self._saved_at
        if not self._store or (
            self._steps < limits.CHECKPOINT_PAGES and waited < limits.CHECKPOINT_SECONDS
        ):
            return
        await wait_until_writable(self._store.db)
        tables = {name: table.unsaved for name, table in self._tables.items()}
        part = {"task": self._task, "after": self._checksum, "at": time.time(), "tables": tables}
        content = zlib.compress(json.dumps(part).encode(), 1)
        self._store.save(self._site, self._parts, content)
        self._count(content)
        for unsaved in tables.values():
            unsaved.clear()
        self._steps, self._saved_at = 0, time.monotonic()

    def _restore(self, contents: list[bytes]) -> None:
        """Read up to the first part that is damaged, or does not follow from the one before."""
        saved_at = 0.0
        for content in contents:
            try:
                part = json.loads(zlib.decompress(content))
            except (zlib.error, TypeError, ValueError):
                break
            if (part["task"], part["after"]) != (self._task, self._checksum):
                break
            for name, entries in part["tables"].items():
                self._saved.setdefault(name, {}).update(entries)
            self._count(content)
            saved_at = part["at"]
        if abs(time.time() - saved_at) > limits.CHECKPOINT_DAYS * 86400:
            self.start_afresh()

    def _count(self, content: bytes) -> None:
        self._parts += 1
        self._checksum = zlib.crc32(content)
