"""The rows that earlier runs stored, for a run that adds only new ones."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from aggregator import limits
from aggregator.errors import InputError
from aggregator.export.harvest_formats import Record
from aggregator.export.row_keys import DigestSet, digest, filled, has_key, identity


class StoredRows:
    """A row that was stored with an `error` is not known, so that it is tried again."""

    def __init__(self, path: Path, key: Sequence[str]) -> None:
        self._path, self._key = path, key
        self._known, self._failed = DigestSet(), DigestSet()
        # Of failed rows whose key was to come from their details: the fields that they have.
        self._keyless_shapes: set[tuple[str, ...]] = set()
        self._sought: set[bytes] = set()
        recently = (datetime.now(UTC) - timedelta(limits.SEEK_FAILED_ROWS_DAYS)).isoformat()
        names: set[str] = set()
        for record in self._records():
            fields = record.get("fields") or {}
            names.update(fields)
            row = identity(key, record)
            if not record.get("error"):
                self._known.add(row)
                continue
            self._failed.add(row)
            if str(record["time"]) > recently:
                self._sought.add(row)
            if not has_key(key, fields):
                self._keyless_shapes.add(tuple(filled(fields)))
        if names and (missing := [name for name in key if name not in names]):
            raise InputError(
                f"only=new: the rows in {path} have no {missing[0]!r}, which is in the plan's key. "
                "Move that file, or run once without only=new to replace it"
            )

    def knows(self, record: Record) -> bool:
        return identity(self._key, record) in self._known

    @property
    def seeks_more(self) -> bool:
        """Whether a row that failed lately is yet to be met again."""
        return bool(self._sought)

    def meet(self, record: Record) -> bool:
        """Returns whether it is news. Failing again is none."""
        row = identity(self._key, record)
        if self._sought:
            self._sought.difference_update(self._if_it_had_failed(record))
        return row not in self._known and not (record.get("error") and row in self._failed)

    def merged(self, news: Callable[[], Iterator[Record]]) -> Iterator[Record]:
        """The rows stored by now, without the failed ones that `news` mends, and then the news."""
        with closing(DigestSet()) as mended, closing(DigestSet()) as seen:
            for record in news():
                if not record.get("error"):
                    for row in self._if_it_had_failed(record):
                        mended.add(row)
            for record in self._records():
                row = identity(self._key, record)
                if not (record.get("error") and row in mended):
                    seen.add(row)
                    yield record
            yield from (record for record in news() if seen.add(identity(self._key, record)))

    def close(self) -> None:
        self._known.close()
        self._failed.close()

    def _if_it_had_failed(self, record: Record) -> Iterator[bytes]:
        """The identities that it may have been stored by."""
        yield identity(self._key, record)
        fields = record.get("fields") or {}
        for shape in self._keyless_shapes:
            yield digest([{name: fields.get(name) for name in shape}])

    def _records(self) -> Iterator[Record]:
        if not self._path.exists():
            return
        with self._path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield self._parse(line, number)

    def _parse(self, line: bytes, number: int) -> Record:
        try:
            record = json.loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict) or not {"url", "record", "time"} <= record.keys():
            raise InputError(
                f"only=new: line {number} of {self._path} is damaged: mend or delete it"
            )
        return record
