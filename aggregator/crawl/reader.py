"""Reading one page as a browser would show it: forwards followed and frames filled in."""

import logging
from collections.abc import Callable, MutableMapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from aggregator import limits
from aggregator.browser.renderer import Renderer
from aggregator.crawl.early_replies import EarlyReplies
from aggregator.crawl.forwards import forward_target, merge_frame
from aggregator.crawl.friends import has_friends_to_load
from aggregator.crawl.helper import HelperProcess
from aggregator.crawl.journal import Journal
from aggregator.crawl.links import Page, to_page
from aggregator.crawl.session_ids import without_session_id
from aggregator.crawl.validators import INSTEAD, conditions_of, instead_of_a_page, is_upgrade
from aggregator.models.options import Rules
from aggregator.models.outcomes import Validators
from aggregator.net.chains import (
    TooManyRedirects,
    follow_redirects,
    is_transient,
    redirect_target,
    retry,
)
from aggregator.net.completeness import ends_like_a_page
from aggregator.net.cookies import Cookies
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import (
    BadPage,
    FetchError,
    Ignored,
    Query,
    Refused,
    Reply,
    TimedOut,
    Unreachable,
    media_type,
)
from aggregator.net.robots import ForbiddenByRobots
from aggregator.store.directory.posts import Known
from aggregator.store.queue.checkpoints import Checkpoints
from aggregator.text.document import Document, Entry
from aggregator.text.feeds import Feed, parse_feed
from aggregator.text.head import feeds_in_header
from aggregator.text.notices import CHALLENGE, is_notice, objection_to
from aggregator.text.shells import is_shell
from aggregator.urls import Url

logger = logging.getLogger(__name__)


_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/xml", "text/xml")
_MOST_FRAMES = 5
_MOST_LISTS = 100  # the archive and the tag page are among the first pages of a long visit
_WALL_STATUSES = (401, 403, 429, 451)
_CHALLENGE_STATUSES = (*_WALL_STATUSES, 503)
_CLOSED_STATUSES = (402, 403, 404, 410, 503)
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")


class Elsewhere(FetchError):
    """The page leads on to another site."""

    def __init__(self, url: Url) -> None:
        super().__init__(f"redirects to {url.site}")
        self.url = url


class AlreadyRead(FetchError):
    pass


class TurnedAway(BadPage):
    """The site is there, but not for crawlers."""

    def __init__(self, status: int | None = None) -> None:
        """With no `status`, it answered with a bot challenge."""
        how = f"HTTP {status}" if status else CHALLENGE.reason
        super().__init__(f"turns crawlers away ({how})", status or 403)
        self.may_be_rate_limit = status in (None, 429)


class Closed(BadPage):
    """The home page is an error that says that the site is shut, for now or for good."""


@dataclass(frozen=True, slots=True)
class VisitContext:
    """What all the visits of a crawl share."""

    fetcher: Fetcher
    rules: Rules = field(default_factory=Rules)
    helper: HelperProcess | None = None
    renderer: Renderer | None = None
    renders_everything: bool = False
    checkpoints: Checkpoints | None = None
    recall: Callable[[int], Known] | None = None
    """Gives what is stored of the posts of the site with this id."""
    recall_friends: Callable[[int], list[Url]] = lambda site: []


class _Lists(NamedTuple):
    url: Url
    base: str
    entries: list[Entry]
    tags: list[str]

    @classmethod
    def from_json(cls, value: Any) -> "_Lists":
        url, base, entries, tags = value
        return cls(Url._make(url), base, list(map(Entry._make, entries)), tags)


class SiteReader:
    """Reads the pages of one site, each URL once. With no `site`, it goes wherever it is led."""

    def __init__(self, context: VisitContext, site: str | None = None) -> None:
        self._fetcher, self._rules, self._helper = context.fetcher, context.rules, context.helper
        self._renderer, self._renders_everything = context.renderer, context.renders_everything
        self._site = site
        self._cookies = Cookies()
        self.wants_lists = True
        """Whether the posts and tags of the pages to come are likely to be asked for."""
        self.halves: set[Url] = set()
        """The pages that broke off before their end."""
        self._early = EarlyReplies(self._cookies)
        self._unmodified: dict[Url, Reply] = {}
        self._seen: MutableMapping[str, bool] = {}
        self._lists: MutableMapping[str, _Lists] = {}
        self._shells: MutableMapping[str, bool] = {}  # whether there was a browser for each
        self.validators: MutableMapping[str, dict[str, str]] = {}

    @property
    def rendered(self) -> bool:
        return any(self._shells.values())

    @property
    def wants_browser(self) -> bool:
        return not all(self._shells.values())

    def keep_in(self, journal: Journal) -> None:
        """Take up what the journal has of an earlier reader, and add to it. Cookies stay out."""
        self._seen = journal.table("seen", self._seen)
        self._lists = journal.table("lists", self._lists, _Lists.from_json)
        self._shells = journal.table("shells", self._shells)
        self.validators = journal.table("validators", self.validators)

    def is_elsewhere(self, url: Url) -> bool:
        return self._site is not None and not url.belongs_to(self._site)

    def has_seen(self, url: Url) -> bool:
        return without_session_id(url).location in self._seen

    def forget(self, *urls: Url) -> None:
        """Let pages that were read only to be judged be read again."""
        for url in urls:
            self._seen.pop(without_session_id(url).location, None)

    async def fetch(self, query: Query) -> Reply:
        """One request, with this visit's cookies."""
        reply = await self._fetcher.fetch(self._cookies.add_to(query))
        self._cookies.take_from(reply)
        return reply

    def asking(self) -> AbstractContextManager[None]:
        """For `has_changed`, whose cookies are to have no say in what is then read."""
        return self._cookies.undone_afterwards()

    async def has_changed(self, url: Url, kept: dict[str, str]) -> bool:
        """`kept` is the conditions of a page, or what came instead of one."""
        if self.is_elsewhere(url) and self._exclusion(url):
            return True
        sent_cookies = self._cookies.header_for(url)
        try:
            reply = await self.fetch(Query(url, headers={} if INSTEAD in kept else kept))
        except ForbiddenByRobots as error:
            if INSTEAD not in kept:
                raise
            return instead_of_a_page(error) != kept
        if reply.status == 304:
            self._unmodified[url] = reply
            return False
        self._early.keep(url, reply, sent_cookies)
        return INSTEAD not in kept or instead_of_a_page(reply) != kept

    async def read(
        self,
        url: Url,
        *,
        may_detour: bool = False,
        minds_closure: bool = True,
        for_links: bool = False,
        friends_of: Page | None = None,
    ) -> Page:
        """With `may_detour`, redirects may pass through other sites, as logins and CDNs do.

        That is for a home page. It, and a page read `for_links`, is rendered if it is a shell.
        So is the friend-links page of the home page `friends_of`, if its list is yet to load.
        `minds_closure` says whether it matters why a home page is gone, which takes parsing.
        """
        # Only the home page's cookies last: a link such as /lang/en would change all later pages.
        with nullcontext() if may_detour else self._cookies.undone_afterwards():
            reply, page = await self._follow(url, may_detour, minds_closure)
            if is_notice(page.document, CHALLENGE):
                raise TurnedAway
            if (
                self._renders_everything
                or ((may_detour or for_links) and is_shell(page.document))
                or (friends_of and has_friends_to_load(page, reply, friends_of, self._rules))
            ):
                page = await self._render(reply) or page
            if self.wants_lists:
                self._keep_lists(url, page)
            return await self._with_frames(page) if page.document.is_frameset else page

    def _keep_lists(self, url: Url, page: Page) -> None:
        document = page.document
        is_listing = (document.entries or document.tags) and not document.spam
        if is_listing and len(self._lists) < _MOST_LISTS:
            lists = _Lists(page.url, document.base, document.entries, document.tags)
            self._lists[without_session_id(url).location] = lists

    def lists_at(self, url: Url) -> Page | None:
        """A page that has been read, with nothing left but the posts and tags that it lists."""
        if (kept := self._lists.get(without_session_id(url).location)) is None:
            return None
        document = Document(base=kept.base)
        document.entries, document.tags = kept.entries, kept.tags
        return Page(kept.url, document)

    async def read_feed(
        self, url: Url, validators: Validators, summaries: int
    ) -> tuple[Url, Feed | None]:
        """Where it was found, and the feed, or None if `validators` show it to be unchanged."""

        redirects: Validators = {}

        async def fetch(query: Query) -> Reply:
            place = query.url
            if self.is_elsewhere(place) and (reason := self._exclusion(place)):
                raise Refused(reason)
            conditions = validators.get(address(place), {})
            if conditions and place in self._unmodified:
                return self._unmodified[place]
            reply = self._early.take(place) or await self.fetch(Query(place, headers=conditions))
            if redirect_target(reply) and not is_upgrade(reply):
                redirects[address(place)] = instead_of_a_page(reply)
            return reply

        with self._cookies.undone_afterwards():
            reply = await retry(
                lambda: follow_redirects(fetch, Query(url)),
                when=lambda outcome: is_transient(outcome) and not isinstance(outcome, TimedOut),
            )
        place = address(reply.url)
        if reply.status == 304 and validators.get(place):
            self.validators.update(redirects | {place: validators[place]})
            return reply.url, None
        await self._check_status(reply)
        if self._helper:
            feed = await self._helper.parse_feed(reply, summaries)
        else:
            feed = parse_feed(reply.text(), summaries)
        if feed is None:
            raise Unreachable(reply.broken) if reply.broken else BadPage("not a feed")
        self.validators.update(redirects | {place: conditions_of(reply)})
        return reply.url, feed

    def _exclusion(self, url: Url) -> str | None:
        """A blog's feed may lie on its host, though the host itself is no site to list."""
        is_on_host = url.site.partition("/")[0] == (self._site or "").partition("/")[0]
        return None if is_on_host else self._rules.exclusion(url.site)

    async def _render(self, reply: Reply) -> Page | None:
        if not (self._renderer and await self._renderer.is_available()):
            self._shells[address(reply.url)] = False
            return None
        self.validators[address(reply.url)] = {}  # a shell stays the same while its content changes
        try:
            markup = await self._renderer.render(reply.url, reply.text(), self.fetch)
        except BadPage as error:
            logger.info("%s was not rendered: %s", reply.url, error)
            return None
        self._shells[address(reply.url)] = True
        headers = {**reply.headers, "content-type": "text/html; charset=utf-8"}
        body = markup.encode(errors="replace")
        return await self._parse(replace(reply, headers=headers, body=body))

    async def _follow(
        self, url: Url, may_detour: bool, minds_closure: bool = True
    ) -> tuple[Reply, Page]:
        trail: list[Url] = []
        pages: list[Page] = []

        async def fetch(query: Query) -> Reply:
            # A site that has set a cookie may send us back to show it.
            if trail and not (self._cookies and query.url in trail):
                self._check_redirect(query.url, may_detour)
            trail.append(query.url)
            try:
                reply = self._early.take(query.url) or await self.fetch(query)
            except ForbiddenByRobots as error:
                self.validators[address(query.url)] = instead_of_a_page(error)
                if query.url == url:
                    raise
                # Only the redirect says that this is the site, and one redirect is weak evidence.
                if self.is_elsewhere(query.url):
                    raise Elsewhere(query.url) from None
                raise BadPage(str(error)) from None
            if not (reply.ok or is_upgrade(reply)):
                self.validators[address(query.url)] = instead_of_a_page(reply)
            return reply

        async def forward(reply: Reply) -> Url | None:
            if self.is_elsewhere(reply.url):
                raise Elsewhere(reply.url)
            self._seen.update({without_session_id(step).location: True for step in trail})
            may_be_closed = may_detour and (minds_closure or is_transient(reply))
            if may_be_closed and (closure := await self.closure_in(reply)):
                raise Closed(closure, reply.status)
            pages.append(await self._page(reply))
            target = forward_target(pages[-1], reply)
            has_new_cookie = "set-cookie" in reply.headers and trail.count(reply.url) == 1
            return target if target != reply.url or (has_new_cookie and self._cookies) else None

        return await follow_redirects(fetch, Query(url), forward), pages[-1]

    def _check_redirect(self, target: Url, may_detour: bool) -> None:
        if self.is_elsewhere(target) and (
            target.is_home or not may_detour or self._rules.exclusion(target.site)
        ):
            raise Elsewhere(target)
        if not may_detour and self.has_seen(target):
            raise AlreadyRead

    async def _check_status(self, reply: Reply) -> None:
        if await self._is_challenge(reply):
            raise TurnedAway
        if reply.status in _WALL_STATUSES:
            raise TurnedAway(reply.status)
        if not reply.ok:
            raise BadPage(f"HTTP {reply.status}", reply.status)

    async def closure_in(self, reply: Reply) -> str | None:
        """What an error page says, if it says that the site is shut."""
        objection = None
        if reply.status in _CLOSED_STATUSES:
            with suppress(BadPage):
                objection = objection_to((await self._parse(reply)).document)
        if objection and objection.cause == "closed" and not await self._is_challenge(reply):
            return f"{objection.reason} (HTTP {reply.status})"
        return None

    async def _page(self, reply: Reply) -> Page:
        await self._check_status(reply)
        if reply.broken and not ends_like_a_page(reply.body):
            self.halves.add(reply.url)
        self.validators[address(reply.url)] = conditions_of(reply)
        may_be_feed = media_type(reply.content_type) in _FEED_TYPES
        if may_be_feed and len(self._early) < limits.FEEDS_TRIED:  # a link may have led to the feed
            self._early.keep(reply.url, reply, self._cookies.header_for(reply.url))
        return await self._parse(reply)

    async def _is_challenge(self, reply: Reply) -> bool:
        if any(reply.headers.get(name) in ("challenge", "captcha") for name in _CHALLENGE_HEADERS):
            return True
        if reply.status in _CHALLENGE_STATUSES:
            with suppress(BadPage):
                return is_notice((await self._parse(reply)).document, CHALLENGE)
        return False

    async def _parse(self, reply: Reply) -> Page:
        if self._helper:
            page = await self._helper.parse(reply, self.wants_lists)
        else:
            page = to_page(reply, with_lists=self.wants_lists)
        page.document.feeds += feeds_in_header(reply.headers.get("link", ""))
        return page

    async def _with_frames(self, page: Page) -> Page:
        outer = page.document
        for url in filter(None, map(page.resolve, outer.frames[:_MOST_FRAMES])):
            if url.site == page.url.site and not self.has_seen(url):
                with suppress(BadPage, Elsewhere, AlreadyRead, Refused, Ignored, TooManyRedirects):
                    _, frame = await self._follow(url, may_detour=False)
                    merge_frame(outer, frame)
        return Page(page.url, outer)


def address(url: Url) -> str:
    """A URL as it is stored."""
    return str(without_session_id(url))
