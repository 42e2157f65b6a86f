"""Whether a site is a blog."""

from collections.abc import Sequence

from aggregator.crawl.links import Page
from aggregator.models.post import Post


def kind_of(home: Page, feeds: Sequence[str], posts: Sequence[Post]) -> str:
    """`blog` or `other`."""
    return "blog" if posts else "other"
