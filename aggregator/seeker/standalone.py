"""Running a plan from Python, with no crawl."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress

from aggregator.net.network import Network
from aggregator.seeker.harvest import Harvest
from aggregator.seeker.model import Plan
from aggregator.seeker.runner import NothingHarvested, PlanRun
from aggregator.seeker.source import SearcherClass, choose_searcher


def run_plan(
    plan: Plan,
    *,
    url: str | None = None,
    markup: str | None = None,
    params: Mapping[str, str] | None = None,
    variables: Mapping[str, str] | None = None,
    searchers: Mapping[str, SearcherClass] | None = None,
    allow_networks: Iterable[str] = (),
    allow_empty: bool = False,
) -> list[Harvest]:
    """The plan's harvests from its own address, from `url` (an address or a file), or `markup`."""
    run = PlanRun(
        plan,
        url=url,
        markup=markup,
        params=list((params or {}).items()),
        variables=variables,
        searcher=choose_searcher(plan.header, searchers or {}),
    )

    async def collect() -> list[Harvest]:
        network = Network(list(allow_networks))
        async with network.fetcher(run.names_server) as fetcher:
            harvests = []
            with suppress(NothingHarvested) if allow_empty else nullcontext():
                async for harvest in run.harvests(fetcher, network):
                    harvests.append(harvest)
            return harvests

    return asyncio.run(collect())
