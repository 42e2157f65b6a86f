"""One visit to one site."""

from collections.abc import Callable, MutableMapping
from dataclasses import replace
from typing import Any, NamedTuple

from aggregator import limits
from aggregator.crawl.friends import (
    about_page,
    friends_in_blogrolls,
    friends_in_list,
    is_blogroll,
    lists_friends,
)
from aggregator.crawl.front_page import FrontPageFinder
from aggregator.crawl.journal import Journal
from aggregator.crawl.kind import kind_of
from aggregator.crawl.links import Page
from aggregator.crawl.posts import Writing, has_new_feed, read_writing
from aggregator.crawl.reader import Closed, Elsewhere, SiteReader, TurnedAway, VisitContext, address
from aggregator.crawl.session_ids import without_session_id
from aggregator.crawl.site_links import SiteLinks
from aggregator.crawl.takeover import TakenOver, TakeoverWatch
from aggregator.crawl.walk import Walk, Worth
from aggregator.models.outcomes import (
    Claim,
    Interrupted,
    Moved,
    NoAnswer,
    Outcome,
    PutOff,
    Read,
    Skipped,
)
from aggregator.models.post import last_posted
from aggregator.net.chains import is_transient, retry
from aggregator.net.messages import (
    AskedToWait,
    Busy,
    ConnectionRefused,
    FakeAddress,
    FetchError,
    Ignored,
    Refused,
    Unavailable,
    Unreachable,
)
from aggregator.net.robots import ForbiddenByRobots
from aggregator.text.document import HEAD_ZONES, Document, Passage, Zone
from aggregator.text.notices import objection_to
from aggregator.urls import Url

_FRIENDS_PAGES_TRIED = 2
_MOST_FAILURES_IN_A_ROW = 10


class _Reading(NamedTuple):
    """What is kept of a page."""

    title: str
    passages: list[Passage]

    @classmethod
    def from_json(cls, value: Any) -> "_Reading":
        return cls(value[0], [(Zone(zone), text) for zone, text in value[1]])


class Visit:
    def __init__(self, claim: Claim, context: VisitContext, on_stall: Callable[[], None]) -> None:
        if has_new_feed(claim, context):
            claim = replace(claim, validators={})
        self._claim, self._context = claim, context
        self._reader = SiteReader(context, claim.domain)
        # A long visit may be resumed by a run that wants posts.
        self._reader.wants_lists = bool(claim.posts) or claim.pages > 1
        self._journal = Journal(claim, context.checkpoints)
        self._finder = FrontPageFinder(claim, context, self._reader, self._journal, on_stall)
        self._watch: TakeoverWatch | None = None
        self._links = SiteLinks(context.rules)
        self._pages: MutableMapping[str, _Reading] = {}
        self._spare_pages: MutableMapping[str, str] = {}  # the titles of those with nothing new
        self._missed_pages: MutableMapping[str, bool] = {}
        self._room_for_text = limits.SITE_TEXT_CHARS
        self._failed_in_a_row: list[Url] = []

    async def run(self) -> Outcome:
        outcome = await self._outcome()
        outcome.over_http = self._finder.over_http
        return outcome

    async def _outcome(self) -> Outcome:
        try:
            return await self._read_site()
        except Elsewhere as move:
            return Moved(move.url)
        except TakenOver as takeover:
            return Interrupted(takeover.by)
        except Busy:
            return PutOff()
        except (Unreachable, FakeAddress) as error:
            return NoAnswer(
                str(error),
                fake_address=isinstance(error, FakeAddress),
                was_refused=isinstance(error, ConnectionRefused),
            )
        except Ignored as error:
            return Skipped(str(error), is_failure=False, was_asked=False, cause="unchecked")
        except TurnedAway as error:
            # A listed site is still alive. Any other is asked less and less often.
            return Skipped(str(error), is_failure=not self._claim.is_revisit, cause="wall")
        except Closed as error:
            return Skipped(str(error), cause="closed")
        except Unavailable as error:
            return await self._unavailable(error)
        except ForbiddenByRobots as error:
            return Skipped(str(error), final=True, cause="unchecked")
        except Refused as error:
            return Skipped(str(error), final=True, cause="private")
        except FetchError as error:
            return Skipped(str(error))

    async def _unavailable(self, error: Unavailable) -> Skipped:
        retry_in = error.seconds if isinstance(error, AskedToWait) else None
        if error.reply and (closure := await self._reader.closure_in(error.reply)):
            return Skipped(closure, retry_in=retry_in, cause="closed")
        return Skipped(
            str(error), retry_in=retry_in, cause="failure" if retry_in is None else "wall"
        )

    async def _read_site(self) -> Outcome:
        home = await self._finder.find()
        if not isinstance(home, Page):
            return home
        if self._finder.passed:
            self._links.take_from(self._finder.passed)
        if self._claim.is_revisit and home.url in self._reader.halves:
            return Skipped("its home page broke off", is_failure=False, cause="unchecked")
        document = home.document
        reason, cause = objection_to(document) or ("", "failure")
        if cause == "wall":  # which only its scripts or frames have shown
            raise TurnedAway
        unwanted = not home.may_be_listed
        is_wanted = not (reason or unwanted)
        if self._claim.pages > 1 and is_wanted:
            await self._read_many_pages(home)
        else:
            self._take(home, with_text=True, is_home=True)
        self._links.take_friends(friends_in_blogrolls(home, in_posts=False))
        writing = Writing()
        if is_wanted:
            writing = await read_writing(
                home, self._claim, self._reader, self._context, self._try_for_text
            )
        self._reader.wants_lists = False
        kind = kind_of(home, writing.feeds, writing.posts)
        if self._claim.may_follow(kind):
            friends = await self._read_friends_page(home)
            if is_wanted and not (friends and is_blogroll(friends, home)):
                await self._read_about_page(home)
            await self._read_entries()
            self._keep_unread_friends(home)

        links = self._links.homes if self._claim.may_follow(kind) else []
        roles = self._links.roles
        if unwanted and cause == "failure":  # a notice's noindex is not the blog's wish
            reason = "asks not to be listed (noindex)"
            return Skipped(reason, links, link_roles=roles, final=True, cause="unchecked")
        if reason:
            return Skipped(
                reason,
                links,
                link_roles=roles,
                wants_browser=self._reader.wants_browser,
                cause=cause,
                text=document.text,
            )
        passages = [passage for page in self._pages.values() for passage in page.passages]
        pages = [(url, page.title) for url, page in self._pages.items()]
        return Read(
            document=Document(document.title, document.description, passages + writing.passages),
            links=links,
            link_roles=roles,
            feed_trouble=writing.feed_trouble,
            fields={
                "url": address(home.url),
                "links": list(dict.fromkeys(url.site for url in self._links.homes)),
                "kind": kind,
                "feeds": writing.feeds,
                "posts": writing.posts,
                "last_posted": last_posted(writing.posts),
                "rendered": self._reader.rendered,
            },
            pages=[*pages, *self._spare_pages.items()][: self._claim.pages],
            posts_wanted=self._claim.posts,
            validators={} if self._missed_pages else dict(self._reader.validators),
            wants_browser=self._reader.wants_browser,
            missed_pages=len(self._missed_pages),
        )

    def _resume(self, home: Page) -> None:
        """Take up what a stopped visit had read, with the home page as it is now."""
        journal = self._journal
        if len(journal.table("home", {address(home.url): True})) > 1:  # it has moved since
            journal.start_afresh()
            journal.table("home", {address(home.url): True})
        self._reader.keep_in(journal)
        self._links.keep_in(journal)
        self._pages = journal.table("pages", self._pages, _Reading.from_json)
        self._spare_pages = journal.table("spare pages", self._spare_pages)
        self._missed_pages = journal.table("missed pages", self._missed_pages)
        self._take(home, with_text=True, is_home=True)
        taken = sum(len(text) for page in self._pages.values() for _, text in page.passages)
        self._room_for_text = limits.SITE_TEXT_CHARS - taken

    async def _read_many_pages(self, home: Page) -> None:
        self._resume(home)
        watch = TakeoverWatch(
            self._claim, home, self._reader, self._journal, self._context.checkpoints
        )
        self._watch = watch
        walk = Walk(home, self._claim.domain, self._claim.pages, self._journal)
        friends_pages = home.friends_pages[:_FRIENDS_PAGES_TRIED]
        friends = {without_session_id(url).location for url in friends_pages}
        about = about_page(home)
        while len(self._pages) < self._claim.pages and (url := walk.next_url()):
            if url.location in friends:
                page = await self._try(url, friends_of=home)
            else:
                page = await self._try(url, for_links=False)
            if page:
                worth = walk.add(url, page)
                if page.may_be_listed and worth is Worth.NEW:
                    with_text = friends.isdisjoint({url.location, page.url.location})
                    self._take(page, with_text=with_text)
                else:
                    self._links.take_from(page)
                if url.location in friends:
                    self._links.take_friends(friends_in_list(page, home))
                elif about and url.location == about.location:
                    self._links.take_friends(friends_in_blogrolls(page, in_posts=True))
                if page.may_be_listed and worth is Worth.NOTHING_NEW:
                    self._spare_pages[address(page.url)] = _title(page)
            # A visit stopped in an outage or by a login page tries those pages again.
            if not (self._failed_in_a_row or watch.is_in_doubt):
                await self._journal.step_done()

    async def _read_friends_page(self, home: Page, most: int = _FRIENDS_PAGES_TRIED) -> Page | None:
        """Returns it, unless there is none or it was read before."""
        for url in home.friends_pages[:most]:
            if self._reader.has_seen(url):
                return None
            if self._claim.is_folder and self._reader.is_elsewhere(url):
                page = await self._try_outside_folder(url, home)
            else:
                page = await self._try(url, friends_of=home)
            if page:
                self._links.take_from(page)
                self._links.take_friends(friends_in_list(page, home))
                if self._claim.is_folder:
                    self._take_other_folders(page, home)
                return page
        return None

    async def _try_outside_folder(self, url: Url, home: Page) -> Page | None:
        """Read the friend-links page that a blog in a folder keeps elsewhere on its host."""
        reader = SiteReader(self._context, url.site)
        reader.validators, reader.wants_lists = self._reader.validators, False
        try:
            return await retry(lambda: reader.read(url, for_links=True, friends_of=home))
        except FetchError as error:
            if _may_pass(error):
                self._missed_pages[address(url)] = True
            return None

    def _take_other_folders(self, friends: Page, home: Page) -> None:
        """Friends on the same host. What the home page links to as well is the menu."""
        known = {url.likely_site for url in (friends.url, *home.own_pages())}
        known |= {self._claim.domain, home.url.site}
        for url in friends.own_pages():
            if url.likely_site not in known and not self._links.is_full:
                self._links.add(url, "friend")

    async def _read_about_page(self, home: Page) -> None:
        if (url := about_page(home)) and (page := await self._try(url)):
            if lists_friends(page, home):
                self._links.take_from(page)
                self._links.take_friends(friends_in_blogrolls(page, in_posts=True))
            await self._read_friends_page(page, most=1)

    def _keep_unread_friends(self, home: Page) -> None:
        """Those that were last found stay, while a page that may list them is failing."""
        if not (self._missed_pages and self._claim.is_revisit):
            return
        pages = filter(None, [*home.friends_pages[:_FRIENDS_PAGES_TRIED], about_page(home)])
        if any(address(url) in self._missed_pages for url in pages):
            for url in self._context.recall_friends(self._claim.id):
                if not self._links.is_full:
                    self._links.add(url, "friend")

    async def _read_entries(self) -> None:
        for url in self._claim.entries:
            if self._reader.is_elsewhere(url):
                self._links.add(url)
            elif page := await self._try(url):
                self._links.take_from(page)
                await self._read_friends_page(page, most=1)

    async def _try_for_text(self, url: Url) -> Page | None:
        return await self._try(url, for_links=False)

    async def _try(
        self, url: Url, *, for_links: bool = True, friends_of: Page | None = None
    ) -> Page | None:
        """Read a page that the site can be listed without."""
        failed = self._failed_in_a_row
        if self._reader.has_seen(url) or len(failed) >= _MOST_FAILURES_IN_A_ROW:
            return None
        if self._claim.is_folder and self._reader.is_elsewhere(url):
            return None
        try:
            page = await retry(
                lambda: self._reader.read(url, for_links=for_links, friends_of=friends_of)
            )
        except FetchError as error:
            if self._watch:
                await self._watch.check(error)
            if isinstance(error, Elsewhere):
                self._links.add(error.url)
            elif _may_pass(error):
                failed.append(url)
                self._missed_pages[address(url)] = True
            elif isinstance(error, TurnedAway) and error.may_be_rate_limit:
                failed.append(url)  # one may guard a login page, but many are meant for us
            if len(failed) >= _MOST_FAILURES_IN_A_ROW:
                self._missed_pages.update(dict.fromkeys(map(address, failed), True))
        else:
            if self._watch:
                await self._watch.check(page)
            failed.clear()
            return page
        return None

    def _take(self, page: Page, *, with_text: bool, is_home: bool = False) -> None:
        self._links.take_from(page)
        passages = []
        for zone, text in page.document.passages if with_text else ():
            # The head of the home page speaks for the site. Other heads repeat their pages.
            if self._room_for_text > 0 and (is_home or zone not in HEAD_ZONES):
                passages.append((zone, text))
                self._room_for_text -= len(text)
        self._pages[address(page.url)] = _Reading(_title(page), passages)


def _may_pass(error: FetchError) -> bool:
    return is_transient(error) or isinstance(error, AskedToWait | Busy)


def _title(page: Page) -> str:
    return page.document.title[: limits.DESCRIPTION_CHARS]
