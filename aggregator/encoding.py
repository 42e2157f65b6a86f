"""Bytes to text. w3lib decodes and detects; we only say when not to believe a declaration."""

import re
from contextlib import suppress

from w3lib.encoding import html_encoding, html_to_unicode, read_bom

_NON_ASCII_TEXT = re.compile(rb'[\x80-\xff][^<>"\n]*')
_ASCII = bytes(range(128))
_NON_ASCII = bytes(range(128, 256))
_SAMPLE_BYTES = 20_000
_MOST_BROKEN = 0.15
# The detector guesses wildly on a few characters, where a declaration is the better witness.
_LEAST_EVIDENCE = 24
# No server declares these by default, and the detector takes short texts in them for Chinese.
_NEIGHBOURS = ("cp949", "euc_kr", "cp932", "euc_jp")


def decode(body: bytes, content_type: str = "") -> str:
    return decode_with_encoding(body, content_type)[1]


def decode_with_encoding(body: bytes, content_type: str = "") -> tuple[str, str]:
    """The encoding that it turned out to be in, and the text."""
    with suppress(UnicodeDecodeError):  # most of the web, and the quick way
        if "utf-8" in content_type or b"utf-8" in body[:1024].lower():
            return "utf-8", body.decode("utf-8-sig")
    if not read_bom(body)[0] and (actual := _evident_encoding(body, content_type)):
        content_type = f"text/html; charset={actual}"
    return html_to_unicode(content_type, body)


def _evident_encoding(body: bytes, content_type: str) -> str | None:
    """UTF-8, GBK or Big5, if the bytes plainly are that, whatever is declared.

    One broken byte makes the detector rule an encoding out, so it is asked about each
    candidate with that candidate's broken bytes taken away.
    """
    start = _NON_ASCII_TEXT.search(body)
    if not start or b"\0" in body[:100]:
        return None
    runs = _NON_ASCII_TEXT.findall(body, start.start(), start.start() + 10 * _SAMPLE_BYTES)
    sample = b"\n".join(runs)[:_SAMPLE_BYTES]
    evidence = len(sample.translate(None, _ASCII))
    declared = html_encoding(content_type, body[:4096].translate(None, _NON_ASCII))
    for candidate in ("utf-8", "gb18030", "big5hkscs"):
        mended = sample.decode(candidate, "ignore").encode(candidate, "ignore")
        if len(sample) - len(mended) > _MOST_BROKEN * evidence:
            continue
        if candidate == "utf-8":  # other text is almost never valid UTF-8 by chance
            return candidate if evidence > 4 or declared != "gbk" else None
        if evidence < _LEAST_EVIDENCE and declared != "utf-8":
            return None
        if declared in _NEIGHBOURS and "\ufffd" not in sample.decode(declared, "replace")[:-1]:
            return None
        if html_encoding(None, mended)[:2] == candidate[:2]:
            return "gbk" if candidate == "gb18030" else "big5"
    return None
