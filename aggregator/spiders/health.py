"""The domains spider as `scrapy health` runs it."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from aggregator.browser.renderer import Renderer
from aggregator.spiders.domains import DomainsSpider
from aggregator.store.queue.checking import CheckFrontier
from aggregator.store.queue.frontier import Frontier


class HealthSpider(DomainsSpider):
    """Visits the given sites, and follows their moves but not their links."""

    name = ""  # so that `scrapy crawl` does not offer it
    frontier: CheckFrontier | None = None

    def __init__(self, _sites_to_check: Sequence[int]) -> None:
        super().__init__(DomainsSpider.name)
        self._sites_to_check = _sites_to_check

    async def _sites(self, renderer: Renderer | None) -> AsyncIterator[dict[str, Any]]:
        self.frontier = CheckFrontier(self.db, self._sites_to_check, self._rules)
        self.scheduler = self._new_scheduler(self.frontier, 1, renderer)
        if not self.is_stopped:
            async for claim, read in self.scheduler.sites():
                yield self._hand_on(claim, read)

    def progress(self) -> tuple[int, str]:
        done = len(self.frontier.recorder.settled) if self.frontier else 0
        return done, f"{done:,} of {max(done, len(self._sites_to_check)):,} checked"

    def _conclude(self, frontier: Frontier) -> None:
        frontier.leave(completed=False)  # it has no stored run to finish
