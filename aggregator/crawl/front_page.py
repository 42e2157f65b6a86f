"""Finding the page that speaks for a site, or that the site is another's part or copy."""

from collections.abc import Callable
from contextlib import suppress

from aggregator.crawl.attempts import reach
from aggregator.crawl.feed_links import announced_feeds
from aggregator.crawl.identity import own_posts
from aggregator.crawl.journal import Journal
from aggregator.crawl.links import Page
from aggregator.crawl.mirrors import find_original, is_back
from aggregator.crawl.post_links import is_of_comments, posts_of_feed
from aggregator.crawl.reader import AlreadyRead, Elsewhere, SiteReader, VisitContext, address
from aggregator.crawl.sections import has_own_feed, is_blog_home, is_section, lists_posts, way_in
from aggregator.crawl.validators import DOWN, FAULT, UNREAD
from aggregator.models.outcomes import SAME_BLOG, Claim, Mirror, Section, Unchanged, Validators
from aggregator.net.chains import TooManyRedirects, is_transient, retry
from aggregator.net.messages import BadPage, Busy, FetchError, Ignored, TimedOut
from aggregator.net.robots import ForbiddenByRobots
from aggregator.text.document import prose
from aggregator.text.notices import MOVED, is_notice
from aggregator.urls import Url, parse_url

_NO_PAGE = (BadPage, ForbiddenByRobots, Ignored, TooManyRedirects)


class FrontPageFinder:
    def __init__(
        self,
        claim: Claim,
        context: VisitContext,
        reader: SiteReader,
        journal: Journal,
        on_stall: Callable[[], None],
    ) -> None:
        self._claim, self._context = claim, context
        self._reader, self._journal = reader, journal
        self._on_stall = on_stall
        self.passed: Page | None = None
        """The splash page or untitled page that stood in front of it."""
        self.over_http = False

    async def find(self) -> Page | Unchanged | Mirror | Section:
        claim = self._claim
        if claim.is_folder and claim.title is None and not claim.insists:
            found: Page | Section | Unchanged = await self._blog_in_folder()
        else:
            found = await self._home_or_entry() or Unchanged()
        if not isinstance(page := found, Page):
            return page
        if not claim.is_folder:
            page = await self._behind_splash(page)
        if new_home := self._new_address(page):
            raise Elsewhere(new_home)
        if claim.insists or not page.may_be_listed:
            return page
        if claim.trouble.reason == f"{SAME_BLOG} {page.url.likely_site}":
            return Mirror(page.url)  # it has given way to its folder, and still has only that page
        original, down = await find_original(page, claim.domain, self._context)
        if down:
            self._reader.validators.setdefault(address(down), {DOWN: ""})
        return Mirror(original) if original else page

    def _new_address(self, page: Page) -> Url | None:
        """The one place that a notice of a move names."""
        if not is_notice(page.document, MOVED):
            return None
        linked = filter(None, (page.resolve(href) for href, _ in page.document.anchors))
        places = {
            url.likely_site: url.likely_home
            for url in (*page.other_sites, *linked)
            if not url.belongs_to(self._claim.domain)
            and not self._context.rules.exclusion(url.likely_site)
        }
        text = prose(page.document.passages)
        named = [url for site, url in places.items() if site in text] or list(places.values())
        return named[0] if len(named) == 1 else None

    async def _blog_in_folder(self) -> Page | Section:
        """Its home page, if the folder is a site of its own."""
        site, folder, known = self._claim.domain, self._claim.home, self._claim.section_validators
        try:  # a folder that is gone is no site, whatever it says
            page = await self._reach(folder, known, minds_closure=False)
        except Elsewhere as move:
            if move.url.likely_site == folder.site:
                return Section()
            raise
        except _NO_PAGE as error:
            self._raise_if_it_may_pass(error)
            return Section()
        if page is None:
            return Section(known)
        section = Section(dict(self._reader.validators))
        if not is_blog_home(page, site):
            return section
        rests_on_feed = has_own_feed(page, site) and not lists_posts(page, site)
        if rests_on_feed and not await self._feed_has_posts(page, section.validators):
            return section  # an article, with the feed of its comments
        above = SiteReader(self._context, folder.site)
        above.validators = section.validators
        try:
            home = await retry(lambda: above.read(page.url.home, may_detour=True))
        except (*_NO_PAGE, Elsewhere) as error:
            self._raise_if_it_may_pass(error)
            return page
        has_posts = bool(own_posts(home)) or await self._feed_has_posts(home, section.validators)
        return section if is_section(page, site, home, home_has_posts=has_posts) else page

    async def _feed_has_posts(self, page: Page, validators: Validators) -> bool:
        """Whether the feed that the page names lists any. One that can't be read is taken to."""
        if not (feeds := announced_feeds(page)):
            return False
        if not self._claim.posts:
            validators.setdefault(address(feeds[0]), {UNREAD: ""})
            return True
        reader = SiteReader(self._context, page.url.site)
        reader.validators = validators
        try:
            source, feed = await reader.read_feed(feeds[0], {}, summaries=0)
        except Busy:
            raise
        except FetchError as error:
            validators.setdefault(address(feeds[0]), {FAULT: str(error)})
            return True
        if feed is None or is_of_comments(feed):
            return False
        return bool(posts_of_feed(feed, source, page, self._claim.domain))

    def _raise_if_it_may_pass(self, error: FetchError) -> None:
        """Only the first time: some pages are broken for good."""
        if is_transient(error) and not self._claim.trouble.failures:
            raise error

    async def _home_or_entry(self) -> Page | None:
        """The home page, or the page we were sent to where a host has none. None if unchanged."""
        claim = self._claim
        if claim.is_folder or not claim.entries:
            return await self._reach(claim.home, claim.validators)
        try:
            home = await self._reach(claim.home, claim.validators)
        except (BadPage, Elsewhere, ForbiddenByRobots, Ignored):
            return await self._reach(claim.entries[0], {})
        if home and not home.document.title:
            with suppress(FetchError):
                entry = await retry(lambda: self._reader.read(claim.entries[0], for_links=True))
                self.passed = home
                return entry
        return home

    async def _behind_splash(self, home: Page) -> Page:
        if door := way_in(home):
            try:
                page = await retry(lambda: self._reader.read(door, for_links=True))
            except (*_NO_PAGE, Elsewhere, AlreadyRead) as error:
                if self._claim.is_revisit:  # or the splash page would replace the blog's record
                    self._raise_if_it_may_pass(error)
                return home
            if page.may_be_listed and is_blog_home(page, door.likely_site):
                self.passed = home
                return page
            self._reader.forget(door, page.url)
        return home

    async def _reach(
        self, home: Url, validators: Validators, *, minds_closure: bool = True
    ) -> Page | None:
        """None if `validators` show that nothing has changed."""

        async def read(url: Url) -> Page | None:
            nonlocal validators
            to_ask, validators = validators, {}  # only at the first try
            self.over_http = url.scheme == "http"
            try:
                with self._reader.asking():
                    if await self._is_unchanged(to_ask):
                        self.over_http = next(iter(to_ask)).startswith("http:")
                        return None
                page = await self._reader.read(url, may_detour=True, minds_closure=minds_closure)
                self.over_http |= page.url.scheme == "http"
                return page
            except TimedOut:
                self._on_stall()
                raise

        if self._context.fetcher.has_timed_out(home):  # on a visit to another of its folders
            self._on_stall()
        return await reach(home, read)

    async def _is_unchanged(self, validators: Validators) -> bool:
        if not (validators and all(validators.values())):
            return False  # one that can't be asked would have all the others read again
        confirmed = self._journal.table("unchanged", dict[str, bool]())
        for index, (stored, conditions) in enumerate(validators.items()):
            if index and stored in confirmed:
                continue
            url = parse_url(stored)
            try:
                if not url or await self._has_changed(url, conditions):
                    return False
            except FetchError:
                if index == 0:  # only the home page can fail the site
                    raise
                return False
            confirmed[stored] = True
            await self._journal.step_done()
        return True

    async def _has_changed(self, url: Url, conditions: dict[str, str]) -> bool:
        if UNREAD in conditions:
            return bool(self._claim.posts)
        if DOWN in conditions:
            return await is_back(url, self._context)
        if FAULT not in conditions:
            return await self._reader.has_changed(url, conditions)
        try:
            await SiteReader(self._context, self._claim.domain).read_feed(url, {}, summaries=0)
        except FetchError as error:
            return str(error) != conditions[FAULT]
        return True
