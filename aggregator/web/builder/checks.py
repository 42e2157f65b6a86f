"""What looks wrong with the plan that is open."""

import asyncio
from contextlib import suppress

from aggregator import limits
from aggregator.learning.checks.findings import Finding
from aggregator.learning.checks.plans import check, check_page
from aggregator.learning.editing.outline import levels_of
from aggregator.net.network import Network
from aggregator.seeker.model import Follow, Header, Plan
from aggregator.web.builder.workspace import Workspace, first_inputs


async def try_pager(workspace: Workspace, network: Network) -> None:
    """It takes requests, so it is done when a pager is chosen, and its findings are kept."""
    if not (workspace.level_pages and workspace.plan.tracks):
        return
    opened, each = workspace.level_pages[0].opened, first_inputs(workspace.plan)
    header = workspace.plan.header.model_copy(
        update={"each": {name: [each[name]] for name in each}}
    )
    with suppress(TimeoutError):
        async with asyncio.timeout(limits.BUILDER_WAIT_SECONDS):
            plan = workspace.plan.model_copy(update={"header": header})
            checked = await check(plan, opened.page, network)
            found = [one for one in checked.findings if one.kind.startswith("pager_")]
            opened.trials[_pager(workspace.plan.header)] = found


def findings_of(workspace: Workspace) -> list[Finding]:
    """Of each level that has a page and tracks."""
    if not workspace.level_pages:
        return []
    header = workspace.plan.header
    found = list(workspace.level_pages[0].opened.trials.get(_pager(header), []))
    for level, level_page in zip(levels_of(workspace.draft), workspace.level_pages, strict=False):
        plan = _as_plan(Follow.model_validate(level.holder.data), header) if level.number else None
        if level.tracks:
            is_proposed = level.holder["tracks"] in level_page.opened.proposed
            checked = check_page(
                plan or workspace.plan, level_page.opened.page, is_proposed=is_proposed
            )
            found += checked.findings
    return sorted(found, key=lambda finding: not finding.is_wrong)


def _as_plan(follow: Follow, header: Header) -> Plan:
    paging = {"next": follow.next, "page_param": follow.page_param, "format": None}
    return Plan.model_construct(header=header.model_copy(update=paging), tracks=follow.tracks)


def _pager(header: Header) -> str:
    return repr([header.next, header.page_param, header.page_step])
