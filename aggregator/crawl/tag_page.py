"""The author's own page of tags."""

import re
from collections.abc import Awaitable, Callable, Sequence

from aggregator.crawl.links import Page
from aggregator.models.post import Post
from aggregator.text.document import Passage, Zone
from aggregator.text.keywords import TOP
from aggregator.text.tag_cloud import CATEGORIES, TAGS, is_whole_cloud
from aggregator.urls import Url

# The path of each kind of list, and the words of a link to it.
_LISTS = [
    (
        re.compile(rf"(.*?(?:^|/)(?:{path}))(?:/index\.html?|\.html?|/|(/[^/].*))?", re.IGNORECASE),
        re.compile(rf"\W*{name}\W*", re.IGNORECASE),
    )
    for path, name in (("tags?|tag-?cloud", TAGS), ("categor(?:y|ies)", CATEGORIES))
]
_LONGEST = 300


async def read_tag_page(
    home: Page, posts: Sequence[Post], try_page: Callable[[Url], Awaitable[Page | None]]
) -> list[Passage]:
    """The site's tags, the most used first. Its categories too, where it has few tags."""
    tags = home.document.tags
    if is_whole_cloud(tags):
        return [(Zone.TAG_PAGE, "\n".join(tags))]
    of_posts = {tag for post in posts for tag in post["tags"]}
    found: list[str] = []
    for path, name in _LISTS:
        if url := _address(home, path, name):
            page = await try_page(url)
            found += page.document.tags if page else ()
            if max(len(found), len(of_posts)) >= TOP:
                break
    return [(Zone.TAG_PAGE, "\n".join(found))] if found else []


def _address(home: Page, path: re.Pattern[str], name: re.Pattern[str]) -> Url | None:
    """A link to the list, or else the folder that the links to its members share."""
    folder = None
    for href, text in home.document.anchors:
        is_hinted = "tag" in (lowered := href.lower()) or "categor" in lowered
        found = path.fullmatch(href.partition("#")[0][:_LONGEST]) if is_hinted else None
        if found and found[2]:
            # Engines that write /tag/x and /category/x have no page above them.
            if not folder and found[1].endswith("s"):
                folder = _own(home, f"{found[1]}/")
        elif (found or name.fullmatch(text[:_LONGEST])) and (url := _own(home, href)):
            return url
    return folder


def _own(home: Page, href: str) -> Url | None:
    url = home.resolve(href)
    return url if url and url.belongs_to(home.url.site) and url != home.url else None
