"""Friends who are not in plain sight: loaded by a script, or listed on the About page."""

import re
from urllib.parse import unquote

from aggregator.crawl.links import Page
from aggregator.models.options import Rules
from aggregator.net.messages import Reply
from aggregator.text.document import Zone
from aggregator.text.lexicon import simplified
from aggregator.urls import Url, registered_domain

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

_HINT_OF_ABOUT = re.compile("bout|BOUT|关于|關於|uanyu|%E5%85%B3|%e5%85%b3")
_ABOUT_NAME = re.compile(
    r"\W*(?:about(?: me| us| (?:this|the) (?:blog|site|author))?"
    r"|[关關][于於](?:我们?|本站|博主|作者|博客)?)\W*",
    re.IGNORECASE,
)
_ABOUT_PATH = re.compile(r"/(?:about(?:[_-]?me)?|guanyu|关于我?)(?:/index)?(?:\.\w+|/)?$", re.I)
_SPEAKS_OF_FRIENDS = re.compile(
    r"友[链情邻人站]|[朋好博]友|邻居|伙伴|(?:常[看去读逛]|推荐|喜欢|关注|订阅)的?(?:博客|网站)"
    r"|\b(?:friends?|blog ?roll|neighbou?rs|blogs)\b|^\W*(?:links|链接|连结)\W*$",
    re.MULTILINE,
)


def has_friends_to_load(page: Page, reply: Reply, home: Page, rules: Rules) -> bool:
    """Whether a friend-links page seems to leave its list to a script."""
    if not page.document.has_scripts or "nofollow" in page.document.robots.lower():
        return False
    own = registered_domain(page.url.site)
    sites = {url.site for url in page.other_sites}
    shown = {site for site in sites if registered_domain(site) != own and not rules.exclusion(site)}
    # What the home page links to as well is most likely in the footer.
    friends = shown - {url.site for url in home.other_sites}
    if len(friends) >= _A_LIST_OF_FRIENDS:
        return False
    if not friends and len(shown) < _MORE_THAN_A_FOOTER:
        return True
    return bool(_LOADS_FRIENDS.search(reply.text()))


def about_page(home: Page) -> Url | None:
    named = {
        url
        for href, text in home.document.anchors
        if _HINT_OF_ABOUT.search(href + text)
        and (url := home.resolve(href))
        and (_ABOUT_NAME.fullmatch(text) or _ABOUT_PATH.search(unquote(url.path)))
        and not (url == home.url or url.is_home)
    }
    return next((url for url in home.own_pages() if url in named), None) if named else None


def lists_friends(about: Page) -> bool:
    """Otherwise an About page links to employers, tools and the author's own accounts."""
    text = "\n".join(text for zone, text in about.document.passages if zone is not Zone.CHROME)
    return bool(_SPEAKS_OF_FRIENDS.search(simplified(text).lower()))
