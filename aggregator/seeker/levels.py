"""One input's rows, at every depth: its list, each row's own page, and the lists on those.

A list's position is {"page": its pager's position}. Within a page it also has the `row` that
was reached, a digest of that row's `link`, and the position `within` the row's own list.
"""

import hashlib
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from aggregator.errors import CrawlError, InputError
from aggregator.net.chains import is_transient
from aggregator.net.messages import BadPage, Busy, FetchError, Query, Unavailable
from aggregator.seeker.batches import Batch, Batches, in_order
from aggregator.seeker.browser_paging import BrowserPager
from aggregator.seeker.downloads import Downloads
from aggregator.seeker.explain import explain, selector_warnings
from aggregator.seeker.fields import read_fields
from aggregator.seeker.harvest import Harvest, PageHarvest, harvest_page
from aggregator.seeker.known import Failures, KnownRows
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model import Follow, Header, Plan
from aggregator.seeker.model.plan import columns_below
from aggregator.seeker.model.track import walk
from aggregator.seeker.notes import Notes
from aggregator.seeker.opener import Opener, Turns
from aggregator.seeker.paging import AdaptivePace, Opened, Page, Pager, Position, failure
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.session import Session
from aggregator.seeker.source import Source
from aggregator.seeker.tally import failed_details, filled, gave_values, read_details
from aggregator.seeker.variables import Variables
from aggregator.seeker.walls import wall
from aggregator.urls import Url

_DETAILS_AT_ONCE = 16
_REMEMBERED_DETAILS = 500
_BLOCKING = (200, 401, 403, 407, 412, 418, 429)


class Details(NamedTuple):
    fields: dict[str, Any]
    counts: Counter[str]
    error: str | None = None


class Link(NamedTuple):
    """A row that leads on."""

    row: Harvest
    url: Url
    follow: Follow
    page: Url

    @property
    def digest(self) -> str:
        return hashlib.sha256(str(self.url).encode()).hexdigest()[:8]


@dataclass
class Shared:
    """What all the inputs of a run have in common."""

    plan: Plan
    variables: Variables
    notes: Notes
    is_known: Callable[[Harvest], bool] | None
    failures: Failures
    downloads: Downloads | None = None
    pages: int = 0
    emptiness: str = ""
    """Why the first input that found nothing did."""
    warned: set[str] = field(default_factory=set)
    details: dict[Hashable, Details] = field(default_factory=dict)
    """The latest, for the rows that lead to the same page."""
    reading: Turns = field(default_factory=Turns)

    def __post_init__(self) -> None:
        self.paths = {id(follow): path for path, follow in self.plan.follows()}


class Levels:
    def __init__(
        self, run: Shared, opener: Opener, session: Session, pace: AdaptivePace, input_name: str
    ) -> None:
        self._input_name = input_name
        self._run, self._opener, self._session, self._pace = run, opener, session, pace
        self._header = run.plan.header
        self._last_good: Link | None = None

    async def batches(
        self, requests: PageRequests, columns: dict[str, Any], position: Position | None
    ) -> Batches:
        """Every row starts with `columns`. Raises CrawlError if a page of a list fails."""
        header = self._header
        pager = self._pager(
            header,
            requests,
            partial(self._opener.open, self._session, kind=header.format, wait_for=header.wait_for),
            partial(harvest_page, self._run.plan),
            (position or {}).get("page"),
        )
        async with aclosing(self._list(pager, None, columns, position)) as batches:
            async for batch in batches:
                if self._run.downloads:
                    await self._download(batch, self._run.downloads)
                batch.counts += count_rows(batch.harvests, columns)
                yield batch

    def _pager(
        self,
        paged: Header | Follow,
        requests: PageRequests,
        open_page: Callable[[Query], Awaitable[Opened]],
        harvest: Callable[[Source], PageHarvest],
        position: Position | None,
        referer: Url | None = None,
    ) -> Pager | BrowserPager:
        if paged.next and paged.next.needs_browser:
            browsing = self._opener.browsing(self._session, paged.wait_for)
            first = replace(requests.first(), referer=referer)
            return BrowserPager(paged, first, browsing, harvest, position=position, pace=self._pace)
        return Pager(paged, requests, open_page, harvest, position=position, pace=self._pace)

    async def _download(self, batch: Batch, downloads: Downloads) -> None:
        new = [row for row in batch.harvests if not self._is_known(row)]
        batch.counts["known"] += len(batch.harvests) - len(new)
        for row, address, is_saved in await downloads.fetch_for(new, self._session):
            if is_saved:
                batch.counts["saved files"] += 1
                self._run.failures.mend(address)
            elif not self._run.failures.has_failed(row):
                batch.counts["failed files"] += 1

    async def _list(
        self,
        pager: Pager | BrowserPager,
        follow: Follow | None,
        inherited: dict[str, Any],
        at: Position | None,
    ) -> Batches:
        run, known, ending = self._run, KnownRows(), ""
        start = (at or {}).get("page")
        async with aclosing(pager.pages()) as pages:
            async for page in pages:
                run.pages += 1
                if page.harvest.is_empty and not page.harvest.to_follow:
                    if at is None and start is None:
                        if not follow:
                            yield self._nothing(page)
                        return
                    continue
                self._warn(page, follow)
                identities = _identities(page.harvest) if run.is_known else {}
                inherit(page.harvest, inherited)
                async with aclosing(self._page(page, start, at)) as batches:
                    async for batch in batches:
                        batch.position = batch.position or {"page": pager.position}
                        yield batch
                start, at = pager.position, None
                has_met_known = identities and known.end_at(
                    {key: self._is_known(row) for key, row in identities.items()}
                )
                if has_met_known and not run.failures.seeks_more(self._input_name):
                    paged = follow or self._header
                    ending = "it met known rows" if paged.next or paged.page_param else ""
                    break
        run.notes.add(*pager.notes)
        if ending := ending or pager.ending:
            run.notes.add_ending(pager.count, ending)

    def _nothing(self, page: Page) -> Batch:
        source = page.source
        if reason := wall(source, source.url, self._header.login, found=0, wanted=1):
            raise CrawlError(f"{source.url}: {reason}")
        self._run.emptiness = self._run.emptiness or emptiness(page, source.url)
        return Batch(page.harvest.harvests, counts=Counter(["empty"]))

    def _warn(self, page: Page, follow: Follow | None) -> None:
        if (level := self._run.paths.get(id(follow), "")) not in self._run.warned:
            self._run.warned.add(level)
            self._run.notes.add(*selector_warnings(page.harvest, page.source))

    async def _page(self, page: Page, start: Position | None, at: Position | None) -> Batches:
        """The page's rows from `at` on. The last batch has no position."""
        rows = page.harvest.harvests
        links = _links(page)
        done, within = self._find_place(links, at)
        rest = Batch([])

        def sources() -> Iterator[Batches]:
            """One for each link, which also brings the plain rows before it."""
            nonlocal done, within
            for n, link in links.items():
                if n < done:
                    continue
                if self._is_known_already(link):
                    rest.counts["known"] += 1
                    continue
                place = {"page": start, "row": n, "link": link.digest}
                yield self._row(rows[done:n], link, place, within)
                done, within = n + 1, None

        at_once = min((_at_once(link.follow) for link in links.values()), default=1)
        async with aclosing(in_order(sources(), at_once)) as batches:
            async for batch in batches:
                yield batch
        rest.harvests = rows[done:]
        yield rest

    def _find_place(
        self, links: Mapping[int, Link], at: Position | None
    ) -> tuple[int, Position | None]:
        """How many rows are done, and how far the next is. Rows may have moved since."""
        if not at or "row" not in at:
            return 0, None
        same = [n for n, link in links.items() if link.digest == at["link"]]
        if not same:
            self._run.notes.add("A page had changed since the run stopped, so rows may repeat.")
            return 0, None
        row = min(same, key=lambda n: abs(n - at["row"]))
        return (row, at["within"]) if at["within"] else (row + 1, None)

    async def _row(
        self, before: list[Harvest], link: Link, place: Position, within: Position | None
    ) -> Batches:
        batches = self._children(link, within) if link.follow.tracks else self._detailed(link)
        async with aclosing(batches):
            async for batch in batches:
                batch.harvests, before = before + batch.harvests, []
                batch.position = place | {"within": batch.position}
                yield batch

    async def _detailed(self, link: Link) -> Batches:
        remembered, key = self._run.details, (link.url, id(link.follow))
        async with self._run.reading[key]:
            if (details := remembered.pop(key, None)) is None:
                details, _ = await self._read(link, Query(link.url))
            if not details.counts["blocked"]:
                remembered[key] = details
            if len(remembered) > _REMEMBERED_DETAILS:
                del remembered[next(iter(remembered))]
        yield self._alone(link, details)

    async def _children(self, link: Link, at: Position | None) -> Batches:
        run, follow = self._run, link.follow
        path = run.paths[id(follow)]
        try:
            requests = PageRequests.from_link(
                link.url, follow, run.variables, self._header.encoding
            )
        except InputError as error:
            yield self._alone(link, self._failed(link, FetchError(str(error))))
            return
        first = requests.first()
        details, opened = await self._read(link, first)
        if opened is None:
            if at:
                raise CrawlError(details.error)
            yield self._alone(link, details)
            return
        in_hand = {(first.url, first.body): opened}

        async def open_page(query: Query) -> Opened:
            query = replace(query, referer=query.referer or link.page)
            return in_hand.pop((query.url, query.body), None) or await self._open(query, follow)

        harvest = partial(harvest_page, follow.tracks, at=f"{path}.tracks")
        position = (at or {}).get("page")
        pager = self._pager(follow, requests, open_page, harvest, position, link.page)
        inherited = (link.row.fields or {}) | details.fields
        has_rows = at is not None
        try:
            async with aclosing(self._list(pager, follow, inherited, at)) as batches:
                async for batch in batches:
                    if not has_rows:
                        batch.counts += details.counts
                    has_rows = True
                    if _has_own_values(batch.harvests, inherited):
                        batch.counts += gave_values(path)
                    for row in batch.harvests:
                        row.record = row.record or link.row.record
                    yield batch
        except CrawlError as error:
            if at or pager.count:
                raise
            details = Details({}, failed_details(path, may_pass=True), str(error))
        yield Batch([]) if has_rows else self._alone(link, details)

    async def is_blocked(self) -> bool:
        """Whether a detail page that was good fails too. If not, the others are just private."""
        if self._last_good is None:
            return True
        details, _ = await self._read(self._last_good, Query(self._last_good.url))
        return details.error is not None

    async def _read(self, link: Link, query: Query) -> tuple[Details, Opened | None]:
        follow = link.follow
        await self._pace.turn(query.url)
        try:
            opened = await self._open(replace(query, referer=link.page), follow)
            fields = read_fields(follow.fields, opened.source.root, opened.source)
            self._check(link, opened.source, fields)
        except FetchError as error:
            return self._failed(link, error), None
        self._last_good = link
        self._run.failures.mend(str(link.url))
        return Details(fields, read_details(self._run.paths[id(follow)], filled(fields))), opened

    def _check(self, link: Link, source: Source, fields: dict[str, Any]) -> None:
        follow, found, wanted = link.follow, len(list(filled(fields))), len(fields)
        if follow.expect:
            if ListPage(source, PageHarvest()).matches(follow.expect):
                return
            found, wanted = 0, 1
        elif follow.tracks:
            has_rows = bool(harvest_page(follow.tracks, source).harvests)
            source.searcher.reset()
            found, wanted = found + 1 if has_rows else found, wanted + 1
        reason = wall(source, link.url, self._header.login, found=found, wanted=wanted)
        if reason or follow.expect:
            raise BadPage(reason or "the page does not show follow.expect")

    async def _open(self, query: Query, follow: Follow) -> Opened:
        render = bool(follow.next and follow.next.needs_browser)
        return await self._opener.open(
            self._session, query, kind=None, wait_for=follow.wait_for, render=render
        )

    def _failed(self, link: Link, error: FetchError) -> Details:
        counts = failed_details(self._run.paths[id(link.follow)], may_pass=_may_pass(error))
        return Details({}, counts, str(failure(link.url, error)))

    def _alone(self, link: Link, details: Details) -> Batch:
        row = link.row
        row.fields, row.error = (row.fields or {}) | details.fields, details.error
        _leave_blank(row, link.follow)
        if row.error and self._run.failures.has_failed(row):
            return Batch([row], counts=Counter(["known"]))
        return Batch([row], counts=details.counts.copy())

    def _is_known(self, row: Harvest) -> bool:
        return bool(self._run.is_known and self._run.is_known(row))

    def _is_known_already(self, link: Link) -> bool:
        """Whether the row is known by its own fields, so that its page is not needed."""
        key = self._run.plan.key
        if not (key and self._run.is_known) or link.follow.tracks:
            return False
        return link.follow.fields.keys().isdisjoint(key) and self._is_known(link.row)


def emptiness(page: Page, where: object) -> str:
    return "\n".join([f"nothing harvested from {where}", *explain(page.harvest, page.source)])


def count_rows(harvests: list[Harvest], columns: Mapping[str, Any]) -> Counter[str]:
    """The inputs' `columns` are no sign that anything was found."""
    rows = [harvest.fields for harvest in harvests if harvest.fields is not None]
    has_values = any(name not in columns for row in rows for name in filled(row))
    has_nodes = any(harvest.nodes for harvest in harvests)
    return Counter(rows=len(rows), values=int(has_values), nodes=int(has_nodes))


def _has_own_values(rows: list[Harvest], inherited: Mapping[str, Any]) -> bool:
    """A row whose own page failed is counted against that page, and not against its list."""
    return any(row.error for row in rows) or bool(count_rows(rows, inherited)["values"])


def inherit(page: PageHarvest, inherited: dict[str, Any]) -> None:
    linked = {id(row) for row, _, _ in page.to_follow}
    for step in page.steps:
        for row in step.rows if inherited else ():
            own = row.fields or {}
            # Only a table's own headings can clash: a plan's names were checked.
            row.fields = inherited | {f"{k} 2" if k in inherited else k: own[k] for k in own}
        if (follow := step.track.follow) and follow.tracks:
            for row in step.rows:
                if id(row) not in linked:
                    _leave_blank(row, follow)


def _leave_blank(row: Harvest, follow: Follow) -> None:
    """Give a row that has no children their columns."""
    own = row.fields or {}
    row.fields = own | {name: None for name in columns_below(follow) if name not in own}


def _links(page: Page) -> dict[int, Link]:
    """By the row's place on the page."""
    followed = page.harvest.to_follow
    places = {id(row): n for n, row in enumerate(page.harvest.harvests)} if followed else {}
    return {places[id(row)]: Link(row, url, how, page.source.url) for row, url, how in followed}


def _identities(page: PageHarvest) -> dict[Hashable, Harvest]:
    """The rows by what the list shows of them. Empty if new rows may hide below known ones."""
    if any(follow.tracks for _, _, follow in page.to_follow):
        return {}
    links = {id(row): url for row, url, _ in page.to_follow}
    return {(repr(r.fields), links.get(id(r))): r for r in page.harvests if r.fields is not None}


def _at_once(follow: Follow) -> int:
    """A site may keep the list that we page through in our session. Depth multiplies."""
    if follow.next or follow.page_param or any(track.follow for _, track in walk(follow.tracks)):
        return 1
    return _DETAILS_AT_ONCE


def _may_pass(error: FetchError) -> bool:
    is_wall = isinstance(error, BadPage) and error.status in _BLOCKING
    return is_wall or is_transient(error) or isinstance(error, Unavailable | Busy)
