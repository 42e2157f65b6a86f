"""A plan with a page for each of its levels, fetched again where the cache has forgotten one."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import Any

from aggregator.errors import AggregatorError, Message
from aggregator.learning.drafts import Draft
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.outline import Level, checked_plan, levels_of, read_draft
from aggregator.seeker.harvest import PageHarvest
from aggregator.seeker.inputs import Inputs
from aggregator.seeker.model import Plan
from aggregator.seeker.model.each import listed
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.session import plan_headers
from aggregator.seeker.source import Source
from aggregator.seeker.variables import Variables
from aggregator.web.builder.page_cache import OpenedPage, PageCache, PageSpec, address_mark


@dataclass(frozen=True, slots=True)
class LevelPage:
    """A level's page, and what its tracks find there."""

    opened: OpenedPage
    source: Source
    harvest: PageHarvest


@dataclass(slots=True)
class Workspace:
    text: str
    plan: Plan
    draft: Draft
    level_pages: list[LevelPage] = field(default_factory=list)
    unshown: AggregatorError | None = None
    """Why the level after the last of them has no page."""

    @property
    def keys(self) -> list[str]:
        return [level_page.opened.key for level_page in self.level_pages]


async def open_workspace(text: str, keys: Sequence[str], cache: PageCache) -> Workspace:
    """`keys` are those of the pages last shown. The start of one will do for a page to fetch."""
    workspace = Workspace(text, await asyncio.to_thread(checked_plan, text), read_draft(text))
    header, jar = workspace.plan.header, CookieJar()
    try:
        for level in levels_of(workspace.draft):
            key = keys[level.number] if level.number < len(keys) else ""
            spec = (
                _spec_below(workspace, level, key) if level.number else first_spec(workspace.plan)
            )
            opened = await cache.open(spec, key, jar)
            jar, kind = opened.jar, None if level.number else header.format
            source = await asyncio.to_thread(opened.page.source, kind, header.encoding)
            harvest = await asyncio.to_thread(level.harvest, source)
            workspace.level_pages.append(LevelPage(opened, source, harvest))
    except AggregatorError as error:
        workspace.unshown = error
    return workspace


def first_inputs(plan: Plan) -> dict[str, Any]:
    return dict(Inputs(plan.header, [], {})[0].values)


def first_spec(plan: Plan) -> PageSpec:
    """The builder never reads a secret, so no page or message can give one away."""
    _require_showable(plan)
    header, variables = plan.header, Variables((), {})
    query = PageRequests(header, variables, None, (), first_inputs(plan)).first()
    headers = plan_headers(header, variables)
    in_browser = bool(header.next and header.next.needs_browser)
    return PageSpec(query, query.url, headers, header.render, header.wait_for, in_browser)


def _require_showable(plan: Plan) -> None:
    header = plan.header
    if header.login:
        raise BuilderError(
            "needs_login", Message("This plan logs in, so only a run sees its pages.")
        )
    if names := ", ".join(sorted(plan.variables)):
        message = Message("This plan needs {names}, so only a run sees its pages.", names=names)
        raise BuilderError("needs_secrets", message)
    if name := header.searcher_name:
        message = Message("Only a run can use this plan's searcher, {name}.", name=name)
        raise BuilderError("own_searcher", message)
    for name, values in header.each.items():
        if not listed(values):
            message = Message("Give {name} at least one value.", name=name)
            raise BuilderError("no_keywords", message, name)


def _spec_below(workspace: Workspace, level: Level, key: str) -> PageSpec:
    """For the row's page that was shown last, or else the first row's."""
    above = workspace.level_pages[-1]
    step = levels_of(workspace.draft)[level.number - 1].step(above.harvest)
    follow = step.track.follow if step else None
    urls = [url for _, url, own in above.harvest.to_follow if own is follow]
    if not (follow and urls):
        raise BuilderError("no_link", Message("No row of this page has the link to follow."))
    url = next((url for url in urls if key.startswith(address_mark(url))), urls[0])
    return above.opened.spec.behind(url, follow)
