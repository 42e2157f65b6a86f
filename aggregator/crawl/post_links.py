"""Which entries of a feed or a page are posts, and where those are."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from aggregator import limits
from aggregator.crawl.feed_links import is_on_feed_host, is_placeholder, on_server_of
from aggregator.crawl.links import Page
from aggregator.models.post import Post
from aggregator.strings import shortened
from aggregator.text.document import Entry
from aggregator.text.feeds import Feed
from aggregator.urls import Url, parse_url, registered_domain, without_www

_TRACKING = re.compile(r"utm_\w+=|(?:fbclid|gclid|spm|mc_[ce]id)=|(?:source|from|ref)=(?:rss|feed)")
_NOT_A_POST = re.compile(
    r"(?:/[a-z]{2}(?:-[a-z]+)?)?(?:/pages?)?"
    r"/(?:(?:tags?|categor(?:y|ies))/[^/]+|tags?|categor(?:y|ies)|about(?:[-_]?me)?|archives?"
    r"|search|f?links?|friends?|contact|guestbook|privacy(?:-policy)?|resume|cv|404|offline|posts?"
    rf"|{quote('关于')}|{quote('友链')}|{quote('归档')})(?:/index)?(?:\.html?|/)?",
    re.IGNORECASE,
)
_HOME = re.compile(r"\W*(?:home|[首主][页頁]|ホーム)\W*", re.IGNORECASE)
_COMMENT = re.compile(r"#comment|[?&]showComment=|/comment-page-\d")


def is_of_comments(feed: Feed) -> bool:
    return sum(bool(_COMMENT.search(e.href)) for e in feed.entries) > len(feed.entries) / 2


def posts_of_feed(feed: Feed, source: Url, home: Page, domain: str) -> list[Post]:
    """`source` is where the feed was read."""
    base = str(source if source.has_server_of(home.url) else home.url)
    found = [(url, entry) for entry in feed.entries if (url := parse_url(entry.href, base))]
    old_home = _old_home([url for url, _ in found], parse_url(feed.link), source, home)

    def here(url: Url) -> Url:
        if old_home and url.has_server_of(old_home):
            return _moved(url, old_home, home.url)
        return _without_placeholder(url, home)

    found = [(here(url), entry) for url, entry in found]
    return _posts(_without_pages(found), home, domain)


def _without_pages(found: list[tuple[Url, Entry]]) -> list[tuple[Url, Entry]]:
    """Hugo lists /now/ beside /posts/name/: it has no date, and lies above all that have one."""
    if all(entry.date for _, entry in found):
        return found
    least = min((_depth(url) for url, entry in found if entry.date), default=0)
    return [(url, entry) for url, entry in found if entry.date or _depth(url) >= min(least, 2)]


def _depth(url: Url) -> int:
    return url.path.removesuffix("index.html").rstrip("/").count("/")


def posts_of_page(page: Page, home: Page, domain: str) -> list[Post]:
    found = [(_without_placeholder(url, home), entry) for url, entry in own_entries(page, home)]
    return _posts(found, home, domain)


def own_entries(page: Page, home: Page) -> list[tuple[Url, Entry]]:
    """What a page lists of the site's own posts. It may list another site's too."""
    entries = page.document.entries[: limits.FEED_ENTRIES]
    found = [(url, entry) for entry in entries if (url := page.resolve(entry.href))]
    of_each_host = {url.host: url for url, _ in found}
    own = {host for host, url in of_each_host.items() if _is_on_own_host(url, home)}
    return [(url, entry) for url, entry in found if url.host in own]


def _is_on_own_host(url: Url, home: Page) -> bool:
    """The site's host, one below it, or one that its head, its logo or its menu names."""
    if f".{url.host}".endswith(f".{without_www(home.url.host)}") or is_placeholder(url):
        return True
    document = home.document
    named = filter(None, map(home.resolve, (document.canonical, *document.feeds)))
    if any(map(url.has_server_of, named)):
        return True
    for place, (href, text) in enumerate(document.anchors):
        if url.host in href and (link := home.resolve(href)) and link.has_server_of(url):
            is_logo = text.lower() in document.title.lower() if text else place == 0
            if is_logo or _HOME.fullmatch(text) or _NOT_A_POST.fullmatch(link.path):
                return True
    return False


def _without_placeholder(url: Url, home: Page) -> Url:
    """A post at the likes of example.com is on the site's own server."""
    is_lost = not url.has_server_of(home.url) and is_placeholder(url)
    return on_server_of(home.url, url) if is_lost else url


def _old_home(links: list[Url], named: Url | None, source: Url, home: Page) -> Url | None:
    """The address under which a feed links to posts that are in fact on this server."""
    hosts = Counter(url.host for url in links if not url.has_server_of(home.url))
    if not hosts:
        return None
    ((host, count),) = hosts.most_common(1)
    there = [url for url in links if url.host == host]
    if count <= len(links) / 2 or is_on_feed_host(there[0]):
        return None
    root = there[0]._replace(path="/", query="")
    is_named = bool(named and named.host == host)
    is_claimed = is_named and source.has_server_of(home.url)
    # A home page may show the feed of a blog on its subdomain, or on a platform.
    is_in_folder = bool(named and named.path != "/")
    is_apart = is_in_folder or registered_domain(host) == registered_domain(home.url.host)
    if is_claimed and not is_apart:
        return root
    linked = set(filter(None, map(home.resolve, {href for href, _ in home.document.anchors})))
    for old_home in (root, named) if named and is_named else (root,):
        moved = (_moved(url, old_home, home.url) for url in there)
        if any(url in linked and not url.is_home for url in moved):
            return old_home
    return root if is_claimed and linked.isdisjoint(there) else None


def _moved(url: Url, old_home: Url, home: Url) -> Url:
    path = "/" + url.path.removeprefix(old_home.path.rstrip("/") + "/").lstrip("/")
    return Url(home.scheme, home.host, home.port, path, url.query)


def _posts(found: list[tuple[Url, Entry]], home: Page, domain: str) -> list[Post]:
    uses = Counter(url for url, _ in found)
    folder, homes = home.url.path.rpartition("/")[0], ("/", home.url.location)
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).date().isoformat()  # somewhere it is
    posts: list[Post] = []
    for url, (href, title, day, summary, tags) in found:
        is_home = url.location in homes and url.has_server_of(home.url)
        # Some blogs have all their posts on one page.
        fragment = href.partition("#")[2] if "#" in href and (is_home or uses[url] > 1) else ""
        is_page = not url.query and _NOT_A_POST.fullmatch(url.path.removeprefix(folder))
        if fragment or not (is_home or (is_page and url.has_server_of(home.url))):
            short_tags = [tag for tag in tags if len(tag) <= limits.TOPIC_CHARS]
            posts.append(
                {
                    "domain": domain,
                    "url": _address(url, fragment),
                    "title": shortened(title, limits.POST_TITLE_CHARS),
                    "date": day if day and day <= tomorrow else None,
                    "summary": shortened(summary, limits.POST_SUMMARY_CHARS),
                    "tags": short_tags[: limits.TAGS_PER_POST],
                }
            )
    return posts


def _address(url: Url, fragment: str) -> str:
    if url.query:
        kept = "&".join(part for part in url.query[1:].split("&") if not _TRACKING.match(part))
        url = url._replace(query=f"?{kept}" if kept else "")
    return f"{url}#{quote(fragment[:200], safe='/!%=&?:')}" if fragment else str(url)
