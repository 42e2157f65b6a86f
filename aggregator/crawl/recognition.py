"""Checking that what a visit found is the site that was there before."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from aggregator import limits
from aggregator.crawl.identity import added_spam, bears_name, is_same_blog, says_little
from aggregator.crawl.reader import SiteReader, VisitContext
from aggregator.models.outcomes import (
    Claim,
    Mirror,
    Moved,
    NoAnswer,
    Outcome,
    PutOff,
    Read,
    Section,
    Skipped,
)
from aggregator.models.trace import Trace
from aggregator.net.chains import retry
from aggregator.net.messages import FetchError
from aggregator.store.db.database import Database
from aggregator.store.directory import health, members, traces
from aggregator.store.directory.moves import later_names
from aggregator.text.document import POST_ZONES
from aggregator.text.notices import PARKED
from aggregator.urls import Url, parse_url

_OLD_POSTS_TRIED = 2
_TITLE_CHARS_QUOTED = 40
_NOT_SEEN_BEFORE = "may be another owner's site"


class Recognizer:
    """Gives a `rejection` to the outcomes that are of another site."""

    def __init__(
        self, db: Database, context: VisitContext, visit: Callable[[Claim], Awaitable[Outcome]]
    ) -> None:
        self._db = db
        self._context = context
        self._visit = visit

    async def check(self, claim: Claim, outcome: Outcome) -> Outcome:
        known = None
        if isinstance(outcome, Read | Moved | Mirror):
            if claim.is_revisit:
                known = traces.of_listing(self._db, claim.id)
            elif claim.trouble.reason:
                known = traces.of_former_listing(self._db, claim.id)
        if known:  # that two sites link to the same common hosts says nothing
            exclusion = self._context.rules.exclusion
            known = known._replace(links=[site for site in known.links if not exclusion(site)])
        if known and not claim.posts:  # they are the best evidence, if it comes to a second look
            claim = replace(claim, posts=len(known.posts))
        match outcome:
            case Read() if known:
                return await self._check_page(claim, known, outcome)
            case Read() if self._is_stranger(claim, outcome):
                reason = f"{_NOT_SEEN_BEFORE}: {outcome.document.title[:_TITLE_CHARS_QUOTED]}"
                return replace(outcome, rejection=Skipped(reason, cause="replaced"))
            case Moved(to=place) | Mirror(of=place) if known or claim.is_member:
                if not self._is_known_move(claim, place):
                    return await self._check_move(claim, known, outcome)
        return outcome

    def _is_stranger(self, claim: Claim, found: Outcome | None) -> bool:
        """For a member that was spam or for sale when first seen, only the list knows the blog."""
        if not claim.is_member or claim.is_revisit or health.is_accepted(self._db, claim.id):
            return False
        before = health.load(self._db, claim.id)
        if not (before.status == "replaced" or PARKED in before.detail):
            return False
        title = found.document.title if isinstance(found, Read) else ""
        return not any(bears_name(title, m.entry.name) for m in members.at(self._db, claim.id))

    def _is_known_move(self, claim: Claim, place: Url) -> bool:
        """One to a listed site, whose own visits watch over it."""
        names = later_names(self._db, claim.domain)
        leads_there = place.likely_site in names or place.site in names
        return leads_there and bool(traces.new_place(self._db, claim.id))

    async def _check_page(self, claim: Claim, known: Trace, read: Read) -> Outcome:
        found = _trace(read)
        if spam := added_spam(known, found):
            return replace(
                read, rejection=Skipped(spam, cause="spam" if claim.is_revisit else "replaced")
            )
        if claim.is_revisit:
            # A revisit's posts include the stored ones, which prove nothing.
            before, now = _pages_only(known), _pages_only(found)
            if (before.title, before.passages) == (now.title, now.passages):
                return read
            verdict = is_same_blog(known, now)
            is_emptied = (
                verdict is None and known.posts and not says_little(before._replace(feeds=()))
            )
            if is_emptied and not health.is_accepted(self._db, claim.id):
                return _unchecked(read, "its home page is next to empty")
            if verdict is not False:
                return read
            fresh = await self._visit(replace(claim, is_revisit=False, validators={}))
            if not isinstance(fresh, Read):
                return _unchecked(read, "it has changed, and could not be read again")
        else:
            fresh = read
        if await self._is_same_blog(known, fresh, claim.domain) is not False:
            return read
        if health.is_accepted(self._db, claim.id):
            return fresh
        title = fresh.document.title[:_TITLE_CHARS_QUOTED]
        return replace(read, rejection=Skipped(f"another site now: {title}", cause="replaced"))

    async def _check_move(self, claim: Claim, known: Trace | None, way: Moved | Mirror) -> Outcome:
        move, site, end = await self._follow(
            claim, way if isinstance(way, Moved) else Moved(way.of)
        )
        if isinstance(end, PutOff):
            return end
        reason = f"redirects to {site}" if isinstance(way, Moved) else f"a copy of {site}"
        if isinstance(end, Skipped) and end.cause in ("closed", "spam"):
            is_hijack = known and end.cause == "spam"
            cause = "replaced" if is_hijack else end.cause
            return replace(move, rejection=Skipped(f"{reason}: {end.reason}", cause=cause))
        if not known:
            if self._is_stranger(claim, end):
                reason += f": {_NOT_SEEN_BEFORE}"
                return replace(move, rejection=Skipped(reason, cause="replaced"))
            return way
        if isinstance(end, NoAnswer) or (isinstance(end, Skipped) and end.cause == "failure"):
            return replace(move, rejection=Skipped(f"{reason}: {end.reason}"))
        is_same = health.is_accepted(self._db, claim.id)
        if not isinstance(end, Read):
            reason += ", which could not be checked"
        elif spam := added_spam(known, _trace(end)):
            is_same, reason = False, f"{reason}: {spam}"
        elif not is_same:
            verdict = await self._is_same_blog(known, end, site)
            has_its_title = known.title.casefold() == end.document.title.casefold()
            is_same = (has_its_title or isinstance(way, Mirror)) if verdict is None else verdict
            reason += ": another site"
        if not is_same:
            return replace(move, rejection=Skipped(reason, cause="replaced"))
        return way if isinstance(way, Mirror) else replace(move, is_same_blog=True)

    async def _follow(self, claim: Claim, move: Moved) -> tuple[Moved, str, Outcome | None]:
        """The move made exact, the site that it ends at, and what is there if we may ask."""
        place = move.to
        site, home = place.likely_site, place.likely_home
        for _ in range(limits.REDIRECTS):
            if self._context.rules.exclusion(site):
                break
            entries = () if place.is_home else (place,)
            match await self._visit(
                Claim(claim.id, site, home, entries=entries, posts=claim.posts)
            ):
                case Section():
                    site, home = place.site, place.home
                    move = replace(move, is_to_a_section=place == move.to)
                case Mirror(of=place):
                    site, home, move = place.likely_site, place.likely_home, Moved(place)
                case Moved(to=place):
                    site, home = place.likely_site, place.likely_home
                case end:
                    return move, site, end
        return move, site, None

    async def _is_same_blog(self, known: Trace, read: Read, site: str) -> bool | None:
        verdict = is_same_blog(known, _trace(read))
        if verdict is False and (home := parse_url(read.fields["url"])):
            return await self._has_old_post(known, site, home)
        return verdict

    async def _has_old_post(self, known: Trace, site: str, home: Url) -> bool:
        """A blog that has changed all else still has its posts where they were."""
        reader = SiteReader(self._context, site)
        for post in known.posts[:_OLD_POSTS_TRIED]:
            if (old := parse_url(post["url"])) and post["title"]:
                url = home._replace(path=old.path, query=old.query)
                with suppress(FetchError):
                    page = (await retry(partial(reader.read, url))).document
                    if post["title"] in f"{page.title}\n{page.text}" and not page.spam:
                        return True
        return False


def _unchecked(read: Read, reason: str) -> Read:
    rejection = Skipped(
        reason, wants_browser=read.wants_browser, is_failure=False, cause="unchecked"
    )
    return replace(read, rejection=rejection)


def _pages_only(trace: Trace) -> Trace:
    passages = [passage for passage in trace.passages if passage[0] not in POST_ZONES]
    return trace._replace(passages=passages, posts=())


def _trace(read: Read) -> Trace:
    document, fields = read.document, read.fields
    return Trace(
        document.title, document.passages, fields["posts"], fields["feeds"], fields["links"]
    )
