"""Whether two pages are of one blog."""

import re
from collections.abc import Iterable

from aggregator.crawl.links import Page
from aggregator.text.document import Document, Passage, Zone
from aggregator.urls import Url

_OWN_WORDS = (Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
_LEAST_SHARED_CHARS = 40
_LEAST_SHARED_POSTS = 2  # one may be the sample post of a blog engine
_DATED_PATH = re.compile(r"/(?:19|20)\d\d[/-]\d\d?[/-].*[^\d/]")
_NO_NAMES = frozenset(("", "home", "blog", "首页", "主页", "博客"))
_BETWEEN_NAMES = re.compile(r"\s[-–—:/]+\s|[|｜·•»«_]|(?<=[一-鿿])[-–—]+")


def is_same_blog(known: Document, found: Document) -> bool:
    """It has the same title, or most of the same writing."""
    if known.title.casefold() == found.title.casefold():
        return True
    old, new = _lines(known.passages), _lines(found.passages)
    shared = _size(old & new)
    return shared >= _LEAST_SHARED_CHARS and 2 * shared > min(_size(old), _size(new))


def is_mirror(page: Page, original: Page) -> bool:
    """Stricter, as it takes a name off the list: a theme's demo may well have the same title."""
    has_its_title = page.document.title.casefold() == original.document.title.casefold()
    if posts := _post_titles(page):
        shared = len(posts & _post_titles(original))
        if shared < _LEAST_SHARED_POSTS:
            return has_its_title and shared == len(posts)
        return has_its_title or shared == len(posts)
    own = _lines(page.document.passages)
    return has_its_title and 2 * _size(own - _lines(original.document.passages)) <= _size(own)


def has_same_posts(page: Page, other: Page) -> bool:
    """They name one feed, or link to some of the same posts."""
    feeds = _places(own_feeds(page)) & _places(own_feeds(other))
    posts = _places(own_posts(page)) & _places(own_posts(other))
    return bool(feeds) or len(posts) >= _LEAST_SHARED_POSTS


def shares_a_name(page: Page, other: Page) -> bool:
    """As the titles "Notes | Ann" and "Ann" do."""
    return bool(_names(page) & _names(other) - _NO_NAMES)


def own_feeds(page: Page) -> list[Url]:
    return [url for url in map(page.resolve, page.document.feeds) if url and _is_beside(url, page)]


def own_posts(page: Page) -> list[Url]:
    """The dated posts that it links to."""
    hrefs = [entry.href for entry in page.document.entries if entry.date]
    hrefs += [href for href, _ in page.document.anchors if _DATED_PATH.search(f"/{href}")]
    return [url for url in dict.fromkeys(map(page.resolve, hrefs)) if url and _is_beside(url, page)]


def _is_beside(url: Url, page: Page) -> bool:
    return url.site == page.url.site


def _places(urls: Iterable[Url]) -> set[str]:
    return {url.location for url in urls}


def _names(page: Page) -> set[str]:
    return {name.strip() for name in _BETWEEN_NAMES.split(page.document.title.casefold())}


def _post_titles(page: Page) -> set[str]:
    document = page.document
    return {entry.title for entry in document.entries} or {
        text for href, text in document.anchors if text and _DATED_PATH.search(href)
    }


def _lines(passages: Iterable[Passage]) -> set[str]:
    return {line for zone, text in passages if zone in _OWN_WORDS for line in text.splitlines()}


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
