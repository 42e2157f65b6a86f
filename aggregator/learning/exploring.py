"""From an address to plans for its lists: in its markup, its JSON or its rendered page."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from http.cookiejar import CookieJar
from typing import Any, NamedTuple

from aggregator.browser.renderer import Renderer
from aggregator.errors import CrawlError, InputError, Message
from aggregator.learning.drafts import Draft, plan_uri
from aggregator.learning.examples import learn
from aggregator.learning.json_data.examples import learn_json
from aggregator.learning.json_data.lists import JsonList, are_same_rows, json_lists
from aggregator.learning.pagers.in_html import learn_pager, with_pager
from aggregator.learning.pagers.in_json import find_pager, says_all, says_more, stated_pager
from aggregator.learning.pages import Page, fetch_page, html_root, page_requests, rows_on
from aggregator.learning.proposing.proposals import Proposal, propose
from aggregator.learning.scripted.recording import Exchange, Recording, record
from aggregator.learning.scripted.rendered_rows import RenderedRows
from aggregator.learning.scripted.replaying import plan_headers_for
from aggregator.learning.scripted.sent_values import Trial, vet
from aggregator.learning.scripted.shells import has_scripts, is_good_list
from aggregator.learning.scripted.state import states_in
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import FetchError, Query
from aggregator.net.network import Network
from aggregator.seeker.endings import status_of
from aggregator.seeker.model import Header, Plan
from aggregator.seeker.selectors import Selection
from aggregator.seeker.session import plan_headers
from aggregator.seeker.variables import Variables
from aggregator.urls import Url

Examples = Mapping[str, str] | None

_MOST_PROPOSALS = 5
_MOST_REPLAYS = 3
_ENOUGH_SHOWN = 0.8

_FROM_JSON = Message("The page loads its rows as JSON, so the plan reads that, with no browser.")
_FROM_STATE = Message(
    "The page keeps its rows in a script, so the plan reads that, with no browser."
)
_RENDERED = Message("A script builds this page, so the plan renders it in a browser.")
_NO_PAGER = Message("The answer tells of more rows, but no way to the next page was found.")
_MAY_GO_ON = Message(
    "The answer does not say whether these are all the rows. If there are more, set pageParam."
)


@dataclass(frozen=True, slots=True)
class Exploration:
    page: Page
    """What the plans read: the page as it was sent, the JSON that it loads, or it rendered."""
    proposals: list[Proposal]
    """The best first. With example values there is one."""
    note: str = ""


class _JsonCandidate(NamedTuple):
    """A list in JSON, with the tracks that read it."""

    rows: JsonList
    tracks: list[Draft]

    def proposal(self, header: Draft) -> Proposal:
        draft = {"header": header, "tracks": self.tracks}
        names = ", ".join(list(self.tracks[-1]["fields"])[:3])
        label = f"{self.rows.jmespath}: {names}".removeprefix("@: ")
        return Proposal(draft, label, len(self.rows.rows), self.rows.score)


class _Loaded(NamedTuple):
    exchange: Exchange
    candidate: _JsonCandidate
    is_whole: bool
    """Whether this one answer has the rows that the page shows."""


async def explore(
    url: Url, network: Network, values: Examples = None, jar: CookieJar | None = None
) -> Exploration:
    """`values` are those of one row. `jar` gets the cookies of the visit."""
    jar = CookieJar() if jar is None else jar
    async with network.fetcher(url.has_server_of) as fetcher:
        page = await fetch_page(fetcher, Query(url), jar=jar)
        try:
            source = await asyncio.to_thread(page.source)
        except FetchError as error:
            raise CrawlError(f"{url}: {error}") from None
        if source.is_json:
            candidates = await asyncio.to_thread(_json_candidates, source.root, values)
            return await _paged(fetcher, {"uri": plan_uri(url)}, page, candidates)
        renderer = Renderer(network, url.has_server_of)
        try:
            return await _explore_html(page, values, fetcher, renderer, jar)
        finally:
            await renderer.close()


def explore_page(page: Page, values: Examples = None) -> Exploration:
    """With no request and no browser, as for a saved page."""
    try:
        source = page.source()
    except FetchError as error:
        raise InputError(f"this page can't be read: {error}") from None
    if source.is_json:
        header = {"uri": plan_uri(page.url), **stated_pager(page)}
        return Exploration(
            page, [one.proposal(header) for one in _json_candidates(source.root, values)]
        )
    try:
        found = _in_markup(page, values)
    except InputError:
        if values and (state := _in_state(page, values)):
            return state
        raise
    return found if values or _is_good(found) else _in_state(page, None) or found


async def _explore_html(
    page: Page, values: Examples, fetcher: Fetcher, renderer: Renderer, jar: CookieJar
) -> Exploration:
    plain, failure = Exploration(page, []), None
    try:
        plain = await asyncio.to_thread(explore_page, page, values)
    except InputError as error:
        if not has_scripts(page):
            raise
        failure = error
    is_in_markup = bool(plain.proposals) and not plain.note
    if not has_scripts(page) or (is_in_markup and (values or _is_good(plain))):
        return plain
    try:
        recording = await record(page, renderer, fetcher, jar)
    except (CrawlError, FetchError) as error:
        reason = renderer.advice or str(error)
        note = Message(
            "A script may build this page, and to see that takes a working browser: {reason}",
            reason=reason,
        )
        if failure:
            raise InputError(f"{failure}. {note}") from None
        return plain if values else replace(plain, note=note)
    try:
        return await _explore_recording(page, recording, values, fetcher) or plain
    except InputError:
        if failure:
            raise
        return plain


async def _explore_recording(
    page: Page, recording: Recording, values: Examples, fetcher: Fetcher
) -> Exploration | None:
    """None if the page shows no list."""
    try:
        rendered = await asyncio.to_thread(_in_markup, recording.rendered, values)
    except InputError:
        loaded = await asyncio.to_thread(_loaded_lists, recording, values, None)
        if found := await _in_loaded(recording, loaded, fetcher):
            return found
        raise
    if not rendered.proposals:
        return None
    best = rendered.proposals[0]
    plan = Plan.model_validate(best.draft)
    rows = rows_on(recording.rendered, plan)

    def loses_nothing(found: Exploration) -> bool:
        """A list that goes on needs a pager, unless it came whole and is shown bit by bit."""
        other = found.proposals[0]
        return not _is_paged(best) or _is_paged(other) or other.rows > len(rows)

    if rows == rows_on(page, plan):
        unchanged = _in_markup(page, values)
        if unchanged.proposals and loses_nothing(unchanged):
            return unchanged
    shown = RenderedRows(rows)
    loaded = await asyncio.to_thread(_loaded_lists, recording, values, shown)
    found = await _in_loaded(recording, loaded, fetcher) or _in_state(page, values, shown)
    if found and loses_nothing(found):
        return found
    proposals = [_with_header(one, {"render": True}) for one in rendered.proposals]
    if not _is_paged(best) and any(says_more(one.exchange.answer, len(rows)) for one in loaded[:1]):
        proposals[0] = _with_header(proposals[0], {"next": {"scroll": True}})
    return Exploration(recording.rendered, proposals, _RENDERED)


def _in_markup(page: Page, values: Examples) -> Exploration:
    if values:
        draft = learn(page, values)
        count = len(rows_on(page, Plan.model_validate(draft)))
        proposals = [Proposal(draft, ", ".join(values), count, 1)]
    else:
        proposals = propose(page)
    return Exploration(page, [replace(one, draft=with_pager(one.draft, page)) for one in proposals])


def _in_state(
    page: Page, values: Examples, shown: RenderedRows | None = None
) -> Exploration | None:
    candidates = []
    for state in states_in(html_root(page.source())):
        with suppress(InputError):
            candidates += [
                _JsonCandidate(rows, state.tracks(rows, tracks[0]))
                for rows, tracks in _json_candidates(state.data, values)
                if values or (len(rows.rows) > 1 and len(rows.columns) > 1)
                if values or not shown or shown.share_from(rows.rows) >= _ENOUGH_SHOWN
            ]
    if not candidates:
        return None
    candidates.sort(key=lambda one: one.rows.score, reverse=True)
    pager = learn_pager(page)
    way = pager.get("next")
    is_by_script = isinstance(way, dict) and "click" in way  # which leaves the state as it was
    header = {"uri": plan_uri(page.url), **({} if is_by_script else pager)}
    proposals = [one.proposal(header) for one in candidates[: 1 if values else _MOST_PROPOSALS]]
    return Exploration(page, proposals, _FROM_STATE)


async def _in_loaded(
    recording: Recording, loaded: list[_Loaded], fetcher: Fetcher
) -> Exploration | None:
    """The JSON behind the page, if a visitor with no browser and no cookies gets it too."""
    url = recording.rendered.url
    for exchange, candidate, is_whole in loaded[:_MOST_REPLAYS]:
        for header in plan_headers_for(exchange.query, url, recording.cookies):
            if not (again := await _replay(fetcher, header, candidate)):
                continue
            if not (vetted := await vet(header, url, partial(_trial, fetcher, candidate))):
                break
            found = await _paged(fetcher, vetted.header, again, [candidate])
            is_cut_short = candidate.rows.path and says_more(again, len(candidate.rows.rows))
            if _is_paged(found.proposals[0]) or (is_whole and not is_cut_short):
                return replace(found, note=reduce(_joined, [_FROM_JSON, *vetted.notes, found.note]))
            break
    return None


def _loaded_lists(
    recording: Recording, values: Examples, shown: RenderedRows | None
) -> list[_Loaded]:
    """Those that the page shows, the best first."""
    # A page may load several pages of its list at once.
    series: dict[tuple[str, str, str], list[tuple[Exchange, _JsonCandidate]]] = {}
    for exchange, candidate in _all_loaded(recording, values):
        url = exchange.query.url
        key = url.origin, url.path, candidate.rows.jmespath
        series.setdefault(key, []).append((exchange, candidate))
    found = []
    for answers in series.values():
        if shown and not values:
            pooled = (row for _, candidate in answers for row in candidate.rows.rows)
            if shown.share_from(pooled) < _ENOUGH_SHOWN:
                continue
        shares = [shown.share_from(one.rows.rows) if shown else 1 for _, one in answers]
        first = next(place for place, share in enumerate(shares) if 2 * share >= max(shares))
        found.append((shares[first], *answers[first]))
    found.sort(key=lambda one: (one[0], one[2].rows.score), reverse=True)
    return [
        _Loaded(exchange, candidate, share >= _ENOUGH_SHOWN) for share, exchange, candidate in found
    ]


def _all_loaded(
    recording: Recording, values: Examples
) -> Iterator[tuple[Exchange, _JsonCandidate]]:
    for exchange in recording.exchanges:
        with suppress(InputError, FetchError):
            if (source := exchange.answer.source()).is_json:
                yield from (
                    (exchange, candidate) for candidate in _json_candidates(source.root, values)
                )


async def _replay(fetcher: Fetcher, header: Draft, candidate: _JsonCandidate) -> Page | None:
    """The answer to the plan's own request, if it has the rows that the browser got."""
    try:
        return await _same_answer(fetcher, header, candidate)
    except (CrawlError, FetchError):
        return None


async def _trial(fetcher: Fetcher, candidate: _JsonCandidate, header: Draft) -> Trial:
    try:
        return Trial.SAME_ROWS if await _same_answer(fetcher, header, candidate) else Trial.OTHER
    except (CrawlError, FetchError) as error:
        return Trial.REFUSED if status_of(error.__cause__) in (401, 403) else Trial.OTHER


async def _same_answer(fetcher: Fetcher, header: Draft, candidate: _JsonCandidate) -> Page | None:
    page = await _fetch(fetcher, header, page_requests(header).first())
    rows = Selection(candidate.rows.jmespath, "jmespath").apply(page.source().root)
    return page if are_same_rows(candidate.rows.rows, rows) else None


async def _fetch(fetcher: Fetcher, header: Draft, query: Query) -> Page:
    headers = plan_headers(Header.model_validate(header), Variables(set(), {}))
    return await fetch_page(fetcher, query, headers)


async def _paged(
    fetcher: Fetcher, header: Draft, page: Page, candidates: list[_JsonCandidate]
) -> Exploration:
    """Only the best list is taken to go on to further pages."""
    if not candidates:
        return Exploration(page, [])
    rows = candidates[0].rows
    pager: Draft = {}
    note = ""
    if rows.path:
        pager, note = await find_pager(header, page, rows.jmespath, partial(_fetch, fetcher))
    proposals = [
        candidates[0].proposal(header | pager),
        *(o.proposal(header) for o in candidates[1:]),
    ]
    if rows.path and not pager and not says_all(page, len(rows.rows)):
        note = note or (_NO_PAGER if says_more(page, len(rows.rows)) else _MAY_GO_ON)
    return Exploration(page, proposals, note)


def _json_candidates(data: Any, values: Examples) -> list[_JsonCandidate]:
    if values:
        rows, track = learn_json(data, values)
        return [_JsonCandidate(rows, [track])]
    candidates = (
        _JsonCandidate(rows, [rows.track()]) for rows in json_lists(data)[:_MOST_PROPOSALS]
    )
    return [candidate for candidate in candidates if candidate.tracks[0]["fields"]]


def _joined(first: str, second: str) -> str:
    """As one note, whose sentences can each be translated."""
    return Message("{first} {second}", first=first, second=second) if second else first


def _is_good(found: Exploration) -> bool:
    return any(is_good_list(found.page, best.draft) for best in found.proposals[:1])


def _is_paged(proposal: Proposal) -> bool:
    return bool(proposal.draft["header"].keys() & {"next", "pageParam"})


def _with_header(proposal: Proposal, keys: Draft) -> Proposal:
    return replace(proposal, draft=proposal.draft | {"header": proposal.draft["header"] | keys})
