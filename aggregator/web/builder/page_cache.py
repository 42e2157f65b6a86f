"""The pages that the builder has fetched, kept so that every click is judged on the same one."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar

from aggregator.browser.renderer import Renderer
from aggregator.learning.checks.findings import Finding
from aggregator.learning.drafts import Draft
from aggregator.learning.pages import Page, fetch_page
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Query
from aggregator.net.network import Network
from aggregator.seeker.model import Follow
from aggregator.seeker.session import is_as_safe_as
from aggregator.seeker.source import Source
from aggregator.urls import Url
from aggregator.web.builder.failures import AddressFailure, explaining, require_page
from aggregator.web.builder.inert_copy import fetch_styles, numbered
from aggregator.web.builder.json_tree import json_paths

_MOST_PAGES = 12
_MOST_DETAILS = 40


@dataclass(frozen=True, slots=True)
class PageSpec:
    """How a plan asks for a page. A kept page serves any spec that equals its own."""

    query: Query
    named: Url
    """The address that the user gave. Its server alone may be private, and gets the headers."""
    headers: Mapping[str, str]
    renders: bool
    wait_for: str | None
    is_paged_in_browser: bool = field(default=False, compare=False)
    """Then a run reads it rendered. The page on which that pager was chosen still serves."""

    def behind(self, url: Url, follow: Follow) -> "PageSpec":
        return replace(
            self,
            query=Query(url),
            wait_for=follow.wait_for,
            is_paged_in_browser=bool(follow.next and follow.next.needs_browser),
        )


@dataclass(slots=True)
class OpenedPage:
    """A fetched page, with what it takes to follow its links."""

    key: str
    spec: PageSpec
    page: Page
    styles: str
    jar: CookieJar
    """The cookies set so far, which the spider too would take to the detail pages."""
    details: dict[str, Page | AddressFailure] = field(default_factory=dict)
    trials: dict[str, list[Finding]] = field(default_factory=dict)
    """What came of trying each pager."""
    proposed: list[list[Draft]] = field(default_factory=list)
    """The tracks of each plan that was proposed for it."""


def address_mark(url: Url) -> str:
    """How the key of a page at this address starts, so that a forgotten one is found again."""
    return _digest(str(url))


def have_same_nodes(key: str, other: str) -> bool:
    """Whether an element's number means the same on the pages of both keys."""
    return key.split("-")[:2] == other.split("-")[:2]


class PageCache:
    """Fetches pages, and keeps the most recently used under keys that can't be guessed."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._pages: dict[str, OpenedPage] = {}
        self._failure: tuple[PageSpec, AddressFailure] | None = None

    def get(self, key: str) -> OpenedPage | None:
        if key in self._pages:
            self._pages[key] = self._pages.pop(key)
        return self._pages.get(key)

    async def open(self, spec: PageSpec, key: str, jar: CookieJar) -> OpenedPage:
        """The page of that key if it is kept and is the one asked for, or else a new one."""
        if (kept := self.get(key)) and kept.spec == spec:
            return kept
        if self._failure and self._failure[0] == spec:  # or each edit would wait for it again
            raise self._failure[1]
        try:
            async with self._online(spec.named) as (fetcher, renderer):
                page = await _fetch(spec, fetcher, renderer, jar)
        except AddressFailure as failure:
            self._failure = spec, failure
            raise
        return await self.keep(spec, page, jar)

    def forget_failures(self) -> None:
        self._failure = None

    async def keep(self, spec: PageSpec, page: Page, jar: CookieJar) -> OpenedPage:
        async with explaining(spec.query.url):
            source = await asyncio.to_thread(page.source)
        async with self.network.fetcher(spec.named.has_server_of) as fetcher:
            styles = await fetch_styles(source, fetcher)
        key = f"{address_mark(spec.query.url)}-{_shape(source)}-{secrets.token_hex(12)}"
        self._pages[key] = opened = OpenedPage(key, spec, page, styles, jar)
        if len(self._pages) > _MOST_PAGES:
            del self._pages[next(iter(self._pages))]
        return opened

    async def details(self, top: OpenedPage, specs: list[PageSpec]) -> list[Page | AddressFailure]:
        """The pages that rows lead to, each fetched once however often the plan changes."""
        known = dict(top.details)
        names = [f"{spec.query.url} {spec.wait_for}" for spec in specs]
        missing = {name: one for name, one in zip(names, specs, strict=True) if name not in known}
        if missing:
            async with self._online(top.spec.named) as (fetcher, renderer):

                async def read(name: str) -> None:
                    try:
                        known[name] = await _fetch(missing[name], fetcher, renderer, top.jar)
                    except AddressFailure as failure:
                        known[name] = failure

                await asyncio.gather(*map(read, missing))
        top.details = dict(list(known.items())[-_MOST_DETAILS:])
        return [known[name] for name in names]

    @asynccontextmanager
    async def _online(self, named: Url) -> AsyncIterator[tuple[Fetcher, Renderer]]:
        renderer = Renderer(self.network, named.has_server_of)
        try:
            async with self.network.fetcher(named.has_server_of) as fetcher:
                yield fetcher, renderer
        finally:
            await renderer.close()


async def _fetch(spec: PageSpec, fetcher: Fetcher, renderer: Renderer, jar: CookieJar) -> Page:
    url = spec.query.url
    headers = dict(spec.headers) if is_as_safe_as(url, spec.named) else {}
    renders = spec.renders or spec.wait_for or spec.is_paged_in_browser
    async with explaining(url):
        page = await fetch_page(
            fetcher, spec.query, headers, renderer if renders else None, spec.wait_for, jar
        )
        require_page(page)
    return page


def _shape(source: Source) -> str:
    if source.is_json:
        return _digest(ascii(json_paths(source.root)))
    return _digest(" ".join(f"{node.tag!s}{len(node)}" for node in numbered(source.root.node)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
