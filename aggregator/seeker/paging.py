"""One list's pages, and why they ended."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from aggregator.errors import CrawlError
from aggregator.net.addresses import FAKE_DNS_ADVICE
from aggregator.net.messages import BadPage, FakeAddress, FetchError, Query
from aggregator.seeker.fields import read_link
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.source import Source

Position = dict[str, Any]


class Opened(NamedTuple):
    source: Source
    headers: Mapping[str, str] = {}


class Page(NamedTuple):
    source: Source
    harvest: PageHarvest


@dataclass
class Pace:
    """How fast a run may ask. All its lists share one."""

    waits: tuple[float, ...] = (2, 4, 8, 16, 30)


class Pager:
    def __init__(
        self,
        paged: Paged,
        requests: PageRequests,
        open_page: Callable[[Query], Awaitable[Opened]],
        harvest: Callable[[Source], PageHarvest],
        *,
        position: Position | None = None,
        pace: Pace | None = None,
    ) -> None:
        """`harvest` must have no side effects: it also sees pages that are not given out."""
        self._paged, self._requests = paged, requests
        self._open, self._harvest = open_page, harvest
        self._pace = pace or Pace()
        self.position: Position = position or {"pages": 0}
        """Where to go on, after the page that was given last. It holds no secret."""
        self.count = 0
        self.ending = ""
        self.notes: list[str] = []

    async def pages(self) -> AsyncIterator[Page]:
        """The first may be empty. Raises CrawlError if one can't be had."""
        paged, query, seen = self._paged, self._requests.first(), []
        while self.count < paged.max_pages:
            try:
                source, _ = await self._open(query)
            except FetchError as error:
                if self.count and isinstance(error, BadPage) and error.status in (404, 410):
                    self.ending = f"the next page answers {error}"
                    return
                raise failure(query.url, error) from None
            harvest = self._harvest(source)
            if self.count and (not harvest.substance or repr(harvest.substance) in seen):
                self.ending = "the next page has nothing new"
                return
            seen.append(repr(harvest.substance))
            self.count += 1
            if self.count > self.position["pages"]:
                self.position = {"pages": self.count}
                yield Page(source, harvest)
            if paged.page_param:
                query = self._requests.page(self.count)
            elif paged.next and (link := read_link(paged.next, source.root, source)):
                query = Query(link)
            else:
                self.ending = "there is no next link" if paged.next else ""
                return
        self.ending = f"maxPages ({self.count}) was reached. There may be more"


def failure(where: object, error: FetchError) -> CrawlError:
    hint = f". {FAKE_DNS_ADVICE}" if isinstance(error, FakeAddress) else ""
    return CrawlError(f"{where}: {error}{hint}")
