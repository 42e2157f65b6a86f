"""What a plan harvests from a page in hand."""

import asyncio
from typing import Any

from aggregator.learning.pages import Page
from aggregator.net.network import Network
from aggregator.seeker.model import Plan
from aggregator.seeker.runner import PlanRun


def rows_on(page: Page, plan: Plan) -> list[dict[str, Any]]:
    run = PlanRun(plan, markup=page.markup)

    async def collect() -> list[dict[str, Any]]:
        async with Network().fetcher(run.names_server) as fetcher:
            return [row.fields async for row in run.harvests(fetcher) if row.fields]

    return asyncio.run(collect())
