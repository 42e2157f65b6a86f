"""What kind of site a home page belongs to."""

from collections.abc import Sequence

from aggregator.crawl.links import Page
from aggregator.crawl.post_links import own_entries
from aggregator.models.post import Post
from aggregator.text.blogs import CALLED_A_BLOG, is_a_blog


def kind_of(home: Page, feeds: Sequence[str], posts: Sequence[Post]) -> str:
    """`blog` or `other`."""
    document = home.document
    is_blog = home.is_plainly_a_blog or is_a_blog(
        document,
        [text for href, text in document.anchors if not _is_a_blog_elsewhere(home, href, text)],
        [entry for _, entry in own_entries(home, home)],
        has_feed=bool(feeds or document.feeds),
        has_posts=bool(posts),
    )
    return "blog" if is_blog else "other"


def _is_a_blog_elsewhere(page: Page, href: str, text: str) -> bool:
    """A link to its owner's blog on another site shows that this is not the one."""
    if "//" not in href or not CALLED_A_BLOG.search(text.lower()):
        return False
    url, named = page.resolve(href), page.resolve(page.document.canonical)
    return url is not None and url.site not in (page.url.site, named and named.site)
