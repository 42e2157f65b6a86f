"""Reading a site's feeds, to learn which of them work and what the main one lists."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from aggregator import limits
from aggregator.crawl.feed_links import (
    Candidate,
    announced_feeds,
    are_formats_of_one_feed,
    feed_candidates,
    guessed_feeds,
)
from aggregator.crawl.links import Page
from aggregator.crawl.post_links import is_of_comments, posts_of_feed
from aggregator.crawl.reader import SiteReader, TurnedAway, address
from aggregator.crawl.validators import FAULT, are_conditions
from aggregator.models.outcomes import Claim
from aggregator.models.post import Post, last_posted, newest_first, post_key
from aggregator.net.chains import is_transient
from aggregator.net.messages import AskedToWait, Busy, FetchError, Ignored, Refused, UnknownHost
from aggregator.store.directory.posts import Known
from aggregator.urls import Url, parse_url

logger = logging.getLogger(__name__)

_STALE_DAYS = 180  # behind another of the site's feeds
_SPARE_SUMMARIES = 10  # for entries that turn out to be no posts, or pinned
_POSTS_COMPARED = 5
LISTED = "listed feed"
_NOT_READ = (AskedToWait, Busy, Ignored, Refused, TurnedAway)  # which says nothing of the feed


@dataclass(slots=True)
class WorkingFeed:
    url: Url
    posts: list[Post] = field(default_factory=list)
    """Newest first."""
    is_fresh: bool = True
    """False if it is unchanged, or out of reach for now, and so stands as it was last read."""


class FeedFinder:
    def __init__(self, home: Page, claim: Claim, reader: SiteReader, known: Known) -> None:
        self._home, self._claim, self._reader, self._known = home, claim, reader, known
        self._known_urls = list(filter(None, map(parse_url, known.feeds)))
        self._feeds: list[WorkingFeed] = []
        self._validators = {url: v for url, v in claim.validators.items() if are_conditions(v)}
        self._gone: list[Url] = []
        self._errors: dict[Url, str] = {}  # those that are not likely to pass
        self._faults: dict[Url, str] = {}
        self._has_announced_feed = False
        self.trouble = ""
        """After `find`, what is wrong with the feed that is listed, announced or known."""

    async def find(self) -> list[WorkingFeed]:
        """The main one first."""
        feeds, tried = self._feeds, set[Url]()
        for candidate in self._candidates():
            url = candidate.url
            if url in tried or (self._has_posts() and self._is_another_format(url)):
                continue
            tried.add(url)
            feed = await self._try(candidate)
            if feed and candidate.is_announced and url not in self._faults:
                self._has_announced_feed = True
            if feed and not self._is_twin(feed):
                is_main = bool(feeds) and self._supersedes(feed, feeds[0])
                feeds.insert(0 if is_main else len(feeds), feed)
            if len(feeds) == limits.FEEDS_PER_SITE or len(tried) == limits.FEEDS_TRIED:
                break
        self.trouble = self._trouble()
        # A feed may be back while the home page is unchanged.
        to_ask = [] if feeds else self._gone
        if self.trouble:
            to_ask = [*to_ask, *(self._faults or self._errors)]
        for url in to_ask:
            self._ask_again(url)
        return feeds

    def _ask_again(self, url: Url) -> None:
        if url in self._errors:  # one that is also a page is asked as a page
            self._reader.validators.setdefault(address(url), {FAULT: self._errors[url]})
        else:
            self._reader.validators[address(url)] = {}

    def _candidates(self) -> Iterator[Candidate]:
        yield from feed_candidates(self._home, self._known_urls, self._claim.feed)
        guesses = guessed_feeds(self._home, self._known_urls)
        while not self._has_posts() and (guess := next(guesses, None)):
            yield guess

    def _has_posts(self) -> bool:
        return any(feed.posts or not feed.is_fresh for feed in self._feeds)

    def _trouble(self) -> str:
        if (listed := self._claim.feed) in self._faults:
            return f"{LISTED} {listed}: {self._faults[listed]}"
        if self._has_announced_feed:
            return ""
        announced = announced_feeds(self._home)
        working = {feed.url for feed in self._feeds}.difference(self._faults)
        for url in sorted(self._faults, key=lambda url: url not in announced):
            if url in announced or not working:
                return f"feed {url}: {self._faults[url]}"
        # A feed that the site never announced is not known any more once it has failed.
        before = self._known.feed_trouble
        return "" if working or before.startswith(LISTED) else before

    def _supersedes(self, feed: WorkingFeed, main: WorkingFeed) -> bool:
        if not main.posts:
            return main.is_fresh and bool(feed.posts)
        ours, theirs = last_posted(feed.posts), last_posted(main.posts)
        if main.url == self._claim.feed or not (ours and theirs):
            return False
        return (date.fromisoformat(ours) - date.fromisoformat(theirs)).days > _STALE_DAYS

    async def _try(self, candidate: Candidate) -> WorkingFeed | None:
        url, known = candidate.url, self._known_urls
        # Only the main feed's posts are stored, so no other can take its place without being read.
        is_as_before = url in (known[1:] if self._feeds else known[:1])
        as_before = WorkingFeed(url, [] if self._feeds else self._known.posts, is_fresh=False)
        try:
            source, feed = await self._reader.read_feed(
                url,
                self._validators if is_as_before else {},
                summaries=self._claim.posts + _SPARE_SUMMARIES,
            )
        except FetchError as error:
            logger.debug("No feed at %s: %s", url, error)
            if isinstance(error, _NOT_READ):
                if candidate.is_listed:
                    self._faults[url] = f"couldn't check: {error}"
            elif candidate.is_announced or url in known:
                self._faults[url] = str(error)
            if _may_pass(error):
                self._reader.validators[address(url)] = {}  # so that the next visit asks again
                return as_before if url in known else None
            self._errors[url] = str(error)
            if candidate.is_announced or url in known:
                self._gone.append(url)
            return None
        if feed is None:
            return as_before
        posts = newest_first(posts_of_feed(feed, source, self._home, self._claim.domain))
        if is_of_comments(feed):
            if candidate.is_listed:
                self._faults[url] = "a feed of comments"
            return None
        site = self._claim.domain
        if candidate.is_listed or url.belongs_to(site):
            return WorkingFeed(url, posts)
        own = [post for post in posts if _leads_to(site, post["url"])]
        if not (own or candidate.is_announced or _leads_to(site, feed.link)):
            return None  # a friend's
        is_of_whole_host = url.has_server_of(self._home.url) and not _leads_to(site, feed.link)
        return WorkingFeed(url, own if own and is_of_whole_host else posts)

    def _is_another_format(self, url: Url) -> bool:
        return any(are_formats_of_one_feed(url, feed.url) for feed in self._feeds)

    def _is_twin(self, feed: WorkingFeed) -> bool:
        for other in self._feeds:
            if count := min(len(feed.posts), len(other.posts), _POSTS_COMPARED):
                ours, theirs = (set(map(post_key, f.posts[:count])) for f in (feed, other))
                if ours == theirs:
                    return True
        return False


def _leads_to(site: str, link: str) -> bool:
    url = parse_url(link)
    return bool(url and url.belongs_to(site))


def _may_pass(error: FetchError) -> bool:
    if isinstance(error, UnknownHost):
        return error.is_temporary
    return is_transient(error) or isinstance(error, AskedToWait | Busy | TurnedAway | Ignored)
