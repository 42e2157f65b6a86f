"""Plans for the lists on a page, with no example to go by."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from aggregator import limits
from aggregator.learning.drafts import Draft, new_draft
from aggregator.learning.markup.elements import lineage
from aggregator.learning.markup.rows import Rows
from aggregator.learning.markup.selectors import row_selector, select
from aggregator.learning.pages import Page, html_root
from aggregator.learning.proposing.candidates import Candidate, find_candidates
from aggregator.learning.proposing.columns import title_column
from aggregator.learning.proposing.fields import propose_fields
from aggregator.learning.tables.tracks import table_tracks
from aggregator.seeker.source import Source
from aggregator.strings import one_line, shortened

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
    for candidate in find_candidates(root, table_tracks(root)):
        tops = [row[0] for row in candidate.rows]
        # A part of a better list's rows, or a box around them, is the same list again.
        if any(top in around or not offered.isdisjoint(lineage(top)) for top in tops):
            continue
        if table := candidate.table:
            yield Proposal(
                new_draft(source.url, table.track), table.label, len(tops), candidate.score
            )
        elif track := _track(candidate, root, source):
            count = len(select(track["css"], root))
            yield Proposal(new_draft(source.url, track), _label(candidate), count, candidate.score)
        else:
            continue
        offered.update(node for row in candidate.rows for node in row)
        around.update(node for top in tops for node in lineage(top))


def _track(candidate: Candidate, root: HtmlElement, source: Source) -> Draft | None:
    titles = title_column(candidate.rows)
    if not (fields := propose_fields(candidate.rows, titles, source)):
        return None
    tops = [row[0] for row in candidate.rows]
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


def _label(candidate: Candidate) -> str:
    titles = title_column(candidate.rows[:2]).texts
    return ", ".join(shortened(one_line(title), _LABEL_CHARS) for title in titles)
