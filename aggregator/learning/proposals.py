"""Plans for the lists on a page, with no example to go by."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from aggregator import limits
from aggregator.learning.column_fields import propose_fields
from aggregator.learning.columns import title_column
from aggregator.learning.drafts import Draft
from aggregator.learning.listings import Listing, find_listings
from aggregator.learning.pages import Page, html_root
from aggregator.learning.rows import Rows, lineage
from aggregator.learning.selectors import row_selector, select
from aggregator.learning.tables import table_tracks
from aggregator.seeker.source import Source

_LABEL_CHARS = 24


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
    source = page.source()
    return list(islice(_proposals(html_root(source), source), limits.PROPOSED_LISTS))


def _proposals(root: HtmlElement, source: Source) -> Iterator[Proposal]:
    offered: set[HtmlElement] = set()
    around: set[HtmlElement] = set()
    for listing in find_listings(root, table_tracks(root)):
        tops = [row[0] for row in listing.rows]
        # A part of a better list's rows, or a box around them, is the same list again.
        if any(top in around or not offered.isdisjoint(lineage(top)) for top in tops):
            continue
        if table := listing.table:
            yield Proposal(_draft(source, table.track), table.label, len(tops), listing.score)
        elif track := _track(listing, root, source):
            count = len(select(track["css"], root))
            yield Proposal(_draft(source, track), _label(listing), count, listing.score)
        else:
            continue
        offered.update(node for row in listing.rows for node in row)
        around.update(node for top in tops for node in lineage(top))


def _track(listing: Listing, root: HtmlElement, source: Source) -> Draft | None:
    titles = title_column(listing.rows)
    if not (fields := propose_fields(listing.rows, titles, source)):
        return None
    tops = [row[0] for row in listing.rows]
    wanted, tried = set(tops), {}
    # The first row may be pinned, and unlike the rest.
    for number in dict.fromkeys((len(tops) // 2, 0, len(tops) - 1)):
        marks = [node for title in titles.cells.get(number, []) for node in lineage(title)[-2:]]
        marks = [node for node in marks if tops[number] in lineage(node)]
        css = row_selector(Rows(tops[number], tops), marks)
        tried[css] = len(wanted.symmetric_difference(select(css, root)))
        if not tried[css]:
            break
    else:
        either = ", ".join(tried)
        tried[either] = len(wanted.symmetric_difference(select(either, root)))
    return {"css": min(tried, key=tried.__getitem__), "fields": fields}


def _draft(source: Source, track: Draft) -> Draft:
    uri = str(source.url).replace("${", "$%7B")  # or a redirect could make the plan send a secret
    return {"header": {"uri": uri}, "tracks": [track]}


def _label(listing: Listing) -> str:
    titles = [" ".join(text.split()) for text in title_column(listing.rows[:2]).texts]
    return ", ".join(t if len(t) <= _LABEL_CHARS else f"{t[:_LABEL_CHARS]}…" for t in titles)
