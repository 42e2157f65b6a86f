"""Fetching outside a crawl, for commands and the Python API."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from aggregator import limits, net
from aggregator.net.addresses import AddressGuard
from aggregator.net.client import HttpClient
from aggregator.net.fetcher import Fetcher, Pace
from aggregator.net.loops import selector_loop
from aggregator.net.messages import Query, Reply
from aggregator.net.proxies import proxy_for
from aggregator.urls import Url


@dataclass(frozen=True, slots=True)
class Network:
    """How to go online."""

    allowed_networks: Sequence[str] = ()
    dns_servers: Sequence[str] = ()
    robots_agent: str | None = net.ROBOTS_AGENT
    user_agent: str = net.USER_AGENT
    timeout: float = limits.TIMEOUT_SECONDS
    verify: bool = True
    pace: Pace = field(default_factory=Pace)
    host_paces: Mapping[str, Pace] = field(default_factory=dict)
    chromium: str = ""
    """The browser to render with, if not one of the usual names."""

    def client(self, guard: AddressGuard) -> HttpClient:
        return HttpClient(guard, self.timeout, self.verify, self.dns_servers)

    @asynccontextmanager
    async def fetcher(self, is_named: Callable[[Url], bool]) -> AsyncIterator[Fetcher]:
        headers = {"User-Agent": self.user_agent, **net.REQUEST_HEADERS}

        async def open_client() -> HttpClient:
            return self.client(AddressGuard(self.allowed_networks, is_named))

        async def download(query: Query) -> Reply:
            most = query.max_bytes or (
                limits.SAVED_FILE_BYTES if query.save_to else limits.PLAN_PAGE_BYTES
            )
            query = replace(query, headers={**headers, **query.headers}, max_bytes=most)
            return await run(client.send(query, proxy_for(query.url)))

        with selector_loop() as run:
            client = await run(open_client())
            try:
                yield Fetcher(download, self.robots_agent, self.pace, self.host_paces)
            finally:
                await run(client.close())
