"""Finding a site's posts: in its feed, or else on its home or archive page."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field

from aggregator import limits
from aggregator.crawl.feed_links import announced_feeds, archive_page
from aggregator.crawl.feeds import LISTED, FeedFinder
from aggregator.crawl.links import Page
from aggregator.crawl.post_links import posts_of_page
from aggregator.crawl.reader import SiteReader, VisitContext
from aggregator.crawl.tag_page import read_tag_page
from aggregator.crawl.validators import FAULT
from aggregator.models.outcomes import Claim
from aggregator.models.post import Post, last_posted, merged, newest_first, post_key
from aggregator.store.directory.posts import Known
from aggregator.text.document import Passage, Zone
from aggregator.text.feeds import LEAST_BUILT_AT_ONCE
from aggregator.urls import Url

TryPage = Callable[[Url], Awaitable[Page | None]]
"""Reads a page that the site can be listed without."""

_ENOUGH_POSTS = 10  # on a home page, to do without the archive


@dataclass(slots=True)
class Writing:
    """What a site has posted."""

    feeds: list[str] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    """Newest first, with those that are stored."""
    passages: list[Passage] = field(default_factory=list)
    """What the posts and the tag page add to the site's text."""
    feed_trouble: str = ""


def has_new_feed(claim: Claim, context: VisitContext) -> bool:
    """Whether the list of members gives another feed than the last visit went by."""
    has_faults = any(FAULT in conditions for conditions in claim.validators.values())
    if not ((claim.feed or has_faults) and claim.validators and context.recall):
        return False
    known = context.recall(claim.id)
    if known.feed_trouble.startswith(LISTED):
        return not known.feed_trouble.startswith(f"{LISTED} {claim.feed}: ")
    return bool(claim.feed) and known.feeds[:1] != [str(claim.feed)]


async def read_writing(
    home: Page, claim: Claim, reader: SiteReader, context: VisitContext, try_page: TryPage
) -> Writing:
    known = context.recall(claim.id) if claim.is_revisit and context.recall else Known()
    if not claim.posts:
        named = dict.fromkeys(map(str, filter(None, [claim.feed, *announced_feeds(home)])))
        urls = list(named)[: limits.FEEDS_PER_SITE] or known.feeds
        return Writing(urls, known.posts, known.passages, known.feed_trouble)

    async def read_lists(url: Url) -> Page | None:
        return reader.lists_at(url) or await try_page(url)

    finder = FeedFinder(home, claim, reader, known)
    feeds = await finder.find()
    in_feed = feeds[0].posts if feeds else []
    on_pages = await _posts_on_pages(home, in_feed, claim, read_lists)
    found = _together(in_feed, on_pages)
    posts = (merged(found, known.posts) if known.posts else found)[: claim.posts]

    if found and (feeds[0].is_fresh if feeds else not known.feeds):
        passages = list(_passages(found, claim.posts))
    else:  # what the feed said when it was last read still holds
        passages = [passage for passage in known.passages if passage[0] is not Zone.TAG_PAGE]
        titles = {text for zone, text in passages if zone is Zone.POST_TITLE}
        stored = set(map(post_key, known.posts))
        news = [p for p in posts if post_key(p) not in stored and p["title"] not in titles]
        passages = [*_passages(news, claim.posts), *passages]
    passages += await read_tag_page(home, posts, read_lists)
    return Writing([str(feed.url) for feed in feeds], posts, passages, finder.trouble)


async def _posts_on_pages(
    home: Page, in_feed: list[Post], claim: Claim, try_page: TryPage
) -> list[Post]:
    """Nothing where the feed is up to date."""
    last = last_posted(in_feed)
    if last and all((entry.date or "") <= last for entry in home.document.entries):
        return []
    posts = posts_of_page(home, home, claim.domain)
    if last and not _newer(posts, in_feed):
        return []
    dated = sum(1 for post in posts if post["date"])
    if dated < min(claim.posts, _ENOUGH_POSTS) and (url := archive_page(home)):
        archive = await try_page(url)
        if archive and not archive.document.spam:
            posts = merged(posts, posts_of_page(archive, home, claim.domain))
    return newest_first(posts)


def _newer(on_pages: Sequence[Post], in_feed: Sequence[Post]) -> list[Post]:
    """Those that came after the feed's last. A later date on one of its own is an edit."""
    last = last_posted(in_feed) or ""
    newer = [post for post in on_pages if (post["date"] or "") > last]
    if not newer:
        return []
    keys, titles = set(map(post_key, in_feed)), {post["title"] for post in in_feed}
    return [post for post in newer if post_key(post) not in keys and post["title"] not in titles]


def _together(in_feed: list[Post], on_pages: list[Post]) -> list[Post]:
    """Newest first, as each of the two is."""
    if not on_pages:
        return in_feed
    if last_posted(in_feed):
        return newest_first(_newer(on_pages, in_feed) + in_feed)
    days = [post["date"] for post in on_pages if post["date"]]
    if in_feed and len(days) >= LEAST_BUILT_AT_ONCE and len(set(days)) == 1:
        on_pages = [post | {"date": None} for post in on_pages]  # the day of the site's build
    return merged(in_feed, on_pages)


def _passages(posts: Sequence[Post], summaries: int) -> Iterator[Passage]:
    for place, post in enumerate(posts[: max(summaries, limits.POSTS_RANKED)]):
        yield Zone.POST_TITLE, post["title"]
        if post["summary"] and place < summaries:
            yield Zone.POST_SUMMARY, post["summary"]
        for tag in post["tags"]:
            yield Zone.POST_TAG, tag
