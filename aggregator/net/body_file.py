"""Writing an answer's body to disk as it arrives."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from aggregator import limits
from aggregator.files import storage_errors
from aggregator.net.completeness import declared_length
from aggregator.net.compression import Decompressor, encoding_names
from aggregator.net.messages import FetchError, Unreachable, media_type
from aggregator.urls import Url

_GZIP_TYPES = ("application/gzip", "application/x-gzip")


class BodyFile:
    """Raises FetchError for a body that is too large or unsound, and StorageError for the disk."""

    def __init__(self, path: Path, url: Url, headers: Mapping[str, str], most: int) -> None:
        self._path, self._most = path, most
        self._length = declared_length(headers)
        self._check_size(self._length or 0)
        names = encoding_names(headers.get("content-encoding", ""))
        kind = media_type(headers.get("content-type", ""))
        if kind in _GZIP_TYPES or url.path.endswith((".gz", ".tgz")):
            # Servers say this of a file that is itself an archive, which must stay one.
            names = [name for name in names if not name.endswith("gzip")]
        self._decompressors = [Decompressor(name, self._check_size) for name in reversed(names)]
        self._received = 0
        self._deadline = time.monotonic() + limits.SAVED_FILE_SECONDS
        with storage_errors(path):
            self._file = path.open("wb")

    def write(self, chunk: bytes) -> None:
        if time.monotonic() > self._deadline:
            raise FetchError(f"too slow: not complete in {limits.SAVED_FILE_SECONDS} seconds")
        room = len(chunk) if self._length is None else max(self._length - self._received, 0)
        if chunk[room:].strip():
            raise FetchError("the answer is longer than its Content-Length says")
        self._received += len(chunk)
        self._check_size(self._received)
        pieces: Iterable[bytes] = [chunk[:room]]
        for decompressor in self._decompressors:
            pieces = decompressor.feed(pieces)
        with storage_errors(self._path):
            for piece in pieces:
                self._file.write(piece)

    def finish(self) -> None:
        if not all(decompressor.is_finished for decompressor in self._decompressors):
            raise Unreachable("the connection broke off in the middle of compressed data")
        with storage_errors(self._path):
            self._file.close()

    def close(self) -> None:
        with suppress(OSError):  # what is unfinished is of no use
            self._file.close()

    def _check_size(self, size: int) -> None:
        if size > self._most:
            raise FetchError(f"larger than {self._most:,} bytes: raise DOWNLOAD_MAXSIZE")
