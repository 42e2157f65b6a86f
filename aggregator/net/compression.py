"""Undoing a Content-Encoding. libcurl could, but it does not tell when a stream lacks its end."""

import zlib

import brotli

from aggregator import limits
from aggregator.net.messages import FetchError

ACCEPT_ENCODING = "gzip, deflate, br"

_GZIP_MAGIC = b"\x1f\x8b"


def decompress(body: bytes, content_encoding: str, most: int) -> tuple[bytes, bool]:
    """The first `most` bytes of the content, and whether the stream came to its end."""
    names = content_encoding.lower().replace(",", " ").split()
    if len(names) > limits.CONTENT_ENCODINGS:
        raise FetchError(f"compressed {len(names)} times over")
    is_whole = True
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
            raise FetchError(f"the answer is not valid {name}") from None
        is_whole = is_whole and ended
    return body, is_whole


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


def _inflate(data: bytes, most: int) -> tuple[bytes, bool]:
    has_header = data[:1] and data[0] & 0x0F == zlib.DEFLATED  # some servers leave it out
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return stream.decompress(data, most), stream.eof


def _unbrotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most)[:most], stream.is_finished()
