"""Finding a site's posts: in its feed, or else on its home or archive page."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from aggregator.crawl.links import Page
from aggregator.crawl.reader import SiteReader, VisitContext
from aggregator.models.outcomes import Claim
from aggregator.models.post import Post
from aggregator.text.document import Passage
from aggregator.urls import Url

TryPage = Callable[[Url], Awaitable[Page | None]]
"""Reads a page that the site can be listed without."""


@dataclass(slots=True)
class Writing:
    """What a site has posted."""

    feeds: list[str] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    """Newest first."""
    passages: list[Passage] = field(default_factory=list)
    """What the posts and the tag page add to the site's text."""


async def read_writing(
    home: Page, claim: Claim, reader: SiteReader, context: VisitContext, try_page: TryPage
) -> Writing:
    return Writing(feeds=[str(url) for url in map(home.resolve, home.document.feeds[:3]) if url])
