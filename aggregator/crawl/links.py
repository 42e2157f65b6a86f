"""A page, and what it links to: other sites, its own pages, and its friend-links page."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from urllib.parse import unquote

from aggregator import limits
from aggregator.net.messages import BadPage, Reply, media_type
from aggregator.strings import one_line
from aggregator.text.blogs import is_plainly_a_blog
from aggregator.text.document import Document, Entry, OutLink, Region, Zone
from aggregator.text.lexicon import simplified
from aggregator.text.markup import may_have_an_address, may_leave_the_site, parse_html
from aggregator.text.spam import are_planted, is_spam_link, spam_reason
from aggregator.urls import Url, is_web_host, parse_url

_PAGE_TYPES = ("text/html", "application/xhtml", "text/plain", "application/octet-stream")
_XML_TYPES = ("application/xml", "text/xml")
_XHTML = re.compile(rb"<html\s[^<>]*www\.w3\.org/1999/xhtml")
_FOR_ANOTHER_ROBOT = re.compile(r"\s*(?!aggregator|max-|unavailable_after)[\w-]+\s*:")
_ASSET = re.compile(
    r"\.(?:m?js|css|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|ttf|mp[34]|webm)$", re.IGNORECASE
)
_DOWNLOAD = re.compile(
    r"\.(?:pdf|zip|rar|7z|gz|xz|exe|dmg|apk|iso|docx?|xlsx?|pptx?|xml|rss|atom|json|txt)$",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"(?:https?:)?//[\w.:-]+/|")
_WRAPPED = re.compile(
    r"[?&](?:(?:url|u|q|to|go|goto|golink|link|target|dest|jump|redirect(?:_?(?:url|to))?)=)?"
    r"((?:https?(?::|%3A)|aHR0c)[^&]+)"
    r"|/(?:go|goto|link|out|jump|redirect)/((?:https?(?::|%3A)|aHR0c).+)"
    r"|[?&](?:url|goto|target)=((?:www\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)+)(?:$|[&/%])",
    re.IGNORECASE,
)
_WRITTEN_OUT = re.compile(
    r"(?i:https?)://[\w.-]+(?::\d+)?(?:/[!#-&*-;=?-Z_a-z~]*)?"
    # Without a scheme, only what can't be a file name or a piece of code.
    r"|(?<![\w@./-])(?:www\.[\w.-]+|(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|cn|github\.io)(?![\w@(-]|\.\w))",
    re.ASCII,
)

_FRIENDS_NAME = re.compile(
    r"友链|友情[链连]接|友邻|^(?:我的)?(?:朋友|好友|友人|邻居|小?伙伴)(?:们|帐|录)?$|^[链连][接结]$"
    r"|^(?:my |friend(?:ly)? ?)?(?:links?|friends?|blog ?roll)$",
)
_FRIENDS_PATH = re.compile(
    r"/(?:f?links?|friends?|friend[_-]?links?|blogroll|youlian|友链|友情链接)"
    r"(?:/index)?(?:\.\w+|/)?$",
    re.IGNORECASE,
)
_HINT_OF_A_NAME = re.compile("友|链|鏈|鍊|连|連|邻|鄰|伴|ink|riend|log ?roll")
_HINT_OF_FRIENDS = re.compile("ink|riend|logroll|oulian|友|%E5%8F%8B|INK|RIEND")
_NOT_A_NAME = re.compile(r"^[\W_]+|[\W_]+$")
_BETWEEN_NAMES = re.compile(r"\s[-–—]\s|[\n|｜·_]|(?<=[一-鿿])-")
_LONGEST_NAME = 20
_LEAST_OWN_LINKS = 10
_LARGEST_BODY_KEPT = 2**20
SPLASH_CHARS = 200
"""The most text that a splash page has."""


class Page:
    """A document at its address. One that is spam, or says `nofollow`, has no links."""

    def __init__(self, url: Url, document: Document) -> None:
        self.url = url
        self.document = document
        base = parse_url(document.base, str(url)) if document.base else None
        self._base = str(base or url)
        self._base_is_here = not base or base.site == url.site
        rules = (rule for rule in document.robots.lower().split(",") if ":" not in rule)
        wishes = set(re.findall(r"\w+", " ".join(rules)))
        self.may_be_listed = wishes.isdisjoint({"noindex", "none"})
        says_nofollow = not wishes.isdisjoint({"nofollow", "none"})
        if document.folded:
            anchors = [*document.anchors, *self._unfolded()]
            self.document = replace(document, anchors=anchors, folded={})
        self.document.spam = spam_reason(self.document) or ""
        self._may_be_followed = not (says_nofollow or self.document.spam)

    def _unfolded(self) -> Iterator[tuple[str, str]]:
        """The folded links that count: to the site's own pages, and to friends in closed tabs."""
        document = self.document
        has_friends = self.is_friends_page()
        is_blank = not (document.anchors or document.text)
        for part, anchors in document.folded.items():
            honest = [anchor for anchor in anchors if not is_spam_link(anchor[1])]
            own = [
                (href, text)
                for href, text in honest
                if (url := self.resolve(href)) and self._is_own_page(url)
            ]
            # Some themes fold the whole page until its script has run.
            is_the_page = document.has_scripts and (
                is_blank or len(own) >= max(_LEAST_OWN_LINKS, len(anchors) / 2)
            )
            is_open = (
                part.is_blogroll
                or (part.is_tab and has_friends)
                or (part.has_handle and is_the_page)
            )
            yield from honest if is_open and not are_planted([text for _, text in anchors]) else own

    def is_friends_page(self) -> bool:
        # A heading on a home page names only a corner of it.
        zones = (Zone.TITLE,) if self.url.is_home else (Zone.TITLE, Zone.HEADING)
        return bool(_FRIENDS_PATH.search(unquote(self.url.path))) or any(
            len(name) <= _LONGEST_NAME and _names_friends(name)
            for zone, text in self.document.passages
            if zone in zones
            for name in _BETWEEN_NAMES.split(text)
        )

    @cached_property
    def is_plainly_a_blog(self) -> bool:
        return is_plainly_a_blog(self.document)

    def resolve(self, href: str) -> Url | None:
        return parse_url(href, self._base)

    def with_links_found(self) -> Self:
        """Do now the work that would be done on demand."""
        _ = self.other_sites, self.commenters, self.friends_pages
        return self

    @cached_property
    def other_sites(self) -> list[Url]:
        """The likely home page of each."""
        links = self._links_out([*self._hrefs, *self._written_out])
        homes = dict.fromkeys(url.likely_home for url in links)
        return list(homes)[: limits.LINKS_PER_SITE]

    @cached_property
    def commenters(self) -> set[str]:
        """The likely sites that it links to only in comments."""
        links, said = self.document.out_links, self.document.comment_text
        in_comments = {link.href for link in links if link.region is Region.COMMENT}
        if not (in_comments or said):
            return set()
        in_comments -= {link.href for link in links if link.region is not Region.COMMENT}
        own = [href for href in self._hrefs if href not in in_comments]
        said += " ".join(in_comments)
        own += [text for text in self._written_out if text.partition("://")[2] not in said]
        linked = {url.likely_site for url in self._links_out(own)}
        return {url.likely_site for url in self.other_sites} - linked

    def targets(self, links: Iterable[OutLink]) -> Iterator[tuple[OutLink, Url]]:
        """Where each leads, if a reader can follow it to another site."""
        seen = set(self._hrefs)
        for link in links:
            if link.href in seen:
                yield from ((link, url) for url in self._links_out([link.href]))

    def _links_out(self, hrefs: list[str]) -> Iterator[Url]:
        if not self._may_be_followed:
            return
        own = self.url.site
        # Most links are to its own site, and need not be parsed.
        is_whole_host = "/" not in own and not self.url.is_on_platform
        met = {""} if self._base_is_here and is_whole_host else set()
        for href in dict.fromkeys(hrefs):
            origin = _ORIGIN.match(href)[0]  # type: ignore[index]
            if origin in met and not may_leave_the_site(href[len(origin) :]):
                continue
            if (url := self.resolve(href)) is None:
                continue
            target, is_own = _unwrapped(url), url.site == own
            if target is not url and target.site == own:
                target = url
            if _ASSET.search(target.path):
                continue
            if origin and is_own and is_whole_host:
                met.add(origin)
            if not (is_own and target is url) and is_web_host(target.host):
                yield target

    def own_pages(self) -> Iterator[Url]:
        for href in self._hrefs if self._may_be_followed else ():
            url = self.resolve(href)
            if url and self._is_own_page(url):
                yield url

    @cached_property
    def friends_pages(self) -> list[Url]:
        """The pages that may hold this site's friend links, likeliest first."""
        scores: dict[Url, tuple[bool, bool]] = {}
        for href, text in dict.fromkeys(self.document.anchors) if self._may_be_followed else ():
            named = len(text) <= _LONGEST_NAME and _names_friends(text)
            placed = bool(_HINT_OF_FRIENDS.search(href)) and bool(
                _FRIENDS_PATH.search("/" + (unquote(href) if "%E5%8F%8B" in href else href))
            )
            if (named or placed) and (url := self.resolve(href)) and self._is_own_page(url):
                is_label = re.search(r"/(?:tags?|categor(?:y|ies))/.", url.path)
                if url != self.url and not url.is_home and not is_label:
                    scores[url] = max(scores.get(url, (False, False)), (named, placed))
        return sorted(scores, key=scores.__getitem__, reverse=True)

    @property
    def _hrefs(self) -> list[str]:
        return [href for href, _ in self.document.anchors] + self.document.frames

    def _is_own_page(self, url: Url) -> bool:
        return (
            url.site == self.url.site
            and url.port == self.url.port
            and not (_ASSET.search(url.path) or _DOWNLOAD.search(url.path))
            and _unwrapped(url).site == url.site
        )

    @cached_property
    def _written_out(self) -> list[str]:
        if not may_have_an_address(text := self.document.text):
            return []
        lines = (line for line in text.split("\n") if "." in line or "://" in line)
        found = _WRITTEN_OUT.findall("\n".join(filter(may_have_an_address, lines)))
        addresses = (address.rstrip(".,;:!?") for address in found)
        return [address if "://" in address else f"https://{address}" for address in addresses]


def _names_friends(text: str) -> bool:
    return bool(
        _HINT_OF_A_NAME.search(text := text.lower())
        and _FRIENDS_NAME.search(_NOT_A_NAME.sub("", simplified(text)))
    )


def _unwrapped(url: Url) -> Url:
    """The real target of `/go?url=...` and its kin, or else `url` itself."""
    for _ in range(3):
        wrapped = _WRAPPED.search(url.location)
        if not wrapped:
            break
        text = unquote(wrapped[1] or wrapped[2] or f"https://{wrapped[3]}")
        if text.startswith("aHR0c"):  # "http" in base64
            try:
                text = base64.urlsafe_b64decode(text + "==").decode()
            except ValueError:
                break
        target = parse_url(text)
        if target is None or not is_web_host(target.host):
            break
        url = target
    return url


def to_page(reply: Reply, *, with_lists: bool = True) -> Page:
    """Without `with_lists`, its posts and tags are not expected to be asked for.

    If they are after all, it is parsed again: its tree is too large to keep, and can't be pickled.
    """
    page = Page(reply.url, _to_document(reply))
    document = page.document
    # A page with little text is asked for its posts, to tell whether it is a splash page.
    if with_lists or len(reply.body) > _LARGEST_BODY_KEPT or len(document.text) <= SPLASH_CHARS:
        _ = document.entries, document.tags
        document.source = None
    else:
        if reply.url.path == reply.url.likely_home.path and not page.is_plainly_a_blog:
            _ = document.entries  # its kind depends on them
        document.source = Unparsed(reply)
    return page


@dataclass(frozen=True, slots=True)
class Unparsed:
    """A reply that is parsed again if its lists are asked for."""

    reply: Reply

    def entries(self, document: Document) -> list[Entry]:
        return _to_document(self.reply).entries

    def tags(self, document: Document) -> list[str]:
        return _to_document(self.reply).tags


def _to_document(reply: Reply) -> Document:
    kind = media_type(reply.content_type)
    is_xhtml = kind in _XML_TYPES and _XHTML.search(reply.body, 0, 2000)
    if kind and not kind.startswith(_PAGE_TYPES) and not is_xhtml:
        raise BadPage(f"not a web page: {one_line(kind)[:60]}")
    markup = reply.text()
    if markup.count("\0", 0, 1000) > 10:
        raise BadPage("not a web page: binary data")
    document = parse_html(markup, home=str(reply.url.home))
    for line in reply.headers.get("x-robots-tag", "").lower().splitlines():
        if not _FOR_ANOTHER_ROBOT.match(line):
            document.robots += "," + line.replace("aggregator:", "")
    return document
