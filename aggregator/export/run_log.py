"""What an unfinished run of a plan has gathered, and where it can go on from."""

import json
import os
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from aggregator import limits
from aggregator.errors import CrawlError, StorageError
from aggregator.files import draft_of, json_line, remove, rename, write_text

_LINES_AT_ONCE = 16


def new_attempt() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


@dataclass
class Progress:
    attempt: str = field(default_factory=new_attempt)
    """Names this gathering among the partial files."""
    checkpoint: dict[str, Any] | None = None
    size: int = 0
    """The bytes of the records before the checkpoint."""
    time: float = 0
    """When `size` last grew."""
    appended: dict[str, int] = field(default_factory=dict)
    """For each feed that is appended to, the bytes of the records that it surely has."""


class RunLog:
    """The records of one command, in a file that only grows."""

    def __init__(self, folder: Path, command: str) -> None:
        self._path, self._progress_path = folder / f"{command}.jsonl", folder / f"{command}.json"
        self._lock = FileLock(folder / f"{command}.lock")
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise CrawlError("the same command is running already: wait for it to end") from None
        self._file = self._path.open("ab")
        self._write_error: StorageError | None = None
        self.size = self._file.tell()
        try:
            self.progress = Progress(**json.loads(self._progress_path.read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            self.progress = Progress()

    @property
    def can_resume(self) -> bool:
        progress = self.progress
        is_recent = time.time() - progress.time < limits.RESUME_SECONDS
        return progress.checkpoint is not None and is_recent and progress.size <= self.size

    def add(self, record: Mapping[str, Any]) -> None:
        if self._write_error:  # or the file would have a gap
            raise self._write_error
        try:
            self.size += self._file.write(json_line(record).encode(errors="replace"))
        except OSError as error:
            self._write_error = StorageError(f"can't write {self._path}: {error.strerror}")
            raise self._write_error from None

    def mark(self, checkpoint: dict[str, Any]) -> None:
        """It counts once it is saved."""
        if self.size > self.progress.size or not self.progress.time:
            self.progress.time = time.time()
        self.progress.checkpoint, self.progress.size = checkpoint, self.size

    def save(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())
        write_text(draft_of(self._progress_path), [json.dumps(vars(self.progress))], sync=True)
        rename(draft_of(self._progress_path), self._progress_path)

    def go_back(self, progress: Progress) -> None:
        """Drop the records after `progress`."""
        self.progress = progress
        self.save()
        self.size = self._file.truncate(progress.size)

    def lines(self, start: int = 0) -> Iterator[str]:
        """The whole ones, as a kill or a full disk may have cut the last."""
        self._file.flush()
        with self._path.open("rb") as file:
            file.seek(start)
            yield from (line.decode() for line in file if line.endswith(b"\n"))

    def records(self, start: int = 0) -> Iterator[dict[str, Any]]:
        lines = self.lines(start)
        try:
            while batch := ",".join(islice(lines, _LINES_AT_ONCE)):  # faster than one by one
                yield from json.loads(f"[{batch}]")
        except ValueError:
            raise StorageError(f"{self._path} is damaged: move it, to start afresh") from None

    def delete(self) -> None:
        self._file.close()
        remove(self._progress_path)
        remove(self._path)

    def close(self) -> None:
        with suppress(OSError):  # a failed write has been reported
            self._file.close()
        self._lock.release()


def delete_expired_logs(folder: Path) -> None:
    for path in folder.glob("*.jsonl"):
        with suppress(OSError, CrawlError):  # another run has it
            if time.time() - path.stat().st_mtime > limits.RESUME_SECONDS:
                log = RunLog(folder, path.stem)
                log.delete()
                log.close()
