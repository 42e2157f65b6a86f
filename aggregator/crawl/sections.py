"""Telling a blog in a folder from a section of the site above it."""

import re

from aggregator.crawl.feed_links import archive_page
from aggregator.crawl.identity import has_same_posts, own_feeds, own_posts, shares_a_name
from aggregator.crawl.links import SPLASH_CHARS, Page
from aggregator.text.notices import skip_reason
from aggregator.urls import BLOG_FOLDER, LANGUAGE_FOLDER, Url

_LEAST_POSTS = 2
_SPLASH_LINKS = 5
_NAMED_BLOG = re.compile(rf"/{BLOG_FOLDER}/?$", re.IGNORECASE)
_LANGUAGE = re.compile(rf"/{LANGUAGE_FOLDER}(?=/|$)", re.IGNORECASE)
_WAY_IN = re.compile(r"\b(?:blog|enter)\b|博客|部落格|[进進]入|ブログ", re.IGNORECASE)


def is_blog_home(page: Page, site: str) -> bool:
    """Whether the page seems to head a blog in the folder `site`, and not an article or manual."""
    if lists_posts(page, site):
        return True
    if skip_reason(page.document):
        return False
    return bool(_NAMED_BLOG.search(site)) or has_own_feed(page, site)


def lists_posts(page: Page, site: str) -> bool:
    """Whether most of the posts that it links to are in the folder `site`."""
    posts = own_posts(page)
    inside = [url for url in posts if url.belongs_to(site) and url.exact_site != site]
    return len(inside) >= _LEAST_POSTS and 2 * len(inside) > len(posts)


def has_own_feed(page: Page, site: str) -> bool:
    """Whether it names feeds in the folder `site` alone. Most articles name their blog's."""
    feeds = own_feeds(page)
    return bool(feeds) and all(url.belongs_to(site) for url in feeds)


def is_section(page: Page, site: str, home: Page, *, home_has_posts: bool) -> bool:
    """Whether the blog in the folder `site` is the one that the `home` above it stands for."""
    if home.url.belongs_to(site):
        return True
    if not home.may_be_listed:
        return False
    if (door := way_in(home)) and _in_any_language(door) == _in_any_language(page.url):
        return True
    if skip_reason(home.document):
        return False
    is_one_page = page.document.passages == home.document.passages  # at every address
    if is_one_page or has_same_posts(page, home):
        return True
    if home_has_posts:
        if not (lists_posts(page, site) or has_own_feed(page, site)):
            return True  # only its name speaks for it, and an article may be called /myblog/
    elif has_own_feed(page, site) or not _has_archive_in(home, site):
        return False  # such a home page would hide the blog's feed or posts
    is_translation = _in_any_language(page.url) == _in_any_language(home.url.home)
    return is_translation or shares_a_name(page, home)


def _has_archive_in(home: Page, site: str) -> bool:
    archive = archive_page(home)
    return archive is not None and archive.belongs_to(site)


def way_in(home: Page) -> Url | None:
    """Where a splash page leads: one with next to nothing on it but a link to the blog."""
    document = home.document
    if document.feeds or len(document.text) > SPLASH_CHARS or own_posts(home):
        return None
    own = set(home.own_pages())
    if len(own) > _SPLASH_LINKS or not home.may_be_listed:
        return None
    for href, text in document.anchors:
        url = home.resolve(href)
        if not (url and url in own and url.site != url.likely_site == url.exact_site):
            continue
        is_named = _NAMED_BLOG.search(url.path) or _LANGUAGE.search(url.path)
        if (is_named or _WAY_IN.search(text)) and url.likely_site != home.url.likely_site:
            return url
    return None


def _in_any_language(url: Url) -> str:
    return _LANGUAGE.sub("", url.exact_site)
