"""Whether two pages are of one blog."""

import re
from collections.abc import Container, Iterable

from aggregator.crawl.links import Page
from aggregator.models.post import last_posted
from aggregator.models.trace import Trace
from aggregator.text.document import POST_ZONES, Document, Passage, Zone, visible_text
from aggregator.text.spam import spam_reason
from aggregator.urls import Url

_OWN_WORDS = (Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
_PROSE = (Zone.BODY,)
_LEAST_SHARED_CHARS = 40
_LEAST_SHARED_CHROME_CHARS = 15
_LEAST_SHARED_LINKS = 4
_LEAST_TELLING_CHARS = 80
_LEAST_SIGNS = 2
_SAMPLES = frozenset(("", "Hello world!", "Hello World", "世界，您好！", "欢迎使用 Typecho"))
_LEAST_SHARED_POSTS = 2  # one may be the sample post of a blog engine
_DATED_PATH = re.compile(r"/(?:19|20)\d\d[/-]\d\d?[/-].*[^\d/]")
_NO_NAMES = frozenset(("", "home", "blog", "首页", "主页", "博客"))
_BETWEEN_NAMES = re.compile(r"\s[-–—:/]+\s|[|｜·•»«_]|(?<=[一-鿿])[-–—]+")


def is_same_blog(known: Trace, found: Trace) -> bool | None:
    """None if there is too little to go by. A title is easily kept, so it needs a second sign."""
    if _shares_posts(known, found) or _shares_most(known, found, _OWN_WORDS):
        return True
    has_its_head = _has_same_head(known, found)
    own_signs = [
        has_its_head,
        _size(_lines(known.passages, _PROSE) & _lines(found.passages, _PROSE))
        >= _LEAST_SHARED_CHARS,
        _has_same_friends(known, found),
    ]
    # A stranger may have the same theme, and the same engine's feed.
    common_signs = [_shares_most(known, found, (Zone.CHROME,)), _has_written_on(known, found)]
    if any(own_signs) and sum(own_signs + common_signs) >= _LEAST_SIGNS:
        return True
    are_sparse = [says_little(known), says_little(found)]
    has_its_name = has_its_head or bears_name(found.title, known.title)
    return None if all(are_sparse) or (has_its_name and any(are_sparse)) else False


def added_spam(known: Trace, found: Trace) -> str | None:
    """The kind of spam that is new on a site, however much of the old page stands around it."""
    old = {line for _, text in known.passages for line in text.splitlines()}
    of_posts = {post[part] for post in found.posts for part in ("title", "summary")}
    added = [
        (zone, line)
        for zone, text in found.passages
        if zone not in POST_ZONES
        for line in text.splitlines()
        if line not in old and line not in of_posts
    ]
    title = "" if found.title == known.title else found.title
    if added and (reason := spam_reason(Document(title, passages=added))):
        return reason
    # One post may be about such things.
    titles = [post["title"] for post in found.posts if post["title"] not in old]
    reasons = [reason for title in titles if (reason := spam_reason(Document(title)))]
    return reasons[0] if len(reasons) > max(1, len(titles) / 2) else None


def _shares_posts(known: Trace, found: Trace) -> bool:
    """By title: a stranger's posts may have the same numbers. A record may have them as text."""
    old, new = ({post["title"] for post in trace.posts} - _SAMPLES for trace in (known, found))
    shared = old & (new | _lines(found.passages)) | new & _lines(known.passages)
    return len(shared) >= _LEAST_SHARED_POSTS or (bool(shared) and shared in (old, new))


def _shares_most(known: Trace, found: Trace, zones: Container[Zone]) -> bool:
    old, new = _lines(known.passages, zones), _lines(found.passages, zones)
    shared = _size(old & new)
    least = _LEAST_SHARED_CHROME_CHARS if Zone.CHROME in zones else _LEAST_SHARED_CHARS
    return shared >= least and 2 * shared > min(_size(old), _size(new))


def _has_same_head(known: Trace, found: Trace) -> bool:
    old, new = (_lines(trace.passages, (Zone.DESCRIPTION,)) for trace in (known, found))
    return (
        known.title.casefold() == found.title.casefold()
        or bool(_names(known.title) & _names(found.title) - _NO_NAMES)
        or any("wordpress" not in line.lower() for line in old & new)
    )


def _has_same_friends(known: Trace, found: Trace) -> bool:
    shared = len(set(known.links) & set(found.links))
    return shared >= _LEAST_SHARED_LINKS and 2 * shared > min(len(known.links), len(found.links))


def _has_written_on(known: Trace, found: Trace) -> bool:
    """Whether the same feed has later posts, and no other prose has taken the old one's place."""
    if not (found.posts and set(known.feeds) & set(found.feeds)):
        return False
    last = last_posted(known.posts) or ""
    is_later = all(post["date"] >= last for post in found.posts if post["date"])
    return is_later and min(_prose_chars(known), _prose_chars(found)) < _LEAST_TELLING_CHARS


def says_little(trace: Trace) -> bool:
    size = len(visible_text(trace.passages))
    return not (trace.posts or trace.feeds) and size < _LEAST_TELLING_CHARS


def _prose_chars(trace: Trace) -> int:
    summaries = {post["summary"] for post in trace.posts}
    prose = (text for zone, text in trace.passages if zone in _PROSE)
    return _size(line for text in prose for line in text.splitlines() if line not in summaries)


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
    return bool(_names(page.document.title) & _names(other.document.title) - _NO_NAMES)


def bears_name(title: str, name: str) -> bool:
    """As the title "Ann's notes" bears the name "Ann"."""
    names = _names(name) - _NO_NAMES
    return any(re.search(rf"(?<![a-z]){re.escape(n)}(?![a-z])", title.casefold()) for n in names)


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


def _names(title: str) -> set[str]:
    return {name.strip() for name in _BETWEEN_NAMES.split(title.casefold())}


def _post_titles(page: Page) -> set[str]:
    document = page.document
    return {entry.title for entry in document.entries} or {
        text for href, text in document.anchors if text and _DATED_PATH.search(href)
    }


def _lines(passages: Iterable[Passage], zones: Container[Zone] = _OWN_WORDS) -> set[str]:
    return {line for zone, text in passages if zone in zones for line in text.splitlines()}


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
