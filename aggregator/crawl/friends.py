"""A blog's friends: in its list or blogroll, loaded by a script, or on the About page."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from aggregator.crawl.links import Page
from aggregator.models.options import Rules
from aggregator.net.messages import Reply
from aggregator.text.document import OutLink, Region, Zone
from aggregator.urls import Url, family_of

_A_LIST_OF_FRIENDS = 5
_MORE_THAN_A_FOOTER = 10
_FRIENDS = r"(?:friend|f?links|flink|blogroll|youlian)"
_LOADS_FRIENDS = re.compile(
    # An empty box for them, a script named after them, or a request for their list.
    rf"""<(?:div|ul|section)\s[^<>]{{0,200}}?(?:friend|flink|blogroll|id=["']?links)[^<>]{{0,200}}>\s*</
    |<script\s[^<>]{{0,200}}?{_FRIENDS}[\w./-]{{0,50}}\.js
    |(?:friend|link|blogroll)[\w-]{{0,20}}\.(?:json|ya?ml)["'`?]
    |(?:fetch|get|getJSON|ajax)\([^()]{{0,200}}?{_FRIENDS}""",
    re.IGNORECASE | re.VERBOSE,
)

_PLACEHOLDER = re.compile(
    r"\W*(?:.{0,8}(?:[加载載][载載入]中|正在[加载載][载載入]).{0,8}"
    r"|loading\b.{0,20}|please wait)\W*",
    re.IGNORECASE,
)
_CREDIT = re.compile(r"(?:powered|comments?|theme|hosted) by|评论(?:系统|服务)|驱动|提供支持", re.I)

_ABOUT_NAME = re.compile(
    r"\W*(?:about(?: me| us| (?:this|the) (?:blog|site|author))?"
    r"|[关關][于於](?:我们?|本站|博主|作者|博客)?)\W*",
    re.IGNORECASE,
)
_ABOUT_PATH = re.compile(
    r"/(?:about(?:[_-]?me)?|guanyu|关于我?)(?:/index)?(?:\.\w+|/)?(?:$|[?#])", re.I
)
_PAGE_SUFFIX = re.compile(r"(?:/[^./]*|\.(?:[sx]?html?|php|aspx?|jsp|md))$", re.IGNORECASE)
# Each pattern is tried only on a text that has one of its words, as `in` is many times as fast.
_SPEAKS_OF_FRIENDS = {
    re.compile(pattern): words.split()
    for pattern, words in {
        "友[链鏈情邻鄰人站]|[朋好博]友|邻居|鄰居|伙伴|夥伴": "友 居 伴",
        "(?:[看去读讀逛]|推[荐薦]|喜[欢歡]|[关關]注|订阅|訂閱)的?(?:博[客主]|[网網]站)": "博 站",
        r"\b(?:friends?|neighbou?rs)\b": "friend neighbo",
        r"blog(?:s|gers| ?roll)\b": "blog",
        r"worth (?:reading|a visit|following)": "worth",
        r"(?:people|folks|writers|sites) (?:that |whom? )?(?:i|we) (?:\w+ )?"
        r"(?:read|like|love|follow|enjoy|admire|recommend|visit)\b": "people folks writers sites",
        r"(?:favou?rite|recommended) (?:people|writers|reading|(?:web)?sites)": "favo recommended",
    }.items()
}
_JUST_LINKS = re.compile(r"\n[^\w\n]*(?:links|[链鏈连連][接结結])[^\w\n]*\n")


class Friend(NamedTuple):
    home: Url
    name: str
    """Empty where the page shows none."""


def named_friends(page: Page, home: Page | None = None) -> list[Friend]:
    """The friends in the blogrolls of `page`, or in its list if it is a friend-links page.

    Give the blog's `home` page if that has named `page` as its friend-links page.
    """
    is_about = _ABOUT_PATH.search(unquote(page.url.path))
    if home or (page.is_friends_page() and not is_about):
        return friends_in_list(page, home)
    return friends_in_blogrolls(page, in_posts=not page.url.is_home)


def friends_in_blogrolls(page: Page, *, in_posts: bool) -> list[Friend]:
    """With `in_posts`, also those in the page's article, which is what an About page is."""
    links = [
        link
        for link in page.document.out_links
        if link.region is Region.BLOGROLL and (in_posts or not link.is_in_post)
    ]
    return _friends(page.targets(links)) if links else []


def friends_in_list(page: Page, home: Page | None) -> list[Friend]:
    """Those of a friend-links page, without the menus and footers that it shares with `home`."""
    shared = Counter(home.document.out_links if home else ())
    links = []
    for link in reversed(page.document.out_links):  # a footer comes last
        if link.region is Region.CONTENT and shared[link] and not link.is_in_post:
            shared[link] -= 1
        elif link.region in (Region.BLOGROLL, Region.CONTENT):
            links.append(link)
        elif link.region is Region.CHROME and link.is_in_post and not shared[link]:
            links.append(link)  # a list may be styled as a menu
    targets = page.targets(reversed(links))
    if not _speaks_of_friends(f"{page.document.title}\n{_own_text(page, home or page)}".lower()):
        # A page named Links may hold the week's reading, and that is articles.
        targets = (target for target in targets if _is_front_page(target[1]))
    return _friends(targets)


def _is_front_page(url: Url) -> bool:
    return url.path.rstrip("/") == url.likely_home.path.rstrip("/")


def _friends(targets: Iterable[tuple[OutLink, Url]]) -> list[Friend]:
    """A card may link to a site twice, by a picture and by its name."""
    friends: dict[str, Friend] = {}
    for link, url in targets:
        known = friends.get(url.likely_site)
        if not (known and known.name):
            friends[url.likely_site] = Friend(url.likely_home, link.name)
    return list(friends.values())


def has_friends_to_load(page: Page, reply: Reply, home: Page, rules: Rules) -> bool:
    """Whether a friend-links page seems to leave its list to a script."""
    if not page.document.has_scripts or "nofollow" in page.document.robots.lower():
        return False
    own = family_of(page.url.site)
    sites = {url.site for url in page.other_sites}
    shown = {site for site in sites if family_of(site) != own and not rules.exclusion(site)}
    # What the home page links to as well is most likely in the footer.
    friends = shown - {url.site for url in home.other_sites}
    if len(friends) >= _A_LIST_OF_FRIENDS:
        return False
    # Themes put the same placeholders and credits on every page.
    lines = set(page.document.text.split("\n")).difference(home.document.text.split("\n"))
    if friends <= _credited(page, lines) and len(shown) < _MORE_THAN_A_FOOTER:
        return True
    return any(map(_PLACEHOLDER.fullmatch, lines)) or bool(_LOADS_FRIENDS.search(reply.text()))


def is_blogroll(page: Page, home: Page) -> bool:
    """A page named Links may as well be empty, or hold the week's reading."""
    if not _has_more_sites(page, home):
        return False
    return _speaks_of_friends(page.document.title.lower()) or _speaks_of_friends(
        _own_text(page, home)
    )


def about_page(home: Page) -> Url | None:
    for href, text in home.document.anchors:
        # Not a pattern, as this runs for every link of every site.
        if not (
            "bout" in (both := href + text)
            or "BOUT" in both
            or "uanyu" in href
            or "关于" in both
            or "關於" in text
            or "%E5%85%B3" in href
            or "%e5%85%b3" in href
        ):
            continue
        if (
            (_ABOUT_NAME.fullmatch(text) or _ABOUT_PATH.search("/" + unquote(href)))
            and (url := home.resolve(href))
            and not (url == home.url or url.is_home)
            and url.site == home.url.site
            and url.port == home.url.port
            and _PAGE_SUFFIX.search(url.path)
        ):
            return url if any(home.own_pages()) else None  # it may forbid us all its links
    return None


def lists_friends(about: Page, home: Page) -> bool:
    """Otherwise an About page links to employers, tools and the author's own accounts."""
    if not _has_more_sites(about, home):
        return False
    text = _own_text(about, home)
    return _speaks_of_friends(text) or bool(_JUST_LINKS.search(f"\n{text}\n"))


def _speaks_of_friends(text: str) -> bool:
    return any(
        any(word in text for word in words) and pattern.search(text)
        for pattern, words in _SPEAKS_OF_FRIENDS.items()
    )


def _has_more_sites(page: Page, home: Page) -> bool:
    return not set(page.other_sites).issubset(home.other_sites)


def _own_text(page: Page, home: Page) -> str:
    """In lower case, and without the menus and sidebars that the home page has too."""
    shared = set(_lines(home, Zone.CHROME)).union(text for _, text in page.document.anchors)
    aside = [line for line in _lines(page, Zone.CHROME) if line not in shared]
    main = [text for zone, text in page.document.passages if zone is not Zone.CHROME]
    return "\n".join([*main, *aside]).lower()


def _lines(page: Page, zone: Zone) -> list[str]:
    return "\n".join([text for place, text in page.document.passages if place is zone]).split("\n")


def _credited(page: Page, lines: set[str]) -> set[str]:
    """The sites that `lines` thank for a comment box, a theme and the like."""
    credits = "\n".join(filter(_CREDIT.search, lines))
    named = (href for href, name in page.document.anchors if name and name in credits)
    return {url.site for url in map(page.resolve, named) if url}
