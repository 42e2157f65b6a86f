"""Fetching outside a crawl, for commands and the Python API."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from urllib.request import getproxies, proxy_bypass

from aggregator import limits, settings
from aggregator.net.addresses import AddressGuard
from aggregator.net.client import HttpClient
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Query, Reply

_HEADERS = {"User-Agent": settings.USER_AGENT, **settings.DEFAULT_REQUEST_HEADERS}


@asynccontextmanager
async def standalone_fetcher(
    guard: AddressGuard, *, obey_robots: bool = True, dns_servers: Sequence[str] = ()
) -> AsyncIterator[Fetcher]:
    client = HttpClient(guard, timeout=settings.DOWNLOAD_TIMEOUT, dns_servers=dns_servers)

    async def download(query: Query) -> Reply:
        proxy = None if proxy_bypass(query.url.host) else getproxies().get(query.url.scheme)
        most = query.max_bytes or limits.PLAN_PAGE_BYTES
        query = replace(query, headers={**_HEADERS, **query.headers}, max_bytes=most)
        return await client.send(query, proxy if not proxy or "://" in proxy else f"http://{proxy}")

    try:
        yield Fetcher(download, agent=settings.ROBOTSTXT_USER_AGENT if obey_robots else None)
    finally:
        await client.close()
