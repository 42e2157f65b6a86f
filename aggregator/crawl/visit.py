"""One visit to one site."""

from collections import deque
from collections.abc import Callable

from aggregator import limits
from aggregator.crawl.attempts import reach
from aggregator.crawl.links import Page
from aggregator.crawl.reader import Elsewhere, SiteReader, VisitContext
from aggregator.models.outcomes import (
    Claim,
    Moved,
    NoAnswer,
    Outcome,
    PutOff,
    Read,
    Skipped,
    Unchanged,
)
from aggregator.net.chains import is_transient, retry
from aggregator.net.messages import (
    AskedToWait,
    BadPage,
    Busy,
    FakeAddress,
    FetchError,
    Ignored,
    Refused,
    TimedOut,
    Unreachable,
)
from aggregator.net.robots import ForbiddenByRobots
from aggregator.text.document import HEAD_ZONES, Document, Passage
from aggregator.text.notices import skip_reason
from aggregator.urls import Url, parse_url

_FRIENDS_PAGES_TRIED = 2
_MOST_FAILURES_IN_A_ROW = 10
_MOST_FEEDS = 3


class Visit:
    def __init__(self, claim: Claim, context: VisitContext, on_stall: Callable[[], None]) -> None:
        self._claim = claim
        self._on_stall = on_stall
        self._reader = SiteReader(context, claim.domain)
        self._links: dict[str, Url] = {}
        self._passages: list[Passage] = []
        self._room_for_text = limits.SITE_TEXT_CHARS
        self._pages: list[tuple[str, str]] = []
        self._failures_in_a_row = self._missed_pages = 0

    async def run(self) -> Outcome:
        try:
            return await self._read_site()
        except Elsewhere as move:
            return Moved(move.url)
        except Busy:
            return PutOff()
        except (Unreachable, FakeAddress) as error:
            return NoAnswer(str(error), fake_address=isinstance(error, FakeAddress))
        except Ignored as error:
            return Skipped(str(error), is_failure=False)
        except AskedToWait as error:
            return Skipped(str(error), retry_in=error.seconds)
        except FetchError as error:
            return Skipped(str(error), final=isinstance(error, Refused))

    async def _read_site(self) -> Outcome:
        home = await self._front_page()
        if home is None:
            return Unchanged()
        document = home.document
        friends = home.friends_pages
        reason = skip_reason(document)
        unwanted = not home.may_be_listed
        self._take(home, with_text=True)
        if self._claim.pages > 1 and not (reason or unwanted):
            await self._read_more_pages(
                home, [url.location for url in friends[:_FRIENDS_PAGES_TRIED]]
            )
        await self._read_for_links(friends)

        links = list(self._links.values())
        if unwanted:
            return Skipped("asks not to be listed (noindex)", links, final=True)
        if reason:
            return Skipped(reason, links, wants_browser=self._reader.wants_browser)
        return Read(
            document=Document(document.title, document.description, self._passages),
            links=links,
            fields={
                "url": str(home.url),
                "links": list(self._links),
                "feeds": [str(u) for u in map(home.resolve, document.feeds[:_MOST_FEEDS]) if u],
                "rendered": self._reader.rendered,
            },
            pages=self._pages,
            validators={} if self._missed_pages else self._reader.validators,
            wants_browser=self._reader.wants_browser,
            missed_pages=self._missed_pages,
        )

    async def _front_page(self) -> Page | None:
        """The home page, or the page we were sent to where a host has none. None if unchanged."""
        if not self._claim.entries:
            return await self._reach(self._claim.home)
        try:
            home = await self._reach(self._claim.home)
        except (BadPage, Elsewhere, ForbiddenByRobots, Ignored):
            return await self._reach(self._claim.entries[0], revisit=False)
        if home and not home.document.title:
            self._take_links(home)
            return await self._try(self._claim.entries[0]) or home
        return home

    async def _reach(self, home: Url, *, revisit: bool = True) -> Page | None:
        async def read(url: Url) -> Page | None:
            nonlocal revisit
            is_conditional, revisit = revisit, False
            try:
                if is_conditional and await self._is_unchanged():
                    return None
                return await self._reader.read(url, may_detour=True)
            except TimedOut:
                self._on_stall()
                raise

        return await reach(home, read)

    async def _is_unchanged(self) -> bool:
        validators = self._claim.validators
        for index, (address, conditions) in enumerate(validators.items()):
            url = parse_url(address)
            try:
                if not (url and conditions) or await self._reader.has_changed(url, conditions):
                    return False
            except FetchError:
                if index == 0:  # only the home page can fail the site
                    raise
                return False
        return bool(validators)

    async def _read_more_pages(self, home: Page, friends: list[str]) -> None:
        waiting: deque[Url] = deque()
        queued: set[str] = set()
        page: Page | None = home
        # Broken links cost requests too, so they can't be tried without end.
        tries_left = 2 * self._claim.pages + 100
        while len(self._pages) < self._claim.pages and tries_left:
            for url in page.own_pages() if page else ():
                if url.location not in queued and len(waiting) < tries_left:
                    queued.add(url.location)
                    waiting.append(url._replace(scheme=home.url.scheme, host=home.url.host))
            if not waiting:
                return
            tries_left -= 1
            url = waiting.popleft()
            if page := await self._try(url, for_links=url.location in friends):
                if not page.may_be_listed:
                    self._take_links(page)
                else:
                    self._take(
                        page, with_text={url.location, page.url.location}.isdisjoint(friends)
                    )

    async def _read_for_links(self, friends: list[Url]) -> None:
        for url in friends[:_FRIENDS_PAGES_TRIED]:
            if self._reader.has_seen(url):
                break
            if page := await self._try(url):
                self._take_links(page)
                break
        for url in self._claim.entries:
            if page := await self._try(url):
                self._take_links(page)
                for friends_url in page.friends_pages[:1]:
                    if friends_page := await self._try(friends_url):
                        self._take_links(friends_page)

    async def _try(self, url: Url, *, for_links: bool = True) -> Page | None:
        """Read a page that the site can be listed without."""
        if self._reader.has_seen(url) or self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            return None
        try:
            page = await retry(lambda: self._reader.read(url, for_links=for_links))
        except FetchError as error:
            if isinstance(error, Elsewhere):
                self._add_link(error.url)
            elif is_transient(error) or isinstance(error, AskedToWait | Busy):
                self._failures_in_a_row += 1
                self._missed_pages += 1
            return None
        self._failures_in_a_row = 0
        return page

    def _take(self, page: Page, *, with_text: bool) -> None:
        self._take_links(page)
        is_home = not self._pages
        self._pages.append((str(page.url), page.document.title[: limits.DESCRIPTION_CHARS]))
        for zone, text in page.document.passages if with_text else ():
            # The head of the home page speaks for the site. Other heads repeat their pages.
            if self._room_for_text > 0 and (is_home or zone not in HEAD_ZONES):
                self._passages.append((zone, text))
                self._room_for_text -= len(text)

    def _take_links(self, page: Page) -> None:
        for url in page.other_sites:
            if len(self._links) >= limits.LINKS_PER_SITE:
                break
            self._add_link(url)

    def _add_link(self, url: Url) -> None:
        known = self._links.get(site := url.site)
        if known is None or (known.port and not url.port):
            self._links[site] = url.home
