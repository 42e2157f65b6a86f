"""The pages that the builder has fetched, kept so that every click is judged on the same one."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from http.cookiejar import CookieJar

from aggregator.browser.renderer import Renderer
from aggregator.errors import CrawlError, InputError
from aggregator.learning.pages import Page, fetch_page
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Query
from aggregator.net.network import Network
from aggregator.seeker.model import Plan
from aggregator.seeker.session import is_as_safe_as
from aggregator.urls import Url
from aggregator.web.builder.copy import fetch_styles

_MOST_PAGES = 12
_MOST_DETAILS = 20


@dataclass(slots=True)
class OpenedPage:
    """A fetched page, with what it takes to follow its links."""

    page: Page
    styles: str
    named: Url
    """The address that the user gave. Its server alone may be private."""
    headers: dict[str, str]
    plan: Plan | None
    """The plan that was opened, which may ask for rendering."""
    jar: CookieJar
    """The cookies set so far, which the spider too would take to the detail pages."""
    details: dict[Url, Page | CrawlError] = field(default_factory=dict)


class PageCache:
    """Fetches pages, and keeps the most recently used under random keys."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._pages: dict[str, OpenedPage] = {}

    def __getitem__(self, key: str) -> OpenedPage:
        if key not in self._pages:
            raise InputError("This page is no longer kept. Open it again.")
        self._pages[key] = self._pages.pop(key)
        return self._pages[key]

    async def open(
        self,
        query: Query,
        named: Url,
        headers: dict[str, str],
        plan: Plan | None = None,
        jar: CookieJar | None = None,
    ) -> str:
        jar = CookieJar() if jar is None else jar
        wait_for = plan.header.wait_for if plan else None
        async with self._online(named, plan, wait_for) as (fetcher, renderer):
            page = await fetch_page(fetcher, query, headers, renderer, wait_for, jar)
            styles = await fetch_styles(await asyncio.to_thread(page.source), fetcher)
        key = secrets.token_hex(12)
        self._pages[key] = OpenedPage(page, styles, named, headers, plan, jar)
        if len(self._pages) > _MOST_PAGES:
            del self._pages[next(iter(self._pages))]
        return key

    async def details(self, opened: OpenedPage, urls: list[Url]) -> dict[Url, Page | CrawlError]:
        """The pages that rows lead to, each fetched once however often the plan changes."""
        known = dict(opened.details)
        follows = (
            (track.follow for _, track in opened.plan.walk() if track.follow) if opened.plan else ()
        )
        wait_for = next((follow.wait_for for follow in follows), None)
        async with self._online(opened.named, opened.plan, wait_for) as (fetcher, renderer):

            async def read(url: Url) -> None:
                headers = opened.headers if is_as_safe_as(url, opened.named) else {}
                try:
                    known[url] = await fetch_page(
                        fetcher, Query(url), headers, renderer, wait_for, opened.jar
                    )
                except CrawlError as error:
                    known[url] = error

            await asyncio.gather(*map(read, set(urls) - known.keys()))
        opened.details = dict(list(known.items())[-_MOST_DETAILS:])
        return known

    @asynccontextmanager
    async def _online(
        self, named: Url, plan: Plan | None, wait_for: str | None
    ) -> AsyncIterator[tuple[Fetcher, Renderer | None]]:
        renderer = Renderer(self._network, named.has_server_of)
        try:
            async with self._network.fetcher(named.has_server_of) as fetcher:
                yield fetcher, renderer if wait_for or (plan and plan.header.render) else None
        finally:
            await renderer.close()
