"""What a site is known by, to tell whether it is still the same one."""

from collections.abc import Sequence
from typing import NamedTuple

from aggregator.models.post import Post
from aggregator.text.document import Passage


class Trace(NamedTuple):
    title: str
    passages: Sequence[Passage] = ()
    posts: Sequence[Post] = ()
    feeds: Sequence[str] = ()
    links: Sequence[str] = ()
    """The names of the sites that it links to."""
