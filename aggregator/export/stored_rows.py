"""The rows that earlier runs stored, for a run that adds only new ones."""

import json
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from aggregator import limits
from aggregator.errors import InputError
from aggregator.export.failed_inputs import is_stand_in
from aggregator.export.harvest_formats import Record
from aggregator.export.row_keys import DigestSet, digest, failed_address, filled, has_key, identity


class StoredRows:
    """A row that was stored with an `error` is not known, so that it is tried again."""

    def __init__(self, path: Path, key: Sequence[str]) -> None:
        self._path, self._key = path, key
        self._known, self._failed = DigestSet(), DigestSet()
        # Failed rows whose key was to come from their details are found again by the address
        # that failed, or by the fields that they have.
        self._by_address: dict[str, list[bytes]] = {}
        self._by_fields: dict[bytes, bytes] = {}
        self._keyless_shapes: set[tuple[str, ...]] = set()
        self._mended: set[bytes] = set()
        self._sought: set[bytes] = set()
        self.inputs: set[str] = set()
        """Those that have rows here."""
        self.unfinished: set[str] = set()
        """The inputs that failed, and may have unread rows behind the known ones."""
        recently = (datetime.now(UTC) - timedelta(limits.SEEK_FAILED_ROWS_DAYS)).isoformat()
        names: set[str] = set()
        for record in self._records():
            if is_stand_in(record) or record.get("stale"):
                self.unfinished.add(record.get("input", ""))
            if is_stand_in(record):
                continue
            self.inputs.add(record.get("input", ""))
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
                self._by_address.setdefault(failed_address(record), []).append(row)
                self._by_fields[digest(filled(fields))] = row
        self._forget_common_fields()
        if names and (missing := [name for name in key if name not in names]):
            raise InputError(
                f"only=new: the rows in {path} have no {missing[0]!r}, which is in the plan's key. "
                "Move that file, or run once without only=new to replace it"
            )

    def knows(self, record: Record) -> bool:
        return identity(self._key, record) in self._known

    def has_failed(self, record: Record) -> bool:
        return identity(self._key, record) in self._failed

    def mend(self, address: str) -> None:
        """It was read, so the rows that lacked it are replaced, if only by known ones."""
        rows = self._by_address.pop(address, ())
        self._mended.update(rows)
        self._sought.difference_update(rows)

    @property
    def needs_tidying(self) -> bool:
        """Whether some failure is on record that this run may have put right."""
        return bool(self._mended or self.unfinished)

    def seeks_more(self, input_name: str) -> bool:
        """Whether a row that failed lately is yet to be met, or this input was never read whole.

        The known rows of a new input are another's, and say nothing of those behind them.
        """
        is_new = bool(input_name) and input_name not in self.inputs
        return bool(self._sought) or is_new or input_name in self.unfinished

    def meet(self, record: Record) -> bool:
        """Returns whether it is news. Failing again is none."""
        row = identity(self._key, record)
        if record.get("error"):  # its page may have been read, and still have given nothing
            self._mended.discard(row)
        if self._sought:
            self._sought.difference_update(self._if_it_had_failed(record))
        return row not in self._known and not (record.get("error") and row in self._failed)

    def merged(self, news: Callable[[], Iterator[Record]], run: Container[str]) -> Iterator[Record]:
        """The rows stored by now, without the failed ones that `news` mends, and then the news.

        What marks an input as failed is taken away if it was `run` again, or has no rows.
        """
        with closing(DigestSet()) as mended, closing(DigestSet()) as seen:
            for row in self._mended:
                mended.add(row)
            for record in news():
                if not record.get("error"):
                    for row in self._if_it_had_failed(record):
                        mended.add(row)
            for record in self._records():
                name = record.get("input", "")
                if is_stand_in(record):
                    if name not in run and name in self.inputs:
                        yield record
                    continue
                if name in run and "stale" in record:
                    record = {k: value for k, value in record.items() if k != "stale"}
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
        yield from filter(None, map(self._by_fields.get, self._parts(record)))

    def _forget_common_fields(self) -> None:
        """Values that a good row has too, such as a category, can't tell which row had failed."""
        for record in self._records() if self._by_fields else ():
            for part in () if record.get("error") else self._parts(record):
                self._by_fields.pop(part, None)

    def _parts(self, record: Record) -> Iterator[bytes]:
        fields = record.get("fields") or {}
        for shape in self._keyless_shapes:
            yield digest({name: fields.get(name) for name in shape})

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
