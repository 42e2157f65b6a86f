"""Making a file's next version by copying what stays the same."""

from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from shutil import copyfileobj
from typing import BinaryIO, Self

from aggregator.files import FileInUse, draft_of
from aggregator.store.export_cache import Spoilt

_CHUNK_BYTES = 2**20


class Splice(ExitStack):
    """Goes through a file from its start, and writes a draft of it if any part has changed."""

    def __init__(self, path: Path, *, afresh: bool) -> None:
        super().__init__()
        self.has_changed = afresh
        self._path = path
        self._old: BinaryIO = BytesIO()
        self._position = self._copied = 0

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            self._draft = opened.enter_context(draft_of(self._path).open("wb", _CHUNK_BYTES))
            if not self.has_changed:
                try:
                    self._old = opened.enter_context(self._path.open("rb"))
                except FileNotFoundError:
                    raise Spoilt(f"{self._path} was deleted as it was being copied") from None
                except PermissionError:
                    raise FileInUse(self._path) from None
            self.push(opened.pop_all())
        return self

    def keep(self, length: int) -> None:
        self._position += length

    def replace(self, length: int, new: bytes) -> None:
        """The next `length` bytes."""
        if length != len(new) or (new and self._read(self._position, length) != new):
            for start in range(self._copied, self._position, _CHUNK_BYTES):
                self._draft.write(self._read(start, min(_CHUNK_BYTES, self._position - start)))
            self._draft.write(new)
            self._copied = self._position + length
            self.has_changed = True
        self._position += length

    def keep_the_rest(self) -> None:
        if self.has_changed:
            self._old.seek(self._copied)
            copyfileobj(self._old, self._draft, _CHUNK_BYTES)

    def _read(self, start: int, length: int) -> bytes:
        self._old.seek(start)
        return self._old.read(length)
