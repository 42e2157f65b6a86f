"""Comparing the rows of later pages with those that a plan was learnt from."""

from collections import Counter
from collections.abc import Iterator, Sequence

from aggregator.errors import Message
from aggregator.learning.checks.findings import Finding, Row, excerpt
from aggregator.seeker.badges import LONGEST_BADGE
from aggregator.seeker.model import Plan

_FEWEST_TITLES = 3


def badge_findings(plan: Plan, first: Sequence[Row], later: Sequence[Row]) -> Iterator[Finding]:
    """A badge that `skip` does not know shows as one short title that several rows have."""
    fields = (pair for _, track in plan.walk() for pair in track.fields.items())
    name = next((name for name, one in fields if one.skip == "badges" and one.type == "text"), None)
    titles = {row.get(name) for row in first} if name else set()
    if name is None or len(titles) < max(len(first), _FEWEST_TITLES):
        return
    distinct = {repr(row): row for row in later}.values()  # a list may shift as it is read
    for title, count in Counter(row.get(name) for row in distinct).most_common():
        if count > 1 and title and title not in titles and len(title) <= LONGEST_BADGE:
            message = Message(
                "On later pages “{field}” is “{text}” in {count} rows. Is that a badge?",
                field=name,
                text=excerpt(title),
                count=count,
            )
            yield Finding("later_badge", message, name)
            return
