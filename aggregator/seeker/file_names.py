"""A readable and safe name for a downloaded file."""

import mimetypes
import re
import unicodedata
from email.message import Message
from email.utils import collapse_rfc2231_value
from functools import cache
from urllib.parse import unquote_to_bytes

from aggregator import limits
from aggregator.net.messages import Reply, media_type
from aggregator.urls import Url

_SUFFIX = re.compile(r"(?:\.tar)?\.(?:[a-z][a-z0-9]{0,7}|7z|3gp)\Z", re.IGNORECASE | re.ASCII)
_SCRIPT_SUFFIX = re.compile(r"\.(?:php\d?|as[hmp]x|asp|jspx?|do|action|cgi|cfm|[js]?html?)")
_LONGEST_SURE_SUFFIX = len(".docx")
_SIGNATURES = {
    b"%PDF": ".pdf",
    b"\x89PNG": ".png",
    b"\xff\xd8\xff": ".jpg",
    b"GIF8": ".gif",
    b"PK\x03\x04": ".zip",
    b"Rar!": ".rar",
    b"\x1f\x8b": ".gz",
}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_NEWER_TYPES = {  # than Python 3.11's table
    "image/webp": ".webp",
    "application/epub+zip": ".epub",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
}
_VAGUE_TYPES = ("application/octet-stream", "text/plain", "text/html")


def name_file(url: Url, reply: Reply, head: bytes) -> tuple[str, str]:
    """The stem and suffix for what `url` gave, which starts with `head`."""
    kind = media_type(reply.content_type)
    evident = suffix_of_type(kind) or suffix_of_content(head)
    offered, names = offered_name(reply), names_of(url, reply)
    for name in names:
        stem, suffix = split_name(name)
        is_sure = len(suffix.removeprefix(".tar")) <= _LONGEST_SURE_SUFFIX or not evident
        if suffix and is_sure and (offered or not _SCRIPT_SUFFIX.fullmatch(suffix)):
            return _safe(stem), suffix
    stem, suffix = split_name(names[0])
    fallback = {"text/plain": ".txt", "text/html": ".html"}.get(kind, ".bin")
    return _safe(stem if _SCRIPT_SUFFIX.fullmatch(suffix) else names[0]), evident or fallback


def names_of(url: Url, reply: Reply) -> list[str]:
    """What the site calls the file, best first."""
    offered = offered_name(reply)
    return [offered] if offered else [address_name(url), address_name(reply.url)]


def split_name(name: str) -> tuple[str, str]:
    found = _SUFFIX.search(name)
    return (name[: found.start()], found[0].lower()) if found else (name, "")


def address_name(url: Url) -> str:
    return _decoded(url.path.rstrip("/").rpartition("/")[2].partition(";")[0].encode())


def offered_name(reply: Reply) -> str:
    """The name in Content-Disposition, without any folders."""
    line = reply.headers.get("content-disposition", "").partition("\n")[0]
    message = Message()
    # As Latin-1, raw bytes pass through the parser unharmed.
    message["Content-Disposition"] = line.encode("utf-8", "surrogateescape").decode("latin-1")
    try:
        params = message.get_params([], "content-disposition")
        values = [value for key, value in params if key.lower() == "filename"]
        if extended := [value for value in values if isinstance(value, tuple)]:
            name = collapse_rfc2231_value(extended[0])
        else:
            name = _decoded(values[0].encode("latin-1")) if values else ""
    except (TypeError, ValueError):  # the parser's way to refuse
        return ""
    return re.split(r"[/\\]", name)[-1].strip()


def suffix_of_content(head: bytes) -> str:
    return next((suffix for start, suffix in _SIGNATURES.items() if head.startswith(start)), "")


def suffix_of_type(kind: str) -> str:
    if kind in _VAGUE_TYPES:
        return ""
    return _NEWER_TYPES.get(kind) or _types().guess_extension(kind, strict=False) or ""


@cache
def _types() -> mimetypes.MimeTypes:
    """Python's own table, which unlike the system's is the same on every machine."""
    return mimetypes.MimeTypes()


def _decoded(name: bytes) -> str:
    """Names come raw or percent-encoded, in UTF-8 or, from older Chinese servers, in GBK."""
    name = unquote_to_bytes(name)
    for encoding in ("utf-8", "gb18030"):
        try:
            return name.decode(encoding)
        except UnicodeDecodeError:
            continue
    return name.decode("latin-1")


def _safe(stem: str) -> str:
    """Words and hyphens alone. With no dot, and more to follow, it is no device of Windows."""
    spaced = "".join(
        char if char == "_" or unicodedata.category(char)[0] in "LMN" else " "
        for char in unicodedata.normalize("NFKC", stem)
    )
    short = "-".join(spaced.split()).encode()[: limits.FILE_STEM_BYTES].decode(errors="ignore")
    return short.rstrip("-") or "file"
