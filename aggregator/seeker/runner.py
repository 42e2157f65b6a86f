"""Running a plan: the login, every page of a list, and each row's own page."""

import asyncio
import hashlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import Any

from aggregator import limits
from aggregator.browser.renderer import Renderer
from aggregator.encoding import decode
from aggregator.errors import CrawlError, InputError
from aggregator.lists import is_file, read_file
from aggregator.net.addresses import FAKE_DNS_ADVICE
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import BadPage, FakeAddress, FetchError, Query
from aggregator.net.network import Network
from aggregator.seeker.checkpoint import Checkpoint
from aggregator.seeker.explain import empty_details, explain, selector_warnings
from aggregator.seeker.fields import read_fields, read_link
from aggregator.seeker.harvest import Harvest, PageHarvest, harvest_page
from aggregator.seeker.login import log_in, login_form
from aggregator.seeker.model import Follow, Plan
from aggregator.seeker.requests import PageRequests, Pairs, plan_address
from aggregator.seeker.searcher import Searcher
from aggregator.seeker.session import Session, is_as_safe_as, plan_headers
from aggregator.seeker.source import SearcherClass, Source, choose_searcher, with_encoded_query
from aggregator.seeker.variables import Variables
from aggregator.text.markup import parse_html
from aggregator.text.notices import CHALLENGE, is_notice
from aggregator.urls import Url, parse_typed_url

_DETAILS_AT_ONCE = 8
_MASKED = "Some values held a variable, which is a secret and was written as ***."
_PAST_THE_END = (404, 410)

Details = tuple[dict[str, Any], str | None]


class NothingHarvested(CrawlError):
    """Raised after the first page's empty harvests have been given."""


class PlanRun:
    """Building one checks all that can be checked without a request."""

    def __init__(
        self,
        plan: Plan,
        *,
        url: str | None = None,
        markup: str | None = None,
        params: Pairs = (),
        variables: Mapping[str, str] | None = None,
        searcher: SearcherClass = Searcher,
        urls: str | Sequence[str] | None = None,
        each: Mapping[str, str | Sequence[str]] | None = None,
        resume: Checkpoint | None = None,
        is_known: Callable[[Harvest], bool] | None = None,
    ) -> None:
        """`url` is another address or a saved page, and `markup` is a page already in hand.

        `urls` and the values of `each` are lists, or the names of files that hold them.
        `is_known` says whether an earlier run stored a row.
        """
        header = plan.header
        self._plan, self._searcher = plan, searcher
        self._saved_as = url if url and markup is None and is_file(url) else None
        if self._saved_as:
            markup = decode(read_file(self._saved_as, "url", limits.PLAN_PAGE_BYTES))
        self._markup = markup
        # A saved page needs no secrets, but may well show them.
        blank = dict.fromkeys(plan.variables, "") if markup is not None else {}
        self.variables = Variables(plan.variables, blank | dict(variables or {}), header.encoding)
        other = self._other_address(url) if url and not self._saved_as else None
        self._requests = PageRequests(header, self.variables, other, params)
        self._headers = plan_headers(header, self.variables)
        self._named = [self._requests.page(0).url]
        if header.login:
            self._named.append(plan_address(header.login.uri, self.variables, header.encoding))
        self._details: dict[tuple[Url, int], Details] = {}
        self._emptiness = ""
        self.pages = 0
        self.notes: list[str] = []

    def names_server(self, url: Url) -> bool:
        return any(map(url.has_server_of, self._named))

    async def harvests(
        self, fetcher: Fetcher, network: Network | None = None
    ) -> AsyncGenerator[Harvest | Checkpoint]:
        """In the site's order. Raises CrawlError if a page fails, or the first gives nothing."""
        session = Session(fetcher, self._headers, self.variables, self._named)
        self._renderer = Renderer(network or Network(), self.names_server)
        try:
            async for page in self._pages(session):
                if self._markup is None:
                    await self._follow(page, session)
                for harvest in page.harvests:
                    yield self._masked(harvest)
                if self._emptiness:
                    raise NothingHarvested(self._emptiness)
        except CrawlError as error:
            raise type(error)(self.variables.mask(str(error))) from None
        finally:
            await self._renderer.close()

    def _other_address(self, address: str) -> Url:
        header = self._plan.header
        url = parse_typed_url(with_encoded_query(address.strip(), header.encoding))
        if url is None:
            raise InputError(f"url: {address!r} is not a web address, nor a file that exists")
        own = plan_address(header.uri, self.variables, header.encoding)
        if self.variables and self._markup is None and not is_as_safe_as(url, own):
            raise InputError(f"url: the plan's secrets are for {header.uri}, not {url.origin}")
        return url

    async def _pages(self, session: Session) -> AsyncIterator[PageHarvest]:
        if self._markup is not None:
            yield self._saved_page(self._markup)
            return
        await self._log_in(session)
        query: Query | None = self._requests.page(0)
        header = self._plan.header
        seen: set[object] = set()
        while query and (query.url, query.body) not in seen:
            if self.pages >= self._plan.header.max_pages:
                self.notes.append(f"Stopped at maxPages ({self.pages}). There may be more.")
                return
            seen.add((query.url, query.body))
            try:
                source = await self._open(session, query, header.format, header.wait_for)
            except FetchError as error:
                if self.pages and isinstance(error, BadPage) and error.status in _PAST_THE_END:
                    return
                raise _failure(query.url, error) from None
            page = self._harvest(source)
            content = hashlib.sha256(repr(page.substance).encode(errors="replace")).digest()
            if self.pages and not page.substance:
                self._check_the_end(source)
                return
            if self.pages and content in seen:
                return
            seen.add(content)
            self.pages += 1
            yield page
            query = self._next(source)

    def _check_the_end(self, source: Source) -> None:
        """An empty page ends the list, unless it is there to keep us from the rest."""
        header = self._plan.header
        if is_notice(parse_html(source.text, with_entries=False), CHALLENGE):
            raise CrawlError(f"{source.url}: {CHALLENGE.reason}")
        if header.login and login_form(header.login, source):
            raise CrawlError(f"{source.url}: the site asks us to log in again")
        if header.next:
            self.notes.append(
                self.variables.mask(f"The next link led to an empty page: {source.url}")
            )

    def _saved_page(self, markup: str) -> PageHarvest:
        header, name = self._plan.header, self._saved_as or ""
        kind = header.format or ("xml" if name.lower().endswith(".xml") else None)
        try:
            page = self._harvest(self._source(markup, self._named[0], "", kind))
        except FetchError as error:
            raise _failure(name or "the page", error) from None
        self.pages = 1
        if page.to_follow or header.next or header.page_param:
            self.notes.append("A saved page is read alone: no link was followed.")
        return page

    def _harvest(self, source: Source) -> PageHarvest:
        page = harvest_page(self._plan, source)
        if not self.pages:
            if page.is_empty:
                where = f"nothing harvested from {self._saved_as or source.url}"
                self._emptiness = "\n".join([where, *explain(page, source)])
                return page
            self.notes += self.variables.mask(list(selector_warnings(page, source)))
        return page

    def _next(self, source: Source) -> Query | None:
        header = self._plan.header
        if header.page_param:
            return self._requests.page(self.pages)
        link = read_link(header.next, source.root, source) if header.next else None
        if header.next and not link and self.pages == 1:
            self.notes.append("`next` found no link to follow on the first page.")
        return Query(link) if link else None

    async def _log_in(self, session: Session) -> None:
        if login := self._plan.header.login:
            url = self._named[1]
            values = [(param.key, self.variables.fill(param.value)) for param in login.params]
            try:
                await log_in(session, login, url, values, self._plan.header.encoding)
            except FetchError as error:
                raise _failure(f"the login at {url} failed", error) from None

    async def _follow(self, page: PageHarvest, session: Session) -> None:
        wanted = {(url, id(follow)): follow for _, url, follow in page.to_follow}
        waiting = (item for item in wanted.items() if item[0] not in self._details)

        async def work() -> None:
            for key, follow in waiting:
                self._details[key] = await self._read_details(session, key[0], follow)

        await asyncio.gather(*(work() for _ in range(_DETAILS_AT_ONCE)))
        for row, url, follow in page.to_follow:
            fields, row.error = self._details[url, id(follow)]
            row.fields = (row.fields or {}) | fields
        if self.pages == 1:
            self.notes += empty_details(page)

    async def _read_details(self, session: Session, url: Url, follow: Follow) -> Details:
        try:
            source = await self._open(session, Query(url), None, follow.wait_for)
        except FetchError as error:
            return {}, str(_failure(url, error))
        return read_fields(follow.fields, source.root, source), None

    async def _open(
        self, session: Session, query: Query, kind: str | None, wait_for: str | None
    ) -> Source:
        reply = await session.open(query)
        text = reply.text()
        if wait_for or self._plan.header.render:
            text = await self._renderer.render(reply.url, text, session.send, wait_for)
        return self._source(text, reply.url, reply.content_type, kind)

    def _source(self, text: str, url: Url, content_type: str, kind: str | None) -> Source:
        return Source(
            text,
            url,
            content_type=content_type,
            kind=kind,
            encoding=self._plan.header.encoding,
            searcher=self._searcher,
        )

    def _masked(self, harvest: Harvest) -> Harvest:
        mask = self.variables.mask
        nodes, fields = mask(harvest.nodes), mask(harvest.fields)
        if (nodes, fields) != (harvest.nodes, harvest.fields) and _MASKED not in self.notes:
            self.notes.append(_MASKED)
        return Harvest(
            url=self._saved_as or mask(harvest.url),
            record=harvest.record,
            nodes=nodes,
            fields=fields,
            error=mask(harvest.error),
            time=harvest.time,
        )


def _failure(where: object, error: FetchError) -> CrawlError:
    hint = f". {FAKE_DNS_ADVICE}" if isinstance(error, FakeAddress) else ""
    return CrawlError(f"{where}: {error}{hint}")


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
                    if isinstance(harvest, Harvest):
                        harvests.append(harvest)
            return harvests

    return asyncio.run(collect())
