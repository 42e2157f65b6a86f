"""A post of a listed site."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypedDict

_ESCAPES = re.compile(r"%[0-9A-Fa-f]{2}(?:%[0-9A-Fa-f]{2})*+")
# What may change while the post stays the same: the scheme, `www.`, and the end of the path.
_START = re.compile(r"^https?://(?:www\.)?")
_PATH_END = re.compile(r"(?:/index\.html?|\.html?|/)(?=[?#]|$)")


class Post(TypedDict):
    """A line of posts.jsonl."""

    domain: str
    url: str
    title: str
    date: str | None
    """The day that it was first published, as YYYY-MM-DD."""
    summary: str
    tags: list[str]


def post_key(post: Post) -> str:
    """The same for all spellings of a post's address."""
    return _key_of(post["url"])


@lru_cache(maxsize=4096)  # a visit asks several times for each post
def _key_of(address: str) -> str:
    if "%" in address:
        address = _ESCAPES.sub(_unquoted, address)
    return _PATH_END.sub("", _START.sub("", address, count=1))


def _unquoted(escapes: re.Match[str]) -> str:
    """As `unquote` would, which takes several times as long."""
    return bytes.fromhex(escapes[0].replace("%", "")).decode(errors="replace")


def last_posted(posts: Iterable[Post]) -> str | None:
    return max((post["date"] for post in posts if post["date"]), default=None)


def newest_first(posts: Iterable[Post]) -> list[Post]:
    """Each post once. Those without a date come last, in the order that they had."""
    distinct: dict[str, Post] = {}
    for post in posts:
        distinct.setdefault(post_key(post), post)
    return sorted(distinct.values(), key=lambda post: post["date"] or "", reverse=True)


def merged(found: list[Post], known: list[Post]) -> list[Post]:
    """Both, newest first. A post that is in both is as it was found, but with its earlier date."""
    if not known:
        return newest_first(found)
    by_key = {post_key(post): post for post in known}
    # A post whose address has changed still has its title and its day.
    by_title = {(post["title"], post["date"]): post for post in known}
    posts, replaced = [], set()
    for post in found:
        before = by_key.get(post_key(post))
        if not before and post["date"]:
            before = by_title.get((post["title"], post["date"]))
        if before:
            replaced.add(before["url"])
            post = post.copy()
            post["date"] = min(filter(None, (post["date"], before["date"])), default=None)
            if not (post["summary"] or post["tags"]):  # as on an archive page
                post["summary"], post["tags"] = before["summary"], before["tags"]
        posts.append(post)
    return newest_first(posts + [post for post in known if post["url"] not in replaced])
