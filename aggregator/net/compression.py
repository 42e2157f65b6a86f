"""Undoing a Content-Encoding. libcurl could, but it does not tell when a stream lacks its end."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import brotli
from zlib_ng import zlib_ng

from aggregator import limits
from aggregator.net.messages import FetchError

ACCEPT_ENCODING = "gzip, deflate, br"

_GZIP_MAGIC = b"\x1f\x8b"
_PIECE_BYTES = 2**18


def encoding_names(content_encoding: str) -> list[str]:
    """The compressions, in the order applied. Such as "none" or "utf-8" mean nothing."""
    names = content_encoding.lower().replace(",", " ").split()
    if len(names) > limits.CONTENT_ENCODINGS:
        raise FetchError(f"compressed {len(names)} times over")
    return [n for n in names if n in ("gzip", "x-gzip", "deflate", "br", "zstd", "compress")]


def _not_offered(name: str) -> FetchError:
    return FetchError(f"compressed with {name}, which we did not offer to read")


class Decompressor:
    """Undoes one compression piece by piece, in little memory however much comes of it."""

    def __init__(self, name: str, check_size: Callable[[int], None]) -> None:
        """`check_size` is told how much has come out so far, and may raise."""
        if name in ("zstd", "compress"):
            raise _not_offered(name)
        self._name, self._check_size = name, check_size
        self._brotli = brotli.Decompressor() if name == "br" else None
        self._zlib: zlib._Decompress | None = None
        self._size = 0

    @property
    def is_finished(self) -> bool:
        return bool(self._brotli.is_finished() if self._brotli else self._zlib and self._zlib.eof)

    def feed(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        try:
            for chunk in chunks:
                for piece in self._unbrotli(chunk) if self._brotli else self._inflate(chunk):
                    self._size += len(piece)
                    self._check_size(self._size)
                    yield piece
        except (zlib.error, brotli.error):
            raise FetchError(f"the answer is not valid {self._name}") from None

    def _unbrotli(self, data: bytes) -> Iterator[bytes]:
        while self._brotli and not self.is_finished:
            if not (piece := self._brotli.process(data, output_buffer_limit=_PIECE_BYTES)):
                return
            yield piece
            data = b""

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._zlib is None or self._zlib.eof:  # gzip may have several members
                if self._zlib and not data.strip():
                    return
                is_bare = self._name == "deflate" and data[0] & 0x0F != zlib.DEFLATED
                self._zlib = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else 32 + zlib.MAX_WBITS)
            while not self._zlib.eof and (piece := self._zlib.decompress(data, _PIECE_BYTES)):
                yield piece
                data = self._zlib.unconsumed_tail
            data = self._zlib.unused_data


def decompress(body: bytes, content_encoding: str, most: int) -> tuple[bytes, str]:
    """The first `most` bytes of the content, and what is wrong with the stream, if anything."""
    names = encoding_names(content_encoding)
    damage = ""
    for name in reversed(names if body else ()):
        try:
            if name in ("gzip", "x-gzip"):
                body, ended = _gunzip(body, most)
            elif name == "deflate":
                body, ended = _inflate(body, most)
            elif name == "br":
                body, ended = _unbrotli(body, most)
            else:
                raise _not_offered(name)
        except (zlib.error, zlib_ng.error, brotli.error):  # type: ignore[misc]
            if not (name.endswith("gzip") and (body := _gunzip_unchecked(body, most))):
                raise FetchError(f"the answer is not valid {name}") from None
            damage, ended = "the answer's gzip checksum is wrong", True
        if not ended:
            damage = "the connection broke off in the middle of compressed data"
    return body, damage


def _gunzip(data: bytes, most: int) -> tuple[bytes, bool]:
    """Reads one member after another, and leaves out any junk that follows them."""
    content = b""
    for _ in range(limits.GZIP_MEMBERS):
        stream = zlib_ng.decompressobj(32 + zlib.MAX_WBITS)  # twice as fast as zlib
        content += stream.decompress(data, most - len(content))
        data = stream.unused_data
        if not data.startswith(_GZIP_MAGIC) or len(content) >= most:
            return content, stream.eof
    return content, False


def _gunzip_unchecked(data: bytes, most: int) -> bytes:
    """What precedes a wrong checksum, which browsers don't look at. Nothing, for other damage."""
    content = bytearray()
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream, suppress(zlib.error, EOFError):
        try:
            while piece := stream.read1(most - len(content)):
                content += piece
        except gzip.BadGzipFile:
            return bytes(content)
    return b""


def _inflate(data: bytes, most: int) -> tuple[bytes, bool]:
    has_header = data[:1] and data[0] & 0x0F == zlib.DEFLATED  # some servers leave it out
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return stream.decompress(data, most), stream.eof


def _unbrotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most)[:most], stream.is_finished()
