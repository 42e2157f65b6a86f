"""The entries of an RSS, Atom or JSON feed.

fastfeedparser reads them. It is first spared what it would get wrong: it drops a bare `&`, moves
every time to UTC, and makes up dates from ids and from halves of dates.
"""

import html
import re
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from aggregator import limits
from aggregator.strings import one_line, shortened
from aggregator.text.document import Entry
from aggregator.text.tree import build_tree

_ROOT = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")
_MOST_JUNK_BYTES = 2**16
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_CDATA = re.compile(rb"(<!\[CDATA\[[^\]]*+(?:\](?!\]>)[^\]]*+)*+(?:\]\]>)?)")
# Any other entity becomes plain text, so none can be expanded.
_BARE_AMPERSAND = re.compile(rb"&(?!lt;|gt;|quot;|amp;|apos;|#\d{1,7};|#x[0-9a-fA-F]{1,6};)")
_XML_DATE = re.compile(
    rb"(<(?:pub[dD]ate|(?:atom:)?(?:published|updated)|issued|modified|dc:date)>)"
    rb"\s*+(?:<!\[CDATA\[)?([^<\]]{1,80}+)(?:\]\]>)?"
)
_JSON_DATE = re.compile(rb'("date_(?:published|modified)"\s*+:\s*+")([^"]{1,80}+)')
_OPAQUE_ID = re.compile(rb"<guid[^<>]{0,80}+>(?!\s*+(?:<!\[CDATA\[)?http)[^<]*+</guid>")
_TIME_AND_ZONE = re.compile(r"(\d\d?:\d\d(?::\d\d)?)(?:\.\d+)?(\s*[AP]M)?(?:.*?(\s\d{4}$)|.*)")
_NUMERIC_DAY = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)")
_NAMED_DAY = re.compile(r"\b\d\d?[ -][a-z]{3,9},?[ -]\d{2,4}|[a-z]{3}\.? +\d\d?\b.*\d{4}", re.I)
_CHINESE_DAY = re.compile(r"(\d\d?) (\d\d?) ?月 (\d{4})")  # as PHP writes it in that locale
_DAY_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])[/-](0[1-9]|[12]\d|3[01])[/-]")

_FORMATTING = re.compile(r"</(?:a|b|code|del|em|font|i|p|s|small|span|strong|su[bp]|u)>|<br ?/>")
_ENTITY = re.compile(r"&#?\w{1,30};")
_BLOCK_END = re.compile(r"(?=</(?:p|div|li|h\d|t[dh]|blockquote|pre)>|<br)")
_SUMMARY_MARKUP_CHARS = 4000
_TITLE_FROM_SUMMARY_CHARS = 60

_FIRST_YEAR = 1990  # what is earlier stands for "no date", as 1970 and 0001 do
_LEAST_BUILT_AT_ONCE = 3
_LONGEST_BUILD = timedelta(minutes=1)


class Feed(NamedTuple):
    link: str
    """The site that it says it is of."""
    entries: list[Entry]
    """Newest first."""


def parse_feed(text: str, summaries: int, *, is_whole: bool = True) -> Feed | None:
    """None if it is no feed. About the newest `summaries` entries get one."""
    import fastfeedparser

    # Given a string, the library would fetch any that looks like an address.
    data = text.lstrip("\ufeff \t\r\n").encode(errors="replace").translate(None, _CONTROLS)
    mended = _mended_json(data, is_whole) if data[:1] == b"{" else _mended_xml(data)
    try:
        parsed = fastfeedparser.parse(mended, include_media=False, include_enclosures=False)
    except (ValueError, TypeError, AttributeError, RecursionError):  # JSON may hold anything
        return None
    dated = [(_time(item), item) for item in parsed["entries"] if _string(item, "link")]
    times = [time for time, _ in dated if time]
    if not is_whole and len(times) > 1 and times[0] < times[-1] and times == sorted(times):
        dated = []  # the newest are in the part that did not come
    elif _are_build_times(times):
        dated = [(None, item) for _, item in dated]
    dated.sort(key=lambda pair: pair[0] or datetime.min, reverse=True)
    entries = [
        _entry(item, time, with_summary=place < summaries)
        for place, (time, item) in enumerate(dated[: limits.FEED_ENTRIES])
    ]
    return Feed(_string(parsed["feed"], "link"), [entry for entry in entries if entry.title])


def _mended_xml(data: bytes) -> bytes:
    """From the root element, which leaves out any DTD, to the last whole entry."""
    root = _ROOT.search(data, 0, _MOST_JUNK_BYTES)
    if not root:
        return b""
    data = data[root.start() :]
    if not re.search(rb"</(?:rss|feed|rdf:RDF)>", data[-_MOST_JUNK_BYTES:]):
        data = data[: max(data.rfind(b"</item>"), data.rfind(b"</entry>"), 0)]
    parts = _CDATA.split(data)
    parts[::2] = [_BARE_AMPERSAND.sub(b"&amp;", part) for part in parts[::2]]
    return _XML_DATE.sub(_without_zone, _OPAQUE_ID.sub(b"", b"".join(parts)))


def _mended_json(data: bytes, is_whole: bool) -> bytes:
    return _JSON_DATE.sub(_without_zone, data) if is_whole else b""


def _without_zone(element: re.Match[bytes]) -> bytes:
    """The time on the author's own clock, or nothing where the day is not spelled out."""
    written = _CHINESE_DAY.sub(r"\3-\2-\1", element[2].decode(errors="replace").strip())
    if day := _NUMERIC_DAY.search(written):
        time = re.search(r"(\d\d?):(\d\d)(:\d\d)?", written[day.end() : day.end() + 12])
        clock = f"{time[1]:0>2}:{time[2]}{time[3] or ':00'}" if time else "00:00:00"
        written = f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}T{clock}Z"
    elif _NAMED_DAY.search(written):
        written = _TIME_AND_ZONE.sub(r"\1\2\3 GMT", written)
    else:
        written = ""
    return element[1] + written.encode()


def _time(item: dict[str, Any]) -> datetime | None:
    published, updated = _string(item, "published"), _string(item, "updated")
    written = published or updated
    # The time of an edit may be all there is, while the address tells when it was published.
    if written == updated and (day := _DAY_IN_PATH.search(item["link"])):
        in_path = "-".join(day.groups())
        written = in_path if not written or in_path < written[:10] else written
    try:
        time = datetime.fromisoformat(written[:19])
    except ValueError:
        return None
    return time if time.year >= _FIRST_YEAR else None


def _are_build_times(times: list[datetime]) -> bool:
    """Whether all entries are dated to one moment. At midnight, that may be only the same day."""
    if len(times) < _LEAST_BUILT_AT_ONCE or max(times) - min(times) > _LONGEST_BUILD:
        return False
    return times[0].time() != datetime.min.time() or len(times) > 2 * _LEAST_BUILT_AT_ONCE


def _entry(item: dict[str, Any], time: datetime | None, *, with_summary: bool) -> Entry:
    title = _plain(_string(item, "title"))
    summary = ""
    if with_summary or not title:
        content = (item.get("content") or [{}])[0]
        summary = _text_of(_string(item, "description")) or _text_of(_string(content, "value"))
    tags = (_plain(_string(tag, "label") or _string(tag, "term")) for tag in item.get("tags") or ())
    return Entry(
        href=item["link"].strip(),
        title=title or shortened(summary, _TITLE_FROM_SUMMARY_CHARS),
        date=time.date().isoformat() if time else None,
        summary=summary,
        tags=tuple(dict.fromkeys(filter(None, tags))),
    )


def _string(fields: dict[str, Any], name: str) -> str:
    return value if isinstance(value := fields.get(name), str) else ""


def _plain(text: str) -> str:
    """A title or tag may be HTML, but `vector<int>` is not."""
    if _FORMATTING.search(text):
        return _text_of(text)
    return one_line(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def _text_of(markup: str) -> str:
    markup = markup[:_SUMMARY_MARKUP_CHARS]
    if "<" not in markup:
        return _plain(markup)
    tree = build_tree(_BLOCK_END.sub(" ", markup))
    tree.strip_tags(["script", "style", "noscript", "iframe"])
    return one_line(tree.body.text()) if tree.body else ""
