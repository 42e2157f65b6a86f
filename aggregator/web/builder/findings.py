"""What looks wrong with the plan on the bench."""

import asyncio
from contextlib import suppress

from aggregator import limits
from aggregator.learning.checking import Finding, check, check_page
from aggregator.learning.outline import levels_of
from aggregator.net.network import Network
from aggregator.seeker.model import Follow, Header, Plan
from aggregator.web.builder.bench import Bench, first_inputs


async def try_pager(bench: Bench, network: Network) -> None:
    """It takes requests, so it is done when a pager is chosen, and its findings are kept."""
    if not (bench.sheets and bench.plan.tracks):
        return
    opened, each = bench.sheets[0].opened, first_inputs(bench.plan)
    header = bench.plan.header.model_copy(update={"each": {name: [each[name]] for name in each}})
    with suppress(TimeoutError):
        async with asyncio.timeout(limits.BUILDER_WAIT_SECONDS):
            plan = bench.plan.model_copy(update={"header": header})
            checked = await check(plan, opened.page, network)
            found = [one for one in checked.findings if one.kind.startswith("pager_")]
            opened.trials[_pager(bench.plan.header)] = found


def findings_of(bench: Bench) -> list[Finding]:
    """Of each level that has a page and tracks."""
    if not bench.sheets:
        return []
    header = bench.plan.header
    found = list(bench.sheets[0].opened.trials.get(_pager(header), []))
    for level, sheet in zip(levels_of(bench.draft), bench.sheets, strict=False):
        plan = _as_plan(Follow.model_validate(level.holder.data), header) if level.number else None
        if level.tracks:
            is_proposed = level.holder["tracks"] in sheet.opened.proposed
            checked = check_page(plan or bench.plan, sheet.opened.page, is_proposed=is_proposed)
            found += checked.findings
    return sorted(found, key=lambda finding: not finding.is_wrong)


def _as_plan(follow: Follow, header: Header) -> Plan:
    paging = {"next": follow.next, "page_param": follow.page_param, "format": None}
    return Plan.model_construct(header=header.model_copy(update=paging), tracks=follow.tracks)


def _pager(header: Header) -> str:
    return repr([header.next, header.page_param, header.page_step])
