"""What a plan's files show of an input that failed: its last good rows, or a row that says so."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from aggregator.export.harvest_formats import Record
from aggregator.export.row_keys import DigestSet, identity

_FAILED = "the input failed: "


def stand_in(failure: Record, columns: Iterable[str]) -> Record:
    """The row for a failed input. `failure` has its reason as `error`, and its own `fields`."""
    record = {**failure, "error": _FAILED + failure["error"]}
    if blank := dict.fromkeys(columns):
        return record | {"fields": blank | record["fields"]}
    del record["fields"]
    return record | {"nodes": []}


def is_stand_in(record: Record) -> bool:
    return "input" in record and str(record.get("error")).startswith(_FAILED)


def with_last_good_rows(
    fresh: Iterable[Record],
    last: Path,
    failures: Mapping[str, Record],
    key: Sequence[str],
    columns: Iterable[str],
) -> Iterator[Record]:
    """A run's records, then for each failed input what only the `last` file has, as `stale`."""

    def row(record: Record) -> bytes:
        if key:
            return identity(key, record)
        return identity(list(record.get("fields", ())), record) + ascii(record["input"]).encode()

    replaced: Counter[str] = Counter()
    unseen = dict(failures)
    with closing(DigestSet()) as seen:
        for record in fresh:
            if key or record.get("input") in failures:
                seen.add(row(record))
            if not key:  # a changed row can then be told only by its place
                replaced[record.get("input", "")] += 1
            yield record
        for record in _rows_of(failures, last):
            name = record["input"]
            replaced[name] -= 1
            if replaced[name] < 0 and row(record) not in seen:
                unseen.pop(name, None)
                yield {**record, "stale": failures[name]["error"]}
    yield from (stand_in(failure, columns) for failure in unseen.values())


def in_order_of(inputs: Sequence[str], records: Iterable[Record]) -> Iterator[Record]:
    """Sorted on disk. A record that names no input stays behind the one before it."""
    places, place = {name: n for n, name in enumerate(inputs)}, 0
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE records (place, line)")
        for record in records:
            place = places.get(record.get("input", ""), place)
            db.execute("INSERT INTO records VALUES (?, ?)", (place, json.dumps(record)))
        for (line,) in db.execute("SELECT line FROM records ORDER BY place, rowid"):
            yield json.loads(line)


def _rows_of(inputs: Mapping[str, Record], path: Path) -> Iterator[Record]:
    """A damaged line is no good row."""
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with suppress(KeyError, TypeError, ValueError):
                record = json.loads(line)
                if record["input"] in inputs and not is_stand_in(record):
                    yield record
