"""Where a site's feed and its archive may be."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from aggregator.crawl.links import Page
from aggregator.urls import Url, covering_names, is_web_host

_COMMENTS = re.compile(r"[/=_.-]comments?(?:[/._-](?:feed|rss|atom|default|xml|json)|/?$)", re.I)
_OF_A_LABEL = re.compile(r"/(?:tags?|categor(?:y|ies)|author)/|[?&](?:cat|tag)=")
_FORMAT = r"(?:feeds?|rss2?|atom|rdf)"
_FEED_ADDRESS = re.compile(
    rf"(?:^|/)(?:{_FORMAT}(?:\.(?:xml|json|php|aspx)|/)?|index\.xml|[^/]+\.(?:rss|atom))$"
    rf"|[?&]feed=|/feeds/posts/default|//feeds?\d?\.",
    re.IGNORECASE,
)
_FEED_NAME = re.compile(
    r"\W*(?:(?:subscribe|订阅|訂閱)\W*(?:via|by|to)?\W*)?(?:rss|atom|(?:json )?feed)"
    r"\W*(?:2\.0|feed|订阅|訂閱|源)?\W*",
    re.IGNORECASE,
)
_FORMAT_IN_ADDRESS = re.compile(
    rf"(?:/(?:{_FORMAT}|index)(?:\.\w+)?)*/?(?:\?(?:alt|feed|format|type)=\w+)?$"
    r"|\.(?:rss|atom|xml|json)$"
)
_FEED_HOSTS = frozenset(
    "feedburner.com feedproxy.google.com feedblitz.com feedpress.me feed.press feedsky.com"
    " rsshub.app".split()
)
_PLACEHOLDER_HOSTS = frozenset(
    "example.com example.org example.net yoursite.com yourdomain.com your-site.com localhost"
    " 127.0.0.1 0.0.0.0 [::1]".split()
)

# `{}` stands for the site's own path.
_ON_PLATFORMS = {
    "medium.com": "/feed{}",
    "cnblogs.com": "{}/rss",
    "blog.csdn.net": "{}/rss/list",
    "my.oschina.net": "{}/rss",
    "dev.to": "/feed{}",
    "note.com": "{}/rss",
    "zenn.dev": "{}/feed",
    "qiita.com": "{}/feed",
    "substack.com": "/feed",
    "wordpress.com": "/feed/",
    "blogspot.com": "/feeds/posts/default",
    "tumblr.com": "/rss",
    "lofter.com": "/rss",
    "bearblog.dev": "/feed/",
    "hatenablog.com": "/feed",
}
_OF_GENERATORS = {
    "hugo": "{}/index.xml",
    "hexo": "{}/atom.xml",
    "gridea": "{}/atom.xml",
    "zola": "{}/atom.xml",
    "octopress": "{}/atom.xml",
    "jekyll": "{}/feed.xml",
    "eleventy": "{}/feed.xml",
    "publii": "{}/feed.xml",
    "wordpress": "{}/feed/",
    "typecho": "{}/feed/",
    "ghost": "{}/rss/",
    "halo": "{}/rss.xml",
    "astro": "{}/rss.xml",
    "vuepress": "{}/rss.xml",
    "gatsby": "{}/rss.xml",
    "nikola": "{}/rss.xml",
    "drupal": "{}/rss.xml",
    "pelican": "{}/feeds/all.atom.xml",
    "blogger": "{}/feeds/posts/default",
    "z-blog": "{}/feed.php",
    "emlog": "{}/rss.php",
}
_CREDIT = re.compile(  # as in "Powered by"
    r"https?://(?:\w+\.)?(hexo\.io|gohugo\.io|jekyllrb\.com|(?:wordpress|typecho|ghost)\.org)/?$"
)

_ARCHIVE_NAME = re.compile(
    r"\W*(?:(archives?|(?:文章)?(?:归档|歸檔|存档|存檔)|彙整|时间[轴线]|アーカイブ)"
    r"|(?:all )?(?:posts|articles|essays|writings?)|blog|(?:所有|全部)?(?:文章|博文)(?:列表)?"
    r"|博客|日志|部落格|ブログ|記事一覧)\W*\d*\W*",
    re.IGNORECASE,
)
_ARCHIVE_PATH = re.compile(
    r"(?:^|/)(?:(archives?)|posts?|articles|blog)(?:/index)?(?:\.html?|/)?$", re.IGNORECASE
)
_LONGEST_NAME = 30


class Candidate(NamedTuple):
    url: Url
    is_announced: bool = False
    """Whether the site says that this is its feed. Any other is tried only for want of one."""
    is_listed: bool = False
    """Whether the list of members gives it."""


def announced_feeds(home: Page) -> list[Url]:
    """Those of the head and the Link header, but none of comments, and those of one tag last."""
    urls = dict.fromkeys(filter(None, map(home.resolve, home.document.feeds)))
    of_posts = [url for url in urls if not _COMMENTS.search(url.location)]
    return sorted(of_posts, key=lambda url: bool(_OF_A_LABEL.search(url.location)))


def feed_candidates(home: Page, known: list[Url], listed: Url | None = None) -> Iterator[Candidate]:
    """Those that are said to be its feeds, likeliest first. `known` worked on the last visit."""
    if listed:
        yield Candidate(listed, is_announced=True, is_listed=True)
    announced = [place for url in announced_feeds(home) for place in _places(url, home)]
    for url in sorted(announced, key=lambda url: url not in known[:1]):
        yield Candidate(url, is_announced=True)


def guessed_feeds(home: Page, known: list[Url]) -> Iterator[Candidate]:
    """Where else to look, likeliest first."""
    yield from map(Candidate, known[:1])
    yield from map(Candidate, _linked_feeds(home))
    if usual := _usual_feed(home):
        yield Candidate(usual)


def are_formats_of_one_feed(one: Url, other: Url) -> bool:
    """As /atom.xml and /rss2.xml are, or /feed/ and /feed/atom/."""
    return _FORMAT_IN_ADDRESS.sub("", one.location) == _FORMAT_IN_ADDRESS.sub("", other.location)


def is_placeholder(url: Url) -> bool:
    """Whether its host is what a generator writes until it is told the blog's address."""
    return url.host.removeprefix("www.") in _PLACEHOLDER_HOSTS or not is_web_host(url.host)


def is_on_feed_host(url: Url) -> bool:
    return url.host.startswith(("feed.", "feeds.", "rss.")) or not _FEED_HOSTS.isdisjoint(
        covering_names(url.host)
    )


def on_server_of(home: Url, url: Url) -> Url:
    return Url(home.scheme, home.host, home.port, url.path, url.query)


def _places(url: Url, home: Page) -> list[Url]:
    """A feed on another host is most often here, under a name that the blog no longer has."""
    if url.has_server_of(home.url) or is_on_feed_host(url):
        return [url]
    here = on_server_of(home.url, url)
    return [here] if is_placeholder(url) else [here, url]


def _linked_feeds(home: Page) -> list[Url]:
    own, others = [], []
    for href, text in dict.fromkeys(home.document.anchors):
        is_named = len(text) <= _LONGEST_NAME and _FEED_NAME.fullmatch(text)
        url = home.resolve(href) if is_named or _FEED_ADDRESS.search(href) else None
        if not url or url == home.url or _COMMENTS.search(url.location):
            continue
        if url.has_server_of(home.url):
            if not _OF_A_LABEL.search(url.location):
                own.append(url)
        else:
            others.append(_places(url, home)[0])
    # Many feeds on other hosts are a list of friends.
    return sorted(own, key=lambda url: url.path.count("/")) + (others if len(others) < 3 else [])


def _usual_feed(home: Page) -> Url | None:
    credits = (_CREDIT.match(href) for href, _ in home.document.anchors)
    generator = home.document.generator.lower() or "".join(c[1] for c in credits if c)
    paths = [_ON_PLATFORMS[name] for name in covering_names(home.url.host) if name in _ON_PLATFORMS]
    paths += [path for name, path in _OF_GENERATORS.items() if name in generator]
    if not paths:
        return None
    folder = re.sub(r"/(?:index\.\w+)?$", "", home.url.path)
    return home.url._replace(path=paths[0].format(folder), query="")


def archive_page(home: Page) -> Url | None:
    """The page that is likeliest to list the site's posts."""
    scores: dict[Url, tuple[bool, bool, bool]] = {}
    for href, text in dict.fromkeys(home.document.anchors):
        named = _ARCHIVE_NAME.fullmatch(text) if len(text) <= _LONGEST_NAME else None
        placed = _ARCHIVE_PATH.search(href)
        url = home.resolve(href) if named or placed else None
        if not url or url == home.url or not url.has_server_of(home.url):
            continue
        if not url.is_home and not _OF_A_LABEL.search(unquote(url.location)):
            is_archive = any(found and found[1] for found in (named, placed))
            score = (is_archive, bool(placed), bool(named))
            scores[url] = max(scores.get(url, score), score)
    return max(scores, key=scores.__getitem__, default=None)
