"""Reading one page as a browser would show it: forwards followed and frames filled in."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace

from aggregator.browser.renderer import Renderer
from aggregator.crawl.helper import HelperProcess
from aggregator.crawl.links import Page, to_page
from aggregator.models.options import Rules
from aggregator.models.outcomes import Validators
from aggregator.net.chains import TooManyRedirects, follow_redirects
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import BadPage, FetchError, Ignored, Query, Refused, Reply
from aggregator.text.document import HEAD_ZONES, Document, Zone
from aggregator.text.notices import CHALLENGE, is_notice
from aggregator.urls import Url

logger = logging.getLogger(__name__)


_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_FORWARDING_PAGE_CHARS = 400  # with more text than this, a page is there to be read
_MOST_FRAMES = 5
_CHALLENGE_STATUSES = (403, 429, 503)
_NEXT_TO_NO_TEXT = 40
_NEXT_TO_NO_LINKS = 3
_LITTLE_PROSE = 100


class Elsewhere(FetchError):
    """The page leads on to another site."""

    def __init__(self, url: Url) -> None:
        super().__init__(f"redirects to {url.site}")
        self.url = url


class AlreadyRead(FetchError):
    pass


@dataclass(frozen=True, slots=True)
class VisitContext:
    """What all the visits of a crawl share."""

    fetcher: Fetcher
    rules: Rules = field(default_factory=Rules)
    helper: HelperProcess | None = None
    renderer: Renderer | None = None
    renders_everything: bool = False


class SiteReader:
    """Reads the pages of one site, each URL once. With no `site`, it goes wherever it is led."""

    def __init__(self, context: VisitContext, site: str | None = None) -> None:
        self._fetcher, self._rules, self._helper = context.fetcher, context.rules, context.helper
        self._renderer, self._renders_everything = context.renderer, context.renders_everything
        self._site = site
        self._seen: set[str] = set()
        self._fetched_early: dict[Url, Reply] = {}
        self.validators: Validators = {}
        self.rendered = self.wants_browser = False

    def has_seen(self, url: Url) -> bool:
        return url.location in self._seen

    async def has_changed(self, url: Url, conditions: dict[str, str]) -> bool:
        reply = await self._fetcher.fetch(Query(url, headers=conditions))
        if reply.status == 304:
            return False
        self._fetched_early[url] = reply
        return True

    async def read(self, url: Url, *, may_detour: bool = False, for_links: bool = False) -> Page:
        """With `may_detour`, redirects may pass through other sites, as logins and CDNs do.

        That is for a home page. It, and a page read `for_links`, is rendered if it is a shell.
        """
        reply, page = await self._follow(url, may_detour)
        if self._renders_everything or ((may_detour or for_links) and is_shell(page.document)):
            page = await self._render(reply) or page
        return await self._with_frames(page) if page.document.is_frameset else page

    async def _render(self, reply: Reply) -> Page | None:
        if not (self._renderer and await self._renderer.is_available()):
            self.wants_browser = True
            return None
        self.validators[str(reply.url)] = {}  # a shell stays the same while its content changes
        try:
            markup = await self._renderer.render(reply.url, reply.text(), self._fetcher.fetch)
        except BadPage as error:
            logger.info("%s was not rendered: %s", reply.url, error)
            return None
        self.rendered = True
        headers = {**reply.headers, "content-type": "text/html; charset=utf-8"}
        body = markup.encode(errors="replace")
        return await self._parse(replace(reply, headers=headers, body=body))

    async def _follow(self, url: Url, may_detour: bool) -> tuple[Reply, Page]:
        trail: list[Url] = []
        pages: list[Page] = []

        async def fetch(query: Query) -> Reply:
            if trail:
                self._check_redirect(query.url, may_detour)
            trail.append(query.url)
            return self._fetched_early.pop(query.url, None) or await self._fetcher.fetch(query)

        async def forward(reply: Reply) -> Url | None:
            if self._site not in (None, reply.url.site):
                raise Elsewhere(reply.url)
            self._seen.update(step.location for step in trail)
            pages.append(await self._page(reply))
            return _forward(pages[-1])

        return await follow_redirects(fetch, Query(url), forward), pages[-1]

    def _check_redirect(self, target: Url, may_detour: bool) -> None:
        if self._site not in (None, target.site) and (
            target.is_home or not may_detour or self._rules.exclusion(target.site)
        ):
            raise Elsewhere(target)
        if not may_detour and self.has_seen(target):
            raise AlreadyRead

    async def _page(self, reply: Reply) -> Page:
        if reply.status in _CHALLENGE_STATUSES and await self._is_challenge(reply):
            raise BadPage(CHALLENGE.reason)
        if not reply.ok:
            raise BadPage(f"HTTP {reply.status}", reply.status)
        self.validators[str(reply.url)] = {
            condition: value
            for header, condition in _CONDITIONS.items()
            if (value := reply.headers.get(header, "")).isprintable() and value
        }
        return await self._parse(reply)

    async def _is_challenge(self, reply: Reply) -> bool:
        if reply.headers.get("cf-mitigated") == "challenge":
            return True
        with suppress(BadPage):
            return is_notice((await self._parse(reply)).document, CHALLENGE)
        return False

    async def _parse(self, reply: Reply) -> Page:
        return await self._helper.parse(reply) if self._helper else to_page(reply)

    async def _with_frames(self, page: Page) -> Page:
        outer = page.document
        for url in filter(None, map(page.resolve, outer.frames[:_MOST_FRAMES])):
            if url.site == page.url.site and not self.has_seen(url):
                with suppress(BadPage, Elsewhere, AlreadyRead, Refused, Ignored, TooManyRedirects):
                    _, frame = await self._follow(url, may_detour=False)
                    _merge(outer, frame)
        return Page(page.url, outer)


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
        (str(url), text) for href, text in inner.anchors if (url := frame.resolve(href))
    ]


def is_shell(document: Document) -> bool:
    has_many_links = len(document.anchors) >= _NEXT_TO_NO_LINKS
    if not document.has_scripts or (has_many_links and not document.has_empty_mount):
        return False
    shown = [(zone, len(text)) for zone, text in document.passages if zone not in HEAD_ZONES]
    if document.has_empty_mount:  # then a menu and a footer may be there already
        is_empty = sum(size for zone, size in shown if zone is not Zone.CHROME) < _LITTLE_PROSE
    else:
        is_empty = sum(size for _, size in shown) < _NEXT_TO_NO_TEXT
    return is_empty and not is_notice(document, CHALLENGE)  # that is there to keep us out
