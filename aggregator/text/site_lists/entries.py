"""What a list of sites says, whatever its format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from aggregator.urls import Url

_FEED = re.compile(
    r"(?:/(?:feeds?|rss2?|atom)(?:/(?:atom|rss2?|posts/default|index\.xml)?)?"
    r"|/(?:feed|rss2?|atom)\.\w+|/[^/]+\.(?:xml|rss|atom))/?$",
    re.IGNORECASE,
)
_FEED_QUERY = re.compile(r"[?&]feed=")
_IMAGE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp)(?:[!@].*)?$|/avatar(?:/|$)", re.I)
_AVATAR_HOST = re.compile(r"^avatars?\d*\.|(?:^|\.)(?:qlogo|[gc]ravatar|weavatar)\.")
_INDEX = re.compile(r"(?<=/)(?:index|default)\.\w+$", re.IGNORECASE)
# A post, or a page that any blog has.
_PAGE = re.compile(
    r"\.(?:[sx]?html?|php|aspx?|jsp)$|/(?:19|20)\d\d/\d|/(?:archives?|articles?|p|posts?)/."
    r"|/(?:about|archives?|blogroll|f?links?|friends?)/?$",
    re.IGNORECASE,
)


class Unreadable(Exception):
    """A list that can't be trusted as a whole. The message completes "the list ..."."""


def is_feed(url: Url) -> bool:
    return bool(_FEED.search(url.path) or _FEED_QUERY.search(url.query))


def is_image(url: Url) -> bool:
    return bool(_IMAGE.search(url.path) or (_AVATAR_HOST.search(url.host) and not url.is_home))


class Entry(NamedTuple):
    url: Url
    """As the list has it: a home page, or else a post or a feed."""
    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    feed: Url | None = None
    is_member: bool = True
    """False for the other sites in our own exports."""

    @property
    def page(self) -> Url:
        """`url`, or for a feed the folder that it is in."""
        if self.url != self.feed and not is_feed(self.url):
            return self.url
        folder = _FEED.sub("/", self.url.path)
        return self.url._replace(path=folder[: folder.rfind("/") + 1], query="")

    @property
    def is_folder(self) -> bool:
        """Whether the list says that a folder is a site, which the address alone would not."""
        url = self._folder
        if self.page != self.url or url.is_on_platform or _PAGE.search(url.path):
            return False
        return url.exact_site != url.site

    @property
    def site(self) -> str:
        return self._folder.exact_site if self.is_folder else self.page.likely_site

    @property
    def home(self) -> Url:
        return self._folder if self.is_folder else self.page.likely_home

    @property
    def _folder(self) -> Url:
        return self.url._replace(path=_INDEX.sub("", self.url.path), query="")


class BadLine(NamedTuple):
    place: str
    """Such as "line 7"."""
    problem: str
    text: str
    """All that it says, to tell which site it stood for."""


@dataclass(slots=True)
class SiteList:
    source: str
    entries: list[Entry] = field(default_factory=list)
    bad_lines: list[BadLine] = field(default_factory=list)
    open_end: str = ""
    """The last line, if it has no line break and so may have been cut off."""
    ends_short: bool = False
    """Whether that line lacks cells that all others have."""

    def extend(self, found: Iterable[Entry | BadLine]) -> None:
        for item in found:
            if isinstance(item, Entry):
                self.entries.append(item)
            else:
                self.bad_lines.append(item)

    @property
    def members(self) -> list[Entry]:
        """All, unless it is an export of ours that marks some."""
        marked = [entry for entry in self.entries if entry.is_member]
        return marked or [entry._replace(is_member=True) for entry in self.entries]

    @property
    def complaints(self) -> list[str]:
        return [f"{self.source}, {bad.place}: {bad.problem}" for bad in self.bad_lines]
