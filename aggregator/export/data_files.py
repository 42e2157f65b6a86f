"""The static site's data, cut into small files so that a page loads little. `data.js` reads them.

A file is a script, since a page opened from file:// may not fetch. It holds JSON, deflated and in
Base64. A *sequence* is looked up by number, and a *table* by key.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from itertools import islice
from typing import TypeVar

from aggregator.export.ownership import MARK

FOLDER = "search"
MANIFEST = "search-index.js"

_Item = TypeVar("_Item")
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class DataFiles:
    def __init__(self, write: Callable[[str, Iterable[str]], None]) -> None:
        self._write = write
        self._version = sha256()
        self._sizes: dict[str, int] = {}

    def add(self, name: str, value: object) -> None:
        self._add_json(name, _to_json(value))

    def add_sequence(self, name: str, values: Iterable[object], in_a_file: int) -> None:
        self._sizes[name] = in_a_file
        for number, some in enumerate(batches(values, in_a_file)):
            self.add(f"{name}-{number}", some)

    def add_table(self, name: str, rows: Iterable[tuple[str, object]], file_chars: int) -> None:
        """`rows` are in `key_order`. One that is longer than `file_chars` has a file to itself."""
        key_ranges = []
        for number, some in enumerate(_filled(rows, file_chars)):
            key_ranges.append((some[0][0], some[-1][0]))
            self._add_json(f"{name}-{number}", f"[{','.join(row for _, row in some)}]")
        self.add(f"{name}-keys", key_ranges)

    def finish(self) -> None:
        """The version keeps a browser from mixing these files with older ones in its cache."""
        manifest = {"version": self._version.hexdigest()[:8], "sizes": self._sizes}
        self._write(MANIFEST, _script(_to_json(manifest)))

    def _add_json(self, name: str, text: str) -> None:
        packed = zlib.compress(text.encode(errors="replace"))
        self._version.update(packed)
        self._write(f"{FOLDER}/{name}.js", _script(f'"{b64encode(packed).decode()}"'))


def key_order(key: str) -> bytes:
    """As JavaScript compares strings."""
    return key.encode("utf-16-be", "replace")


def batches(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def _filled(rows: Iterable[tuple[str, object]], most: int) -> Iterator[list[tuple[str, str]]]:
    """For each file, its keys with their rows as JSON."""
    some: list[tuple[str, str]] = []
    chars = 0
    for key, value in rows:
        row = _to_json([key, value])
        if some and chars + len(row) > most:
            yield some
            some, chars = [], 0
        some.append((key, row))
        chars += len(row)
    if some:
        yield some


def _script(value: str) -> list[str]:
    return [f"/* {MARK} */\ndocument.currentScript.data = {value};\n"]
