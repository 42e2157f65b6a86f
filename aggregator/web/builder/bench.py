"""A plan with a page for each of its levels, fetched again where the cache has forgotten one."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import Any

from aggregator.errors import AggregatorError, Message
from aggregator.learning.drafts import Draft
from aggregator.learning.outline import Level, checked_plan, levels_of, read_draft
from aggregator.learning.problems import Problem
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.inputs import Inputs
from aggregator.seeker.model import Plan
from aggregator.seeker.model.each import listed
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.session import plan_headers
from aggregator.seeker.source import Source
from aggregator.seeker.variables import Variables
from aggregator.web.builder.pages import OpenedPage, Order, PageCache, address_mark


@dataclass(frozen=True, slots=True)
class Sheet:
    """A level's page, and what its tracks find there."""

    opened: OpenedPage
    source: Source
    harvest: PageHarvest


@dataclass(slots=True)
class Bench:
    text: str
    plan: Plan
    draft: Draft
    sheets: list[Sheet] = field(default_factory=list)
    unshown: AggregatorError | None = None
    """Why the level after the last sheet has none."""

    @property
    def keys(self) -> list[str]:
        return [sheet.opened.key for sheet in self.sheets]


async def lay_out(text: str, keys: Sequence[str], cache: PageCache) -> Bench:
    """`keys` are those of the pages last shown. The start of one will do for a page to fetch."""
    bench = Bench(text, await asyncio.to_thread(checked_plan, text), read_draft(text))
    header, jar = bench.plan.header, CookieJar()
    try:
        for level in levels_of(bench.draft):
            key = keys[level.number] if level.number < len(keys) else ""
            order = _order_below(bench, level, key) if level.number else first_order(bench.plan)
            opened = await cache.open(order, key, jar)
            jar, kind = opened.jar, None if level.number else header.format
            source = await asyncio.to_thread(opened.page.source, kind, header.encoding)
            harvest = await asyncio.to_thread(level.harvest, source)
            bench.sheets.append(Sheet(opened, source, harvest))
    except AggregatorError as error:
        bench.unshown = error
    return bench


def first_inputs(plan: Plan) -> dict[str, Any]:
    return dict(Inputs(plan.header, [], {})[0].values)


def first_order(plan: Plan) -> Order:
    """The builder never reads a secret, so no page or message can give one away."""
    _require_showable(plan)
    header, variables = plan.header, Variables((), {})
    query = PageRequests(header, variables, None, (), first_inputs(plan)).first()
    headers = plan_headers(header, variables)
    in_browser = bool(header.next and header.next.needs_browser)
    return Order(query, query.url, headers, header.render, header.wait_for, in_browser)


def _require_showable(plan: Plan) -> None:
    header = plan.header
    if header.login:
        raise Problem("needs_login", Message("This plan logs in, so only a run sees its pages."))
    if names := ", ".join(sorted(plan.variables)):
        message = Message("This plan needs {names}, so only a run sees its pages.", names=names)
        raise Problem("needs_secrets", message)
    if name := header.searcher_name:
        message = Message("Only a run can use this plan's searcher, {name}.", name=name)
        raise Problem("own_searcher", message)
    for name, values in header.each.items():
        if not listed(values):
            message = Message("Give {name} at least one value.", name=name)
            raise Problem("no_keywords", message, name)


def _order_below(bench: Bench, level: Level, key: str) -> Order:
    """For the row's page that was shown last, or else the first row's."""
    above = bench.sheets[-1]
    step = levels_of(bench.draft)[level.number - 1].step(above.harvest)
    follow = step.track.follow if step else None
    urls = [url for _, url, own in above.harvest.to_follow if own is follow]
    if not (follow and urls):
        raise Problem("no_link", Message("No row of this page has the link to follow."))
    url = next((url for url in urls if key.startswith(address_mark(url))), urls[0])
    return above.opened.order.behind(url, follow)
