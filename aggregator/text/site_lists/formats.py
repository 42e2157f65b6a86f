"""Telling a list's format by its content, and reading it."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress

from aggregator.encoding import decode
from aggregator.strings import printable
from aggregator.text.site_lists.entries import BadLine, Entry, SiteList, Unreadable
from aggregator.text.site_lists.lines import read_lines
from aggregator.text.site_lists.outlines import read_outlines
from aggregator.text.site_lists.records import read_json, read_toml
from aggregator.text.site_lists.tables import Table

_OFFICE_FILES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STRAY_NULLS = 3
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_TAKEN_OUT = re.compile(
    r"^[ *-]*<!--(?:(?!<!--).)*?-->|~~\[[^~\n]*\)~~|~~https?://[^~\s,]*~~", re.DOTALL | re.MULTILINE
)
_TOML = re.compile(r"^\[\[[\w.-]+]]\s+\w+ *=", re.MULTILINE)
_OUTLINES = re.compile(r"<opml\b|<outline\b|<!doctype netscape", re.IGNORECASE)
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|head|body|title|\?xml)\b", re.IGNORECASE)
_ANCHOR = re.compile(r"<a\s", re.IGNORECASE)
_JSON = re.compile(r"""(?://.*\n\s*)*(?:\{|\[\s*(?:$|//|[{"'\]]|\[(?!!)))""")
# A key that opens a block, or an item that has one. People write "name: value" without YAML too.
_YAML = re.compile(
    r"^[^\s:#][^:\n]*: *(?:#.*|&\w+)?\n(?: *(?:#.*)?\n)*(?:[ \t]+|- +)(?:- +)?[^\s:#][^:\n]*:\s"
    r"|^[ \t]*- +[\w-]+:(?: .*)?\n[ \t]+[\w-]+:\s|^[ \t]*- +\{|^[\w-]+: *\n[ \t]*- ",
    re.MULTILINE,
)


def parse_site_list(content: bytes, source: str) -> SiteList:
    """Raises Unreadable unless it is whole and names a site. `source` is for messages."""
    found = SiteList(source)
    try:
        found.extend(_read(_text_of(content), found))
    except RecursionError:
        raise Unreadable("is nested too deeply") from None
    if not found.entries:
        first = next((f" ({bad.place}: {bad.problem})" for bad in found.bad_lines), "")
        raise Unreadable(f"holds no addresses{first}")
    return found


def is_web_page(text: str, content_type: str = "") -> bool:
    """Lists are often served as HTML, so the type alone does not tell."""
    if not text.lstrip().startswith("<") or _OUTLINES.search(text):
        return False
    return "html" in content_type or bool(_WEB_PAGE.search(text))


def _read(text: str, found: SiteList) -> Iterable[Entry | BadLine]:
    start = text.lstrip()
    if is_web_page(text):
        raise Unreadable("is a web page or a feed, not a list of sites")
    if start.startswith("<") and (_OUTLINES.search(text) or _ANCHOR.search(text)):
        return read_outlines(text)
    if _TOML.search(text):
        return read_toml(text)
    if _JSON.match(start):
        return read_json(text)
    # Markdown's comments and struck-out links. The lines keep their numbers.
    text = _TAKEN_OUT.sub(lambda part: "\n" * part[0].count("\n"), text)
    lines = text.split("\n")
    found.open_end = lines[-1].strip()
    if table := Table.find(lines):
        rows = list(table.read())
        found.ends_short = table.ends_short and bool(found.open_end)
        return rows
    if _YAML.search(text):
        from aggregator.text.site_lists.yaml_files import read_yaml

        return read_yaml(text)
    return read_lines(text)


def _text_of(content: bytes) -> str:
    if content.startswith(_OFFICE_FILES):
        raise Unreadable("is an Excel, Word or zip file: save the list as CSV or as plain text")
    text = _decoded(content)
    if text.count("\0") > _STRAY_NULLS:
        raise Unreadable("is not a text file")
    text = re.sub("[\xa0\u3000]", " ", re.sub("\r\n?", "\n", text))
    return _CODE_FENCE.sub("", printable(text))


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return decode(content)
    if content[:1000].count(0) > _STRAY_NULLS:
        is_little_endian = content[1::2].count(0) > content[::2].count(0)
        return content.decode("utf-16-le" if is_little_endian else "utf-16-be", "replace")
    with suppress(UnicodeDecodeError):
        return content.decode()
    # A few names are too little to detect anything by, and Chinese Windows saves GBK.
    chinese, western = (decode(content, f"text/plain; charset={c}") for c in ("gb18030", "cp1252"))
    return min(chinese, western, key=_strangeness)


def _strangeness(text: str) -> int:
    """Broken characters, and runs of accents that no language has."""
    return len(re.findall("\ufffd|[\xa1-\xff]{2}|(?<=[a-z])[\u4e00-\u9fff](?=[a-z])", text))
