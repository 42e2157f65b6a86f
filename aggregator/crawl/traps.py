"""Telling the parts of a site that never end: links that grow for ever, and calendars."""

import re
from collections import Counter
from hashlib import blake2b
from urllib.parse import unquote

from aggregator import limits
from aggregator.crawl.journal import Journal
from aggregator.crawl.links import Page
from aggregator.urls import Url

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE_IN_URL = re.compile(
    rf"""(?<![a-z\d])(?:(?:\d\d?|{_MONTH})[/.-]){{0,2}}(?:19|20)\d\d
        (?:[01]\d(?:[0-3]\d)?|(?:(?:[/._-]|%2f)(?:w?\d\d?|{_MONTH})(?![a-z\d]|\.html)){{0,2}})
        (?:[/._-]\d\d(?=\.html))?(?![a-z\d])
    |(?<==)1\d{{9}}(?:000)?(?!\d)  # Unix time
    |(?<=[?&/])(?:[ymd]|yr|mo|\w*(?:year|month|week|day|date))[=/](?:-?\d+|{_MONTH})(?=[&/]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE_IN_TEXT = re.compile(
    rf"(?<![a-z])(?:{_MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)(?![a-z])"
    r"|(?:星期|周|週)[一二三四五六日天]|[\d〇一二三四五六七八九十]+ ?[年月日号]"
    r"|(?<![a-z\d第])\d+(?:st|nd|rd|th)?|[^\w\n]"
)
_INTO_A_FOLDER = re.compile(r"(?:\./)?[^/:?#.][^/:?#]*/")
_BETWEEN_PARTS = re.compile(r"[/?&;]|%(?:25)*(?:2F|3F|26)", re.IGNORECASE)


class Traps:
    """Goes by what the pages say, since real archives have addresses just like a calendar's."""

    def __init__(self, journal: Journal) -> None:
        self._met = journal.table("digests", dict[str, bool]())
        self._empty_in_a_row = journal.table("empty dates", dict[str, int]())

    def links_to_follow(self, page: Page, links: list[Url]) -> list[Url]:
        growing = self._growing_paths(page)
        return [url for url in links if url.path not in growing and not _repeats_itself(url)]

    def is_copy(self, page: Page) -> bool:
        """Whether a page that was read before had the same text."""
        return not self._is_new("page", page.document.passages)

    def is_empty_date(self, url: Url, page: Page, links: list[Url]) -> bool:
        """Whether the page at `url` says and links to nothing new, dates aside."""
        if not is_dated(url):
            return False
        series = _series(url)
        news = [self._is_new("link", _series(link)) for link in links]
        if series in self._empty_in_a_row:  # most are posts, and alone in their series
            text = "\n".join(text for _, text in page.document.passages).lower()
            news += [self._is_new("line", line) for line in _DATE_IN_TEXT.sub("", text).split()]
        is_empty = series in self._empty_in_a_row and not any(news)
        self._empty_in_a_row[series] = self._empty_in_a_row[series] + 1 if is_empty else 0
        return is_empty

    def has_run_dry(self, url: Url) -> bool:
        """Whether the addresses that differ from `url` only in their date have stopped giving."""
        return self._empty_in_a_row.get(_series(url), 0) >= limits.PAGES_WITH_NOTHING_NEW

    def _growing_paths(self, page: Page) -> set[str]:
        """Where its relative links lead, if the very same ones led here from a folder above."""
        hrefs = {href.partition("?")[0].partition(";")[0] for href, _ in page.document.anchors}
        relative = sorted(filter(_INTO_A_FOLDER.match, hrefs))
        if not any(map(str.isalpha, "".join(relative))):  # months and days do look alike
            return set()
        steps = {unquote(href).removeprefix("./").rpartition("/")[0] for href in relative}
        *folders, _ = page.url.path.split("/")
        self._is_new("folder", folders, relative)
        for depth in range(1, len(folders)):
            step = unquote("/".join(folders[depth:]))
            if step in steps and _digest("folder", folders[:depth], relative) in self._met:
                return {url.path for url in map(page.resolve, relative) if url}
        return set()

    def _is_new(self, *thing: object) -> bool:
        if (digest := _digest(*thing)) in self._met:
            return False
        self._met[digest] = True
        return True


def is_dated(url: Url) -> bool:
    return bool(_DATE_IN_URL.search(url.location))


def _series(url: Url) -> str:
    return _DATE_IN_URL.sub("*", url.location)


def _repeats_itself(url: Url) -> bool:
    words = Counter(part for part in _BETWEEN_PARTS.split(url.location) if part)
    # Numbers repeat in honest addresses, as in /list/0/0/0/0/2.
    return any(
        n > (3 * limits.URL_REPEATS if w.isdigit() else limits.URL_REPEATS)
        for w, n in words.items()
    )


def _digest(*thing: object) -> str:
    return blake2b(repr(thing).encode(), digest_size=8).hexdigest()
