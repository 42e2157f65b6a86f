"""Running a plan: the login, then each of its inputs."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, nullcontext, suppress
from dataclasses import replace
from http.cookiejar import CookieJar

from aggregator import limits
from aggregator.browser.renderer import Renderer
from aggregator.errors import CrawlError, InputError
from aggregator.lists import is_file, read_file
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import FetchError
from aggregator.net.network import Network
from aggregator.seeker.batches import Batch, Batches, in_order
from aggregator.seeker.checkpoint import Checkpoint, Progress
from aggregator.seeker.downloads import Downloads, swap_links
from aggregator.seeker.explain import selector_warnings
from aggregator.seeker.file_store import FileStore
from aggregator.seeker.harvest import Harvest, harvest_page
from aggregator.seeker.inputs import FailedInput, Given, Input, Inputs, read_address, read_urls
from aggregator.seeker.known import Failures
from aggregator.seeker.levels import Levels, Shared, count_rows, emptiness, inherit
from aggregator.seeker.login import log_in
from aggregator.seeker.model import Plan
from aggregator.seeker.model.each import listed
from aggregator.seeker.notes import Notes
from aggregator.seeker.opener import Opener, Turns
from aggregator.seeker.paging import AdaptivePace, Page, Position, failure
from aggregator.seeker.requests import PageRequests, Pairs, plan_address
from aggregator.seeker.searcher import Searcher
from aggregator.seeker.session import Session, is_as_safe_as, plan_headers
from aggregator.seeker.source import SearcherClass, Source, choose_searcher, decode_page
from aggregator.seeker.tally import NothingHarvested, Tally, filled, until_blocked
from aggregator.seeker.variables import Variables
from aggregator.strings import plural
from aggregator.urls import Url, without_www

logger = logging.getLogger(__name__)

_INPUTS_AT_ONCE = 16
_NAMED_FAILURES = 10
_MASKED = "Some values held a variable, which is a secret and was written as ***."


class InputsFailed(CrawlError):
    """Raised after the rows of all the other inputs, and a checkpoint, have been given."""

    harvests: Sequence[Harvest] = ()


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
        urls: Given | None = None,
        each: Mapping[str, Given] | None = None,
        resume: Checkpoint | None = None,
        is_known: Callable[[Harvest], bool] | None = None,
        failures: Failures | None = None,
        pace: AdaptivePace | None = None,
        file_store: FileStore | None = None,
    ) -> None:
        """`url` is another address or a saved page, and `markup` is a page already in hand.

        `urls` and the values of `each` are lists, or the names of files that hold them.
        `is_known` says whether an earlier run stored a row, and `failures` what those missed.
        Without a `file_store`, a `file` field gives its address.
        """
        header = plan.header
        self._plan, self._searcher, self._params = plan, searcher, params
        self._pace = pace or AdaptivePace()
        if urls is not None and (url or markup is not None):
            raise InputError("give url or urls, not both")
        self._saved_as = url if url and markup is None and is_file(url) else None
        self._saved_in: str | None = None
        if self._saved_as:
            saved = read_file(self._saved_as, "url", limits.PLAN_PAGE_BYTES)
            markup, self._saved_in = decode_page(saved)
        self._markup = markup
        # A saved page needs no secrets, but may well show them.
        blank = dict.fromkeys(plan.variables, "") if markup is not None else {}
        given = blank | dict(variables or {})
        self.variables = Variables(plan.variables, given, header.encoding, plan.plain_variables)
        self._headers = plan_headers(header, self.variables)
        self._other = self._other_address(url) if url and not self._saved_as else None
        addresses = [self._other] if self._other else []
        if urls is not None:
            addresses = read_urls(urls, header.encoding)
        if markup is not None:  # nor does it need values
            each = {name: [""] for name, own in header.each.items() if not own} | dict(each or {})
        self._inputs = Inputs(header, addresses, each or {})
        self._login = []
        if header.login:
            self._login = [plan_address(header.login.uri, self.variables, header.encoding)]
        self._first_url = self._requests(self._inputs[0]).first().url
        self._servers = set(map(_server, [self._first_url, *self._login, *addresses]))
        self._notes = Notes()
        self._has_files = plan.has_files
        self._downloads = None
        if file_store and self._has_files and markup is None:
            self._downloads = Downloads(file_store, self.variables)
        earlier = failures or Failures()
        self._shared = Shared(
            plan,
            self.variables,
            self._notes,
            is_known and (lambda row: is_known(self._masked(row))),
            earlier._replace(
                has_failed=lambda row: earlier.has_failed(self._masked(row)),
                mend=lambda address: earlier.mend(self.variables.mask(address)),
            ),
            self._downloads,
        )
        self.resume = resume
        self.input_name = ""
        """Of the input that the latest harvest came from. Empty without `urls` or `each`."""
        self.failed_inputs: list[FailedInput] = []
        self._jar = CookieJar()
        self._paging = Turns()
        lists = [header, *(follow for _, follow in plan.follows())]
        self._is_paged = any(one.next or one.page_param for one in lists)

    @property
    def pages(self) -> int:
        return self._shared.pages

    @property
    def notes(self) -> list[str]:
        return self.variables.mask(self._notes.lines())

    @property
    def is_cut_short(self) -> bool:
        return self._notes.is_cut_short

    @property
    def inputs_digest(self) -> str:
        return self._inputs.digest

    @property
    def input_names(self) -> list[str]:
        return [self._name(self._inputs[number]) for number in range(self._inputs.count)]

    @property
    def have_most_inputs_failed(self) -> bool:
        return 2 * len(self.failed_inputs) > self._inputs.count

    def names_server(self, url: Url) -> bool:
        return _server(url) in self._servers

    async def harvests(
        self, fetcher: Fetcher, network: Network | None = None
    ) -> AsyncGenerator[Harvest | Checkpoint]:
        """In the site's order. Raises CrawlError if an input fails, or the rows are no good."""
        renderer = Renderer(network or Network(), self.names_server)
        try:
            if self._markup is not None:
                for harvest in self._saved_page(self._markup):
                    yield self._masked(harvest)
                return
            await self._log_in(fetcher)
            opener = Opener(self._plan.header, renderer, self._searcher)
            async with aclosing(self._all_inputs(fetcher, opener)) as results:
                async for result in results:
                    yield result
        except CrawlError as error:
            raise type(error)(self.variables.mask(str(error))) from None
        finally:
            await renderer.close()

    async def _all_inputs(
        self, fetcher: Fetcher, opener: Opener
    ) -> AsyncGenerator[Harvest | Checkpoint]:
        progress = Progress(self.resume)
        tally = Tally(self._plan, progress.counts)
        failures = self.failed_inputs = []
        sources = (
            self._input(fetcher, opener, self._inputs[number], position)
            for number, position in progress.remaining(self._inputs.count)
        )
        async with aclosing(in_order(sources, _INPUTS_AT_ONCE)) as batches:
            async for batch in batches:
                one = self._inputs[batch.input]
                self.input_name = self._name(one)
                if self._inputs.count == 1 or not batch.counts["empty"]:
                    for harvest in batch.harvests:
                        yield self._masked(harvest)
                if batch.failure:
                    failed = self._failed(one, batch.failure, progress.is_partway(one.number))
                    failures.append(failed)
                    logger.warning("An input failed: %s", failed.reason)
                progress.add(batch)
                tally.add(batch)
                if progress.is_due and tally.settle():
                    yield progress.checkpoint(tally.counts)
        self._notes.add(*tally.notes())
        tally.finish()
        if (empty := tally.counts["empty"]) and tally.has_found_any:
            self._notes.add(f"{empty} of {plural(self._inputs.count, 'input')} had no results.")
        if failures and tally.has_found_any:
            yield progress.checkpoint(tally.counts)
            raise InputsFailed(_describe(failures, self._inputs.count))
        if failures:
            raise CrawlError(_describe(failures, self._inputs.count))
        if not tally.has_found_any:
            raise NothingHarvested(self._shared.emptiness or "nothing harvested")

    async def _input(
        self, fetcher: Fetcher, opener: Opener, one: Input, position: Position | None
    ) -> Batches:
        header = self._plan.header
        try:
            requests = self._requests(one)
            url = requests.first().url
            self._servers.add(server := _server(url))
            # A site may keep the search that we page through in our session.
            async with self._paging[server] if self._is_paged else nullcontext():
                session = self._session(fetcher, one, url)
                levels = Levels(self._shared, opener, session, self._pace, self._name(one))
                columns = dict.fromkeys(header.each) | one.values
                async with aclosing(
                    until_blocked(levels.batches(requests, columns, position), levels.is_blocked)
                ) as batches:
                    async for batch in batches:
                        batch.input = one.number
                        yield batch
        except (CrawlError, InputError) as error:
            if self._inputs.count == 1:
                raise
            yield Batch([], input=one.number, failure=one.blame(str(error)))
        else:
            yield Batch([], input=one.number)

    def _name(self, one: Input) -> str:
        return self.variables.mask((one._replace(url=None) if self._other else one).name)

    def _failed(self, one: Input, reason: str, is_partway: bool) -> FailedInput:
        url, mask = one.url, self.variables.mask
        with suppress(InputError):  # which may be why it failed
            url = self._requests(one).first().url
        address = mask(str(url or ""))
        return FailedInput(self._name(one), address, mask(one.values), mask(reason), is_partway)

    def _requests(self, one: Input) -> PageRequests:
        return PageRequests(self._plan.header, self.variables, one.url, self._params, one.values)

    def _session(self, fetcher: Fetcher, one: Input, url: Url) -> Session:
        """An address from a file gets no headers or secrets unless it is on the plan's server."""
        home = self._own_address(one.values) if one.url and not self._other else url
        return Session(fetcher, self._headers, self.variables, [home, *self._login], self._jar)

    def _own_address(self, values: Mapping[str, object]) -> Url:
        header = self._plan.header
        firsts = {name: next(iter(listed(own)), 1) for name, own in header.each.items()}
        inputs = {header.page_param or "": 1, **firsts, **values}
        return plan_address(header.uri, self.variables, header.encoding, inputs)

    def _other_address(self, address: str) -> Url:
        header = self._plan.header
        if (url := read_address(address, header.encoding)) is None:
            raise InputError(f"url: {address!r} is not a web address, nor a file that exists")
        if (
            self.variables
            and self._markup is None
            and not is_as_safe_as(url, self._own_address({}))
        ):
            raise InputError(f"url: the plan's secrets are for {header.uri}, not {url.origin}")
        return url

    async def _log_in(self, fetcher: Fetcher) -> None:
        if login := self._plan.header.login:
            session, (url,) = self._session(fetcher, self._inputs[0], self._first_url), self._login
            values = [(param.key, self.variables.fill(param.value)) for param in login.params]
            try:
                await log_in(session, login, url, values, self._plan.header.encoding)
            except FetchError as error:
                raise failure(f"the login at {url} failed", error) from None

    def _saved_page(self, markup: str) -> Iterator[Harvest]:
        header, name = self._plan.header, self._saved_as or ""
        kind = header.format or ("xml" if name.lower().endswith(".xml") else None)
        try:
            source = Source(
                markup,
                self._first_url,
                kind=kind,
                encoding=self._saved_in or header.encoding,
                searcher=self._searcher,
            )
        except FetchError as error:
            raise failure(name or "the page", error) from None
        page = harvest_page(self._plan, source)
        self._shared.pages = 1
        if page.to_follow or header.next or header.page_param:
            self._notes.add("A saved page is read alone: no link was followed.")
        if page.is_empty and not page.to_follow:
            yield from page.harvests
            raise NothingHarvested(emptiness(Page(source, page), name or source.url))
        self._notes.add(*selector_warnings(page, source))
        tally = Tally(self._plan, {} if page.to_follow else count_rows(page.harvests, {}))
        inherit(page, dict.fromkeys(header.each))
        yield from page.harvests
        tally.finish()

    def _masked(self, harvest: Harvest) -> Harvest:
        """As it is given out: with no secret, and no FileLink."""
        if self._downloads:  # the files of a known row are not asked for
            harvest = self._downloads.as_stored(harvest)
        elif self._has_files:
            harvest = replace(harvest, fields=swap_links(harvest, str))
        if not (self.variables or self._saved_as):
            return harvest
        mask = self.variables.mask
        nodes, fields = mask(harvest.nodes), mask(harvest.fields)
        if (nodes, fields) != (harvest.nodes, harvest.fields):
            self._notes.add(_MASKED)
        url = self._saved_as or mask(harvest.url)
        return replace(harvest, url=url, nodes=nodes, fields=fields, error=mask(harvest.error))


def _server(url: Url) -> tuple[str, object]:
    return without_www(url.host), url.port


def _describe(failures: list[FailedInput], total: int) -> str:
    lines = [f"{len(failures)} of {plural(total, 'input')} failed:"]
    lines += [failed.reason for failed in failures[:_NAMED_FAILURES]]
    if more := len(failures[_NAMED_FAILURES:]):
        lines.append(f"and {more} more")
    return "\n  ".join(lines)


def run_plan(
    plan: Plan,
    *,
    url: str | None = None,
    markup: str | None = None,
    urls: Given | None = None,
    each: Mapping[str, Given] | None = None,
    params: Mapping[str, str] | None = None,
    variables: Mapping[str, str] | None = None,
    searchers: Mapping[str, SearcherClass] | None = None,
    allow_networks: Iterable[str] = (),
    allow_empty: bool = False,
) -> list[Harvest]:
    """The plan's harvests from its own address, from `url` (an address or a file), or `markup`.

    If some of many inputs fail, the error has the `harvests` of the others.
    """
    run = PlanRun(
        plan,
        url=url,
        markup=markup,
        urls=urls,
        each=each,
        params=list((params or {}).items()),
        variables=variables,
        searcher=choose_searcher(plan.header, searchers or {}),
    )

    harvests: list[Harvest] = []

    async def collect() -> None:
        network = Network(list(allow_networks))
        async with network.fetcher(run.names_server) as fetcher:
            async for harvest in run.harvests(fetcher, network):
                if isinstance(harvest, Harvest):
                    harvests.append(harvest)

    try:
        asyncio.run(collect())
    except NothingHarvested:
        if not allow_empty:
            raise
    except InputsFailed as error:
        error.harvests = list(_distinct(harvests, plan.key))
        raise
    return list(_distinct(harvests, plan.key))


def _distinct(harvests: list[Harvest], key: list[str]) -> Iterator[Harvest]:
    """The first row with each key. One with a blank in its key is told by all its values."""
    seen: set[str] = set()
    for harvest in harvests:
        if key and (fields := harvest.fields) is not None:
            has_key = set(key) <= set(filled(fields))
            identity = repr([fields[name] for name in key] if has_key else (fields, harvest.error))
            if identity in seen:
                continue
            seen.add(identity)
        yield harvest
