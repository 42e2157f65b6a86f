"""Running a new plan as the spider would, to say what looks wrong before it is trusted."""

import json
from collections.abc import Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace

from aggregator.errors import CrawlError, Message
from aggregator.learning.checks.columns import column_findings
from aggregator.learning.checks.examples import example_findings
from aggregator.learning.checks.findings import Finding, Row
from aggregator.learning.checks.later_rows import badge_findings
from aggregator.learning.checks.rows import menu_findings, proposal_findings, row_findings
from aggregator.learning.pages import Page
from aggregator.net.network import Network
from aggregator.seeker import wording
from aggregator.seeker.harvest import Harvest, harvest_page
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model import Field, Plan, Track
from aggregator.seeker.pace import AdaptivePace
from aggregator.seeker.runner import PlanRun

_PAGES_TRIED = 3


@dataclass(frozen=True, slots=True)
class Checked:
    rows: list[Row]
    """Those of the page in hand."""
    findings: list[Finding]
    pages: int = 1
    """How many were read."""

    @property
    def is_wrong(self) -> bool:
        return any(finding.is_wrong for finding in self.findings)


def check_page(
    plan: Plan, page: Page, examples: Mapping[str, str] | None = None, *, is_proposed: bool = False
) -> Checked:
    """All that can be told without a request. `examples` are the values typed for one row.

    `is_proposed` says that the user has not chosen the rows.
    """
    source = page.source_for(plan)
    harvest = harvest_page(plan, source)
    rows = [one.fields for one in harvest.harvests if one.fields]
    if harvest.is_empty and not harvest.to_follow:
        message = Message("The plan finds no rows on this page.")
        return Checked([], [Finding("no_rows", message, is_wrong=True)])
    texts = harvest_page(list(map(_untyped, plan.tracks)), page.source_for(plan))
    findings: list[Finding] = []
    for step, plain in zip(harvest.steps, texts.steps, strict=True):
        if step.rows:
            findings += row_findings(step, source)
            findings += () if examples else menu_findings(step)
            findings += proposal_findings(step, source) if is_proposed else ()
            findings += column_findings(step, [row.fields or {} for row in plain.rows])
    if examples and rows:
        findings += example_findings(rows, examples, source)
    if not _is_paged(plan) and _shows_page(ListPage(source, harvest), 2):
        message = Message("The list seems to have more pages, but the plan reads only this one.")
        findings.append(Finding("no_pager", message))
    if _is_paged(plan) and _starts_midway(plan, ListPage(source, harvest)):
        message = Message(
            "This address starts partway through the list, so the earlier pages are left out."
        )
        findings.append(Finding("starts_midway", message))
    return Checked(rows, _worst_first(findings))


async def check(
    plan: Plan,
    page: Page,
    network: Network,
    examples: Mapping[str, str] | None = None,
    *,
    is_proposed: bool = False,
) -> Checked:
    """Like `check_page`, and then the pager is followed to the third page."""
    checked = check_page(plan, page, examples, is_proposed=is_proposed)
    if not (checked.rows and _is_paged(plan)) or plan.header.max_pages == 1:
        return checked
    run = PlanRun(_first_pages(plan), pace=AdaptivePace(waits=()))
    try:
        rows = await _all_rows(run, network)
    except CrawlError as error:
        message = Message("A trial of the pager failed: {reason}", reason=str(error))
        findings = [Finding("pager_fails", message, is_wrong=True)]
    else:
        later = rows[len(checked.rows) :]
        findings = list(_pager_findings(plan, page, run.pages, bool(later)))
        findings += badge_findings(plan, checked.rows, later)
    return replace(checked, findings=_worst_first([*findings, *checked.findings]), pages=run.pages)


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: not finding.is_wrong)


def _pager_findings(plan: Plan, page: Page, pages: int, has_new_rows: bool) -> Iterator[Finding]:
    source, header = page.source_for(plan), plan.header
    first = ListPage(source, harvest_page(plan, source))
    is_clicked = bool(header.next and header.next.needs_browser)
    # Totals count from the list's start, so from a later page they don't tell how much is left.
    has_second, has_third = (
        _shows_page(first, number, by_totals=not _starts_midway(plan, first)) for number in (2, 3)
    )
    if not has_new_rows and (is_clicked or pages < 2):
        message = Message("The pager goes nowhere: it gives no new rows.")
        # A list may fit on one page, and still have a button or a parameter for more.
        is_link = bool(header.next and not is_clicked and not source.is_json)
        yield Finding("pager_goes_nowhere", message, is_wrong=is_link or has_second)
    elif pages == 2 < header.max_pages and not is_clicked and has_third:
        message = Message("The pager stops at page 2, though the list has more pages.")
        yield Finding("pager_stops", message, is_wrong=True)


def _starts_midway(plan: Plan, first: ListPage) -> bool:
    params = " ".join(f"{param.key}={param.value}" for param in plan.header.params)
    asked = f"{first.source.url.location} {params} {json.dumps(plan.header.json_body)}"
    return bool(wording.LATER_PAGE.search(asked))


def _shows_page(first: ListPage, number: int, *, by_totals: bool = True) -> bool:
    """Whether a list's first page tells that it has a page of this number."""
    forward = first.forward_link  # which by its class alone may be the next post
    says_next = forward and (not forward.label or wording.FORWARD.search(forward.label))
    numbers = {link.number for link in first.pager_links}
    is_counted = (first.page_total or 0) >= number or (
        first.source.is_json and (first.row_total or 0) > (number - 1) * first.size
    )
    return (
        (numbers >= {2, number} and not first.links_back)
        or (by_totals and is_counted)
        or (number == 2 and bool(first.has_more or says_next))
    )


async def _all_rows(run: PlanRun, network: Network) -> list[Row]:
    async with (
        network.fetcher(run.names_server) as fetcher,
        aclosing(run.harvests(fetcher, network)) as harvests,
    ):
        return [one.fields async for one in harvests if isinstance(one, Harvest) and one.fields]


def _is_paged(plan: Plan) -> bool:
    return bool(plan.header.next or plan.header.page_param)


def _untyped(track: Track) -> Track:
    """Without the patterns and types that could lose or change a value."""
    fields = {name: _plain(field) for name, field in track.fields.items()}
    further = list(map(_untyped, track.track_beans))
    return track.model_copy(update={"fields": fields, "track_beans": further})


def _plain(field: Field) -> Field:
    kind = "text" if field.type in ("number", "date") else field.type
    is_list = field.list or bool(field.regex)
    return field.model_copy(update={"regex": None, "type": kind, "list": is_list})


def _first_pages(plan: Plan) -> Plan:
    header = plan.header.model_copy(update={"max_pages": min(plan.header.max_pages, _PAGES_TRIED)})
    return plan.model_copy(update={"header": header, "tracks": list(map(_unfollowed, plan.tracks))})


def _unfollowed(track: Track) -> Track:
    """With the link as a field, so that no detail page is fetched."""
    link = {"link": track.follow.link.model_copy(update={"type": "url"})} if track.follow else {}
    further = list(map(_unfollowed, track.track_beans))
    return track.model_copy(
        update={"follow": None, "fields": link | track.fields, "track_beans": further}
    )
