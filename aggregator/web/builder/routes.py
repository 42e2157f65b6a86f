"""The routes of the plan builder. They fetch and write for the user, so all need a writer."""

import asyncio
from pathlib import Path
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from aggregator.encoding import decode
from aggregator.errors import InputError
from aggregator.files import file_stem
from aggregator.learning.drafts import PlanExists, as_text, save_plan
from aggregator.learning.pages import html_root
from aggregator.net.messages import Query
from aggregator.net.network import Network
from aggregator.seeker.inputs import Inputs
from aggregator.seeker.loader import known_plans, parse_plan
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.session import plan_headers
from aggregator.seeker.variables import Variables
from aggregator.urls import parse_typed_url
from aggregator.web.access import OWN_HEADERS, require_writer
from aggregator.web.builder.clicks import Clicks, draft_from, link_at
from aggregator.web.builder.copy import POLICY, inert_copy, numbered
from aggregator.web.builder.pages import PageCache
from aggregator.web.builder.preview import preview
from aggregator.web.builder.runs import Runner
from aggregator.web.rendering import as_json, render, respond

Body = TypeVar("Body", bound=BaseModel)
_CACHE = web.AppKey("cache", PageCache)
_RUNNER = web.AppKey("runner", Runner)
_routes = web.RouteTableDef()


class _Address(BaseModel):
    url: str


class _Link(BaseModel):
    page: str
    node: int


class _Named(BaseModel):
    name: str


class _Finished(_Named):
    plan: str
    replace: bool = False


def add_builder(app: web.Application, network: Network, settings: list[str]) -> None:
    app[_CACHE], app[_RUNNER] = PageCache(network), Runner(settings)
    app.on_shutdown.append(app[_RUNNER].stop)
    app.middlewares.append(_writers_only)
    app.add_routes(_routes)


@web.middleware
async def _writers_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path.removeprefix("/api").startswith("/builder"):
        require_writer(request)
    return await handler(request)


async def _body(request: web.Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.read())
    except ValidationError:
        raise InputError(f"expected JSON with {', '.join(model.model_fields)}") from None


@_routes.get("/builder")
async def builder(request: web.Request) -> web.Response:
    names = sorted(name.removesuffix(".json") for name in known_plans())
    return render(request, "builder.html", {"plans": names})


@_routes.get("/builder/pages/{key}")
async def page_copy(request: web.Request) -> web.Response:
    opened = request.app[_CACHE][request.match_info["key"]]
    page = opened.page
    copy = await asyncio.to_thread(lambda: inert_copy(page.source(), page.markup, opened.styles))
    response = respond(copy, "text/html")
    response[OWN_HEADERS] = {"Content-Security-Policy": POLICY, "X-Frame-Options": "SAMEORIGIN"}
    return response


@_routes.post("/api/builder/open")
async def open_address(request: web.Request) -> web.Response:
    url = parse_typed_url((await _body(request, _Address)).url.strip())
    if url is None:
        raise InputError("That is not a web address.")
    key = await request.app[_CACHE].open(Query(url), url, {})
    return as_json({"page": key, "url": str(url), "name": file_stem(url.host.replace(":", "-"))})


@_routes.post("/api/builder/follow")
async def open_link(request: web.Request) -> web.Response:
    link, cache = await _body(request, _Link), request.app[_CACHE]
    opened = cache[link.page]
    source = await asyncio.to_thread(opened.page.source)
    url = source.resolve(link_at(numbered(html_root(source)), link.node).get("href", ""))
    if url is None:
        raise InputError("That is not a link.")
    return as_json({"page": await cache.open(Query(url), opened.named, {}, jar=opened.jar)})


@_routes.post("/api/builder/open-plan")
async def open_plan(request: web.Request) -> web.Response:
    name, cache = (await _body(request, _Named)).name, request.app[_CACHE]
    if (entry := known_plans().get(f"{name}.json")) is None:
        raise InputError(f"there is no plan {name!r} in plans/")
    text = decode(entry.read_bytes())
    plan = parse_plan(text, name)
    if plan.variables or plan.header.login or plan.header.searcher_name:
        raise InputError("A plan with secrets, a login or its own searcher can't be shown here.")
    variables = Variables((), {})
    first = Inputs(plan.header, [], {})[0]
    query = PageRequests(plan.header, variables, None, (), first.values).first()
    key = await cache.open(query, query.url, plan_headers(plan.header, variables), plan)
    found = await preview(plan, cache[key], cache, dict(first.values))
    return as_json(found | {"page": key, "url": str(query.url), "name": name, "plan": text})


@_routes.post("/api/builder/preview")
async def preview_clicks(request: web.Request) -> web.Response:
    clicks, cache = await _body(request, Clicks), request.app[_CACHE]
    opened = cache[clicks.page]
    detail = cache[clicks.details.page].page if clicks.details else None
    text = as_text(await asyncio.to_thread(draft_from, clicks, opened.named, opened.page, detail))
    return as_json(await preview(parse_plan(text), opened, cache) | {"plan": text})


async def _finished(request: web.Request) -> _Finished:
    given = await _body(request, _Finished)
    name = given.name.strip().removesuffix(".json")
    if not name or file_stem(name) != name:
        raise InputError("Name the plan with letters, digits, hyphens and dots.")
    parse_plan(given.plan)
    return given.model_copy(update={"name": name})


@_routes.post("/api/builder/save")
async def save(request: web.Request) -> web.Response:
    given = await _finished(request)
    path = Path("plans", f"{given.name}.json")
    try:
        save_plan(path, given.plan, replace=given.replace)
    except PlanExists as error:
        return as_json({"error": str(error)}, 409)
    return as_json({"path": path.as_posix()})


@_routes.post("/api/builder/run")
async def run(request: web.Request) -> web.Response:
    given = await _finished(request)
    succeeded, printed = await request.app[_RUNNER].run(given.name, given.plan)
    return as_json({"succeeded": succeeded, "printed": printed})


@_routes.post("/api/builder/stop")
async def stop(request: web.Request) -> web.Response:
    await request.app[_RUNNER].stop()
    return as_json({})
