"""Undoing a Content-Encoding. libcurl could, but it does not tell when a stream lacks its end."""

import gzip
import io
import zlib
from contextlib import suppress

import brotli

from aggregator import limits
from aggregator.net.messages import FetchError

ACCEPT_ENCODING = "gzip, deflate, br"

_GZIP_MAGIC = b"\x1f\x8b"


def decompress(body: bytes, content_encoding: str, most: int) -> tuple[bytes, str]:
    """The first `most` bytes of the content, and what is wrong with the stream, if anything."""
    names = content_encoding.lower().replace(",", " ").split()
    if len(names) > limits.CONTENT_ENCODINGS:
        raise FetchError(f"compressed {len(names)} times over")
    damage = ""
    for name in reversed(names if body else ()):
        try:
            if name in ("gzip", "x-gzip"):
                body, ended = _gunzip(body, most)
            elif name == "deflate":
                body, ended = _inflate(body, most)
            elif name == "br":
                body, ended = _unbrotli(body, most)
            elif name in ("zstd", "compress"):
                raise FetchError(f"compressed with {name}, which we did not offer to read")
            else:  # such as "none" or "utf-8"
                continue
        except (zlib.error, brotli.error):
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
        stream = zlib.decompressobj(32 + zlib.MAX_WBITS)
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
