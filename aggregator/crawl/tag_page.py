"""The author's own page of tags."""

from collections.abc import Awaitable, Callable, Sequence

from aggregator.crawl.links import Page
from aggregator.models.post import Post
from aggregator.text.document import Passage
from aggregator.urls import Url


async def read_tag_page(
    home: Page, posts: Sequence[Post], try_page: Callable[[Url], Awaitable[Page | None]]
) -> list[Passage]:
    return []
