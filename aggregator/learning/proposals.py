"""Plans for the lists on a page, with no example to go by."""

from dataclasses import dataclass

from aggregator.learning.drafts import Draft
from aggregator.learning.pages import Page


@dataclass(frozen=True, slots=True)
class Proposal:
    draft: Draft
    label: str
    """A few words by which the user knows the list."""
    rows: int
    score: float
    """Higher for what is likelier to be the page's main list."""


def propose(page: Page) -> list[Proposal]:
    """For an HTML page, the best first. The drafts have no pager."""
    return []
