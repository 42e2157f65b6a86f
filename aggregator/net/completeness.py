"""What an answer says of its own length, and whether its body bears that out."""

import re
from collections.abc import Mapping

_NUMBER = re.compile(r"\+?[0-9]{1,18}")
_BYTE_RANGE = re.compile(r"bytes[ =]*0-([0-9]{1,18})/([0-9]{1,18})")
_END_OF_PAGE = re.compile(rb"</html\s*>(?:\s*+(?><!--.*?-->))*+\s*+\Z", re.DOTALL | re.IGNORECASE)
_TAIL_BYTES = 2000


def is_chunked(headers: Mapping[str, str]) -> bool:
    return "chunked" in headers.get("transfer-encoding", "").lower()


def declared_length(headers: Mapping[str, str]) -> int | None:
    """The largest Content-Length, unless chunks say where the body ends."""
    if is_chunked(headers):
        return None
    lengths = re.findall(r"[^\s,]+", headers.get("content-length", ""))
    return max((int(text) for text in lengths if _NUMBER.fullmatch(text)), default=None)


def is_partial(status: int, headers: Mapping[str, str]) -> bool:
    """Whether a 206 leaves bytes out. A range in another unit is how some APIs number pages."""
    content_range = headers.get("content-range", "bytes").lower()
    if status != 206 or not content_range.startswith("bytes"):
        return False
    found = _BYTE_RANGE.fullmatch(content_range)
    return not (found and int(found[1]) + 1 == int(found[2]))


def ends_like_a_page(body: bytes) -> bool:
    """Whether `</html>` comes last, but for the comments that caches add."""
    return bool(_END_OF_PAGE.search(body[-_TAIL_BYTES:]))
