"""The entries of an RSS, Atom or JSON feed.

fastfeedparser reads them. It is first spared what it would get wrong: it drops a bare `&`, moves
every time to UTC, and makes up dates from ids and from halves of dates. Nor is it given the
articles, which are most of a feed, and of which only a few beginnings are needed.
"""

import html
import re
from datetime import datetime, timedelta
from itertools import islice, pairwise
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from aggregator import limits
from aggregator.strings import shortened
from aggregator.text.document import Entry
from aggregator.text.feed_text import MARKUP_CHARS, plain, text_of, unescaped
from aggregator.text.memo import Memo

_ROOT = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")
_ROOT_END = re.compile(rb"</(?:rss|feed|rdf:RDF)\s*>")
_ENTRY_END = re.compile(rb"</(?:item|entry)>")
_MOST_JUNK_BYTES = 2**16
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_UNTIL_CDATA_ENDS = r"[^\]]*+(?:\](?!\]>)[^\]]*+)*+"
_CDATA = re.compile(rf"(<!\[CDATA\[{_UNTIL_CDATA_ENDS}(?:\]\]>)?)".encode())
_ARTICLE = re.compile(
    r"<(?:(?P<tag>(?P<name>content(?::encoded)?|description|summary)(?: [^<>]*+)?>)\s*+"
    rf"(?:<!\[CDATA\[(?P<cdata>{_UNTIL_CDATA_ENDS})\]\]>|(?P<escaped>[^<]{{300,}}+))"
    rf"(?=\s*+</(?P=name)>)|!\[CDATA\[{_UNTIL_CDATA_ENDS}"  # in other CDATA it is only text
    r"|details[^<>]*+>\s*+<summary)"  # and this one is XHTML's
)
_STAND_IN = re.compile("\ue000[0-9]+\ue000")
_REFERENCES = {
    b"&lt;": b"&#60;",
    b"&gt;": b"&#62;",
    b"&amp;": b"&#38;",
    b"&quot;": b"&#34;",
    b"&apos;": b"&#39;",
    b"&": b"&#38;",
}
_NOT_NUMERIC = re.compile(rb"(&(?:(?:lt|gt|amp|quot|apos);|(?!#\d{1,7};|#x[0-9a-fA-F]{1,6};)))")
_XML_DATE = re.compile(
    rb"(<(?:pub[dD]ate|(?:atom:)?(?:published|updated)|issued|modified|dc:date)>)"
    rb"\s*+(?:<!\[CDATA\[)?([^<\]]{1,80}+)(?:\]\]>)?"
)
_STANDARD_TIME = re.compile(  # of RFC 3339 or RFC 822
    rb"(\d{4}-\d\d-\d\dT|\w{3}, \d\d [A-Z][a-z]{2} \d{4} )\d\d:\d\d:\d\d(?! ?[AP]M)"
)
_PUBLICATION = re.compile(rb"<(?:published|pub[dD]ate|issued|dc:date)>")
_JSON_DATE = re.compile(rb'("date_(?:published|modified)"\s*+:\s*+")([^"]{1,80}+)')
_OPAQUE_ID = re.compile(rb"<guid[^<>]{0,80}+>(?!\s*+(?:<!\[CDATA\[)?http)[^<]*+</guid>")
_XHTML_TITLE = re.compile(rb"""<title type=["']xhtml["']>(.{0,2000}?)</title>""", re.DOTALL)
_TIME_AND_ZONE = re.compile(r"(\d\d?:\d\d(?::\d\d)?)(?:\.\d+)?(\s*[AP]M)?(?:.*?(\s\d{4}$)|.*)")
_NUMERIC_DAY = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)")
_NAMED_DAY = re.compile(r"\b\d\d?[ -][a-z]{3,9},?[ -]\d{2,4}|[a-z]{3}\.? +\d\d?\b.*\d{4}", re.I)
_CHINESE_DAY = re.compile(r"(\d\d?) (\d\d?) ?月 (\d{4})")  # as PHP writes it in that locale
_DAY_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])[/-](0[1-9]|[12]\d|3[01])[/-]")

_SIGNATURE = re.compile(r"(?:^| )The post .{1,300}? (?:appeared first|first appeared) on .*")
_SUMMARY_ESCAPED_CHARS = 2 * MARKUP_CHARS
_TITLE_FROM_SUMMARY_CHARS = 60

_FIRST_YEAR = 1990  # what is earlier stands for "no date", as 1970 and 0001 do
LEAST_BUILT_AT_ONCE = 3
_LONGEST_BUILD = timedelta(minutes=1)


class Feed(NamedTuple):
    link: str
    """The site that it says it is of."""
    entries: list[Entry]
    """Newest first."""


class _Articles:
    """The texts that are taken out of a feed, each for a short stand-in."""

    def __init__(self) -> None:
        self._taken: dict[str, re.Match[str]] = {}

    def take_out(self, xml: str) -> str:
        return _ARTICLE.sub(self._stand_in, xml)

    def put_back(self, text: str) -> str:
        """With no more of the article than a summary is made from."""
        return _STAND_IN.sub(self._beginning, text, count=1)

    def _stand_in(self, article: re.Match[str]) -> str:
        if not article["tag"]:
            return article[0]
        stand_in = f"\ue000{len(self._taken)}\ue000"
        self._taken[stand_in] = article
        return f"<{article['tag']}{stand_in}"

    def _beginning(self, stand_in: re.Match[str]) -> str:
        if not (article := self._taken.get(stand_in[0])):
            return stand_in[0]
        if (cdata := article["cdata"]) is not None:
            return cdata.lstrip()
        escaped = article["escaped"][:_SUMMARY_ESCAPED_CHARS]
        return unescaped(escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"'))


def parse_feed(text: str, summaries: int) -> Feed | None:
    """None if it is no feed. Its newest entries, of which the first `summaries` have one."""
    import fastfeedparser

    text, articles = text.lstrip("\ufeff \t\r\n"), _Articles()
    if not text.startswith("{"):
        text = articles.take_out(text)
    # Given a string, the library would fetch any that looks like an address.
    data = text.encode(errors="replace").translate(None, _CONTROLS)
    try:
        mended, is_whole = _mended_json(data) if data[:1] == b"{" else _mended_xml(data)
        parsed = fastfeedparser.parse(mended, include_media=False, include_enclosures=False)
    except Exception:  # it trusts a JSON Feed's fields to be of the right types
        return None
    for item in parsed["entries"]:
        item["link"] = _link(item)
    dated = [(_time(item), item) for item in parsed["entries"] if item["link"]]
    times = [time for time, _ in dated if time]
    if not is_whole and _are_oldest_first(times):
        dated = []  # the newest are in the part that is missing
    elif built := _build_times(times):
        dated = [(_day_in_path(item) if time in built else time, item) for time, item in dated]
    elif b"<updated>" in mended and not _PUBLICATION.search(mended):
        edits = _edit_times(times)
        dated = [(None if time in edits else time, item) for time, item in dated]
    dated.sort(key=lambda pair: pair[0] or datetime.min, reverse=True)
    entries = [
        _entry(item, time, articles, with_summary=place < summaries)
        for place, (time, item) in enumerate(dated[: max(summaries, limits.POSTS_RANKED)])
    ]
    return Feed(_string(parsed["feed"], "link"), [entry for entry in entries if entry.title])


def _mended_xml(data: bytes) -> tuple[bytes, bool]:
    """From the root, which leaves out any DTD, to the last whole entry, and whether that is all."""
    root = _ROOT.search(data, 0, _MOST_JUNK_BYTES)
    if not root:
        raise ValueError("not a feed")
    ends = [end.end() for end in islice(_ENTRY_END.finditer(data), limits.FEED_ENTRIES)]
    last = ends[-1] if ends else 0
    is_whole = len(ends) < limits.FEED_ENTRIES and bool(_ROOT_END.search(data, last))
    parts = _CDATA.split(data[root.start() : None if is_whole else last])
    parts[::2] = map(_with_numeric_references, parts[::2])
    xml = _XHTML_TITLE.sub(_as_plain_title, _OPAQUE_ID.sub(b"", b"".join(parts)))
    return _XML_DATE.sub(_without_zone, xml), is_whole


def _as_plain_title(element: re.Match[bytes]) -> bytes:
    return b"<title>%b</title>" % re.sub(rb"<[^<>]*>", b"", element[1])


def _with_numeric_references(xml: bytes) -> bytes:
    """libxml2 drops named ones after any error. Other entities become text, so none expands."""
    parts = _NOT_NUMERIC.split(xml)
    parts[1::2] = map(_REFERENCES.__getitem__, parts[1::2])
    return b"".join(parts)


def _mended_json(data: bytes) -> tuple[bytes, bool]:
    feed = from_json(data, allow_partial=True)
    items = feed["items"]
    is_whole = len(items) <= limits.FEED_ENTRIES and data.rstrip().endswith(b"}")
    for item in items[: limits.FEED_ENTRIES]:
        if text := _string(item, "content_text"):  # the library takes it for HTML
            item["content_text"] = html.escape(text[:MARKUP_CHARS], quote=False)
    feed["items"] = items if is_whole else items[:-1][: limits.FEED_ENTRIES]
    return _JSON_DATE.sub(_without_zone, to_json(feed)), is_whole


def _without_zone(element: re.Match[bytes]) -> bytes:
    """The time on the author's own clock, or nothing where the day is not spelled out."""
    if standard := _STANDARD_TIME.match(element[2]):
        return element[1] + standard[0] + (b"Z" if standard[1].endswith(b"T") else b" GMT")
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
    time, in_path = _parsed((published or updated)[:19]), _day_in_path(item)
    if not (time and in_path):
        return time or in_path
    # The address has the author's day where a feed is in UTC, or has only the time of an edit.
    days_later = (time.date() - in_path.date()).days
    if abs(days_later) == 1 or (days_later > 0 and published in ("", updated)):
        return datetime.combine(in_path, time.time())
    return time


def _day_in_path(item: dict[str, Any]) -> datetime | None:
    day = _DAY_IN_PATH.search(item["link"])
    return _parsed("-".join(day.groups())) if day else None


def _parsed(written: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(written)
    except ValueError:
        return None
    return time if time.year >= _FIRST_YEAR else None


def _are_oldest_first(times: list[datetime]) -> bool:
    rises = [one < other for one, other in pairwise(times)]
    return sum(rises) > len(rises) / 2


def _build_times(times: list[datetime]) -> set[datetime]:
    """The newest, if several share a moment: a generator gives its own time to undated pages."""
    soon = datetime.now() + timedelta(days=1)
    past = [time for time in times if time <= soon]
    newest = max(past, default=soon)
    latest = [time for time in past if newest - time <= _LONGEST_BUILD]
    # On the hour, they may be the posts of one day, in any time zone.
    if newest.minute == newest.second == 0:
        is_a_build = len(latest) == len(past) > 2 * LEAST_BUILT_AT_ONCE
    else:
        is_a_build = len(latest) >= LEAST_BUILT_AT_ONCE
    return set(latest) if is_a_build else set()


def _edit_times(times: list[datetime]) -> set[datetime]:
    """Those that alone break a newest-first order: an old post was edited, and kept its place."""
    rises = [at for at in range(1, len(times)) if times[at] > times[at - 1]]
    if len(rises) > max(1, len(times) / 4):
        return set()
    # What follows a pinned post is later than it too, but so is the one after that.
    following = [*times[1:], datetime.min]
    return {times[at] for at in rises if at > 1 and following[at] <= times[at - 1]}


def _link(item: dict[str, Any]) -> str:
    """Atom and JSON Feed may give the address as the id alone."""
    if link := _string(item, "link").strip():
        return link
    name = _string(item, "id").strip()
    return name if name.startswith(("http://", "https://")) else ""


def _entry(
    item: dict[str, Any], time: datetime | None, articles: _Articles, *, with_summary: bool
) -> Entry:
    title = plain(_string(item, "title"))
    summary = ""
    if with_summary or not title:
        summary = _summary(item, articles)
    names = [_string(tag, "label") or _string(tag, "term") for tag in item.get("tags") or ()]
    return Entry(
        item["link"],
        title or shortened(summary, _TITLE_FROM_SUMMARY_CHARS),
        time.date().isoformat() if time else None,
        summary,
        tuple(dict.fromkeys(filter(None, map(_TAGS.__getitem__, names)))) if names else (),
    )


def _tag(name: str) -> str:
    return "" if "://" in (tag := plain(name)) else tag


_TAGS = Memo(_tag, size=5000)


def _summary(item: dict[str, Any], articles: _Articles) -> str:
    content = (item.get("content") or [{}])[0]
    description, article = _string(item, "description"), _string(content, "value")
    summary = text_of(articles.put_back(description))
    # Where the library has made the description, it has left the styles and scripts in.
    if (not summary or "{" in summary) and article != description:
        summary = text_of(articles.put_back(article)) or summary
    if "The post " in summary:
        summary = _SIGNATURE.sub("", summary)
    return shortened(summary, limits.POST_SUMMARY_CHARS)


def _string(fields: dict[str, Any], name: str) -> str:
    return value if isinstance(value := fields.get(name), str) else ""
