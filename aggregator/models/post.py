"""A post of a listed site."""

from typing import TypedDict


class Post(TypedDict):
    """A line of posts.jsonl."""

    domain: str
    url: str
    title: str
    date: str | None
    """The day that it was first published, as YYYY-MM-DD."""
    summary: str
    tags: list[str]
