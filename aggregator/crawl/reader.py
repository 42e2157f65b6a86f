"""Reading one page as a browser would show it: forwards followed and frames filled in."""

import re

from aggregator import limits
from aggregator.crawl.links import Page
from aggregator.crawl.outcomes import Validators
from aggregator.crawl.rules import Rules
from aggregator.crawl.verdict import CHALLENGE, is_notice
from aggregator.net.fetcher import Fetcher, TooManyRedirects, redirect_target
from aggregator.net.messages import FetchError, Query, Refused, Reply
from aggregator.text.document import HEAD_ZONES, Anchor, Document, one_line
from aggregator.text.encoding import decode
from aggregator.text.markup import parse_html
from aggregator.urls import Url

_PAGE_TYPES = ("text/html", "application/xhtml", "text/plain", "application/octet-stream")
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_FORWARDING_PAGE_CHARS = 400  # with more text than this, a page is there to be read
_MOST_FRAMES = 5
_CHALLENGE_STATUSES = (403, 429, 503)
_FOR_ANOTHER_ROBOT = re.compile(r"\s*(?!aggregator|max-|unavailable_after)[\w-]+\s*:")


class BadPage(FetchError):
    """The server answered, but not with a page."""

    def __init__(self, reason: str, status: int = 200) -> None:
        super().__init__(reason)
        self.status = status


class Elsewhere(FetchError):
    """The page leads on to another site."""

    def __init__(self, url: Url) -> None:
        super().__init__(f"redirects to {url.site}")
        self.url = url


class AlreadyRead(FetchError):
    pass


class SiteReader:
    """Reads the pages of one site, each URL once."""

    def __init__(self, fetcher: Fetcher, site: str, rules: Rules) -> None:
        self._rules = rules
        self._fetcher = fetcher
        self._site = site
        self._seen: set[str] = set()
        self._fetched_early: dict[Url, Reply] = {}
        self.validators: Validators = {}

    def has_seen(self, url: Url) -> bool:
        return url.location in self._seen

    async def has_changed(self, url: Url, conditions: dict[str, str]) -> bool:
        reply = await self._fetcher.fetch(Query(url, headers=conditions))
        if reply.status == 304:
            return False
        self._fetched_early[url] = reply
        return True

    async def read(self, url: Url, *, may_detour: bool = False) -> Page:
        """With `may_detour`, redirects may pass through other sites, as logins and CDNs do."""
        page = await self._follow(url, may_detour)
        if page.document.is_frameset:
            await self._fill_frames(page)
        return page

    async def _follow(self, url: Url, may_detour: bool) -> Page:
        trail = [url]
        while len(trail) <= limits.REDIRECTS + 1:
            reply = self._fetched_early.pop(url, None) or await self._fetcher.fetch(Query(url))
            target = redirect_target(reply)
            if target is None:
                if url.site != self._site:
                    raise Elsewhere(url)
                self._seen.update(step.location for step in trail)
                page = self._page(reply)
                target = _forward(page)
                if target is None:
                    return page
            if target.site != self._site and (
                target.is_home or not may_detour or self._rules.exclusion(target.site)
            ):
                raise Elsewhere(target)
            if not may_detour and self.has_seen(target):
                raise AlreadyRead
            trail.append(url := target)
        raise TooManyRedirects

    def _page(self, reply: Reply) -> Page:
        if reply.status in _CHALLENGE_STATUSES and _is_challenge(reply):
            raise BadPage(CHALLENGE.reason)
        if not reply.ok:
            raise BadPage(f"HTTP {reply.status}", reply.status)
        self.validators[str(reply.url)] = {
            condition: value
            for header, condition in _CONDITIONS.items()
            if (value := reply.headers.get(header, "")).isprintable() and value
        }
        return to_page(reply)

    async def _fill_frames(self, page: Page) -> None:
        outer = page.document
        for url in filter(None, map(page.resolve, outer.frames[:_MOST_FRAMES])):
            if url.site != self._site or self.has_seen(url):
                continue
            try:
                frame = await self._follow(url, may_detour=False)
            except (BadPage, Elsewhere, AlreadyRead, Refused, TooManyRedirects):
                continue
            _merge(outer, frame)


def to_page(reply: Reply) -> Page:
    kind = reply.content_type.partition(";")[0].strip().lower()
    if kind and not kind.startswith(_PAGE_TYPES):
        raise BadPage(f"not a web page: {one_line(kind)[:60]}")
    markup = decode(reply.body, reply.content_type)
    if markup.count("\0", 0, 1000) > 10:
        raise BadPage("not a web page: binary data")
    document = parse_html(markup)
    for line in reply.headers.get("x-robots-tag", "").lower().splitlines():
        if not _FOR_ANOTHER_ROBOT.match(line):
            document.robots += "," + line.replace("aggregator:", "")
    return Page(reply.url, document)


def _is_challenge(reply: Reply) -> bool:
    flagged = reply.headers.get("cf-mitigated") == "challenge"
    return flagged or is_notice(parse_html(decode(reply.body, reply.content_type)), CHALLENGE)


def _forward(page: Page) -> Url | None:
    """Where a page leads that is only there to send the reader on."""
    document = page.document
    if document.is_frameset and len(document.frames) == 1:
        target = page.resolve(document.frames[0])  # a domain that masks another
        return target if target and target.site != page.url.site else None
    if not document.forward or len(document.text) > _FORWARDING_PAGE_CHARS:
        return None
    target = page.resolve(document.forward)
    return None if target == page.url else target


def _merge(outer: Document, frame: Page) -> None:
    inner = frame.document
    has = {zone for zone, _ in outer.passages if zone in HEAD_ZONES}
    outer.title = outer.title or inner.title
    outer.description = outer.description or inner.description
    outer.robots += inner.robots
    outer.passages += [passage for passage in inner.passages if passage[0] not in has]
    outer.anchors += [
        Anchor(str(url), text) for href, text in inner.anchors if (url := frame.resolve(href))
    ]
