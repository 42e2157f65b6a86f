"""The folder of a plan's downloaded files, and what is remembered of each."""

import filecmp
import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aggregator import limits
from aggregator.files import file_stem, storage_errors, write_whole
from aggregator.urls import Url


class Copy(NamedTuple):
    """A file that was downloaded."""

    name: str
    time: float
    source: str
    """The digest of the address that it came from, after redirects."""
    conditions: dict[str, str]
    """The headers that ask that address whether it has changed."""


def digest(url: Url) -> str:
    return hashlib.sha256(str(url).encode()).hexdigest()[:16]


class FileStore:
    """A new file gets its name once it is whole. One that has changed waits for `commit`."""

    def __init__(self, plans: Path, name: str) -> None:
        """Nothing is written until there is a file."""
        self._folder = plans / f"{file_stem(name)}.files"
        self._state = self._folder / ".state"
        self._changed = self._state / "changed"

    def relative_path(self, copy: Copy) -> str:
        return f"{self._folder.name}/{copy.name}"

    def find(self, url: Url) -> Copy | None:
        with suppress(OSError, TypeError, ValueError):  # it is then downloaded again
            copy = Copy(**json.loads(self._record(url).read_bytes()))
            if copy.name == Path(copy.name).name and (self._folder / copy.name).is_file():
                return copy
        return None

    def draft(self, url: Url) -> Path:
        """An empty file to download to. Another run of the plan may want the same address."""
        path = self._state / f"{digest(url)}.{os.getpid()}.part"
        with storage_errors(self._folder):
            self._changed.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")
        return path

    def add(self, url: Url, draft: Path, copy: Copy) -> None:
        path, changed = self._folder / copy.name, self._changed / copy.name
        with storage_errors(path):
            changed.unlink(missing_ok=True)
            if not path.exists():
                draft.replace(path)
            elif not filecmp.cmp(draft, path, shallow=False):
                draft.replace(changed)
        write_whole(self._record(url), [json.dumps(copy._asdict())])

    def commit(self) -> None:
        """Replace the files that have changed, now that the run has succeeded."""
        for changed in list(self._changed.glob("*")):
            with storage_errors(path := self._folder / changed.name):
                changed.replace(path)
        for draft in list(self._state.glob("*.part")):  # of runs that were killed
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > limits.SAVED_FILE_SECONDS:
                    draft.unlink()

    def _record(self, url: Url) -> Path:
        return self._state / f"{digest(url)}.json"
