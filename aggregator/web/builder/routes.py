"""The routes of the plan builder. They fetch and write for the user, so all need a writer."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from http.cookiejar import CookieJar
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel

from aggregator.errors import AggregatorError, Message
from aggregator.files import file_stem
from aggregator.learning.drafts import as_text
from aggregator.learning.exploring import explore
from aggregator.learning.keywords import typed_address
from aggregator.learning.outline import checked_plan, has_comments
from aggregator.learning.pages import plan_uri
from aggregator.learning.problems import Problem
from aggregator.net.network import Network
from aggregator.web.access import OWN_HEADERS, require_writer
from aggregator.web.builder import saving
from aggregator.web.builder.bench import Bench, first_order, lay_out
from aggregator.web.builder.bodies import checked_name, read_body
from aggregator.web.builder.cancelling import Tickets
from aggregator.web.builder.clicks import Edit, Editing
from aggregator.web.builder.copy import POLICY, inert_copy
from aggregator.web.builder.description import Json, describe
from aggregator.web.builder.failures import explaining, require_page
from aggregator.web.builder.findings import findings_of, try_pager
from aggregator.web.builder.pages import PageCache
from aggregator.web.builder.preview import preview
from aggregator.web.builder.run_routes import add_runs
from aggregator.web.rendering import as_json, render, respond, translated

_CACHE = web.AppKey("cache", PageCache)
_TICKETS = web.AppKey("tickets", Tickets)
_routes = web.RouteTableDef()


class _Ticket(BaseModel):
    ticket: str = ""


class _Address(_Ticket):
    url: str


class _Named(_Ticket):
    name: str


class _Shown(_Ticket):
    plan: str
    pages: list[str] = []
    name: str = ""


class _Edited(_Shown):
    edit: Edit


class _Finished(BaseModel):
    name: str
    plan: str
    replace: bool = False
    earlier: str | None = None
    """The plan as this draft last opened or saved it under this name."""


Body = TypeVar("Body", bound=_Ticket)
Work = Callable[[web.Request, Body], Coroutine[Any, Any, Json]]


def add_builder(app: web.Application, network: Network, settings: list[str]) -> None:
    app[_CACHE], app[_TICKETS] = PageCache(network), Tickets()
    app.middlewares.extend([_writers_only, _explain_problems])
    app.add_routes(_routes)
    add_runs(app, settings)


@web.middleware
async def _writers_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path.removeprefix("/api").startswith("/builder"):
        require_writer(request)
    return await handler(request)


@web.middleware
async def _explain_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Problem as problem:
        return as_json(_explained(request, problem), 409 if problem.kind == "plan_exists" else 400)


def _cancellable(model: type[Body]) -> Callable[[Work[Body]], Handler]:
    def decorate(work: Work[Body]) -> Handler:
        @wraps(work)
        async def handle(request: web.Request) -> web.Response:
            body = await read_body(request, model)
            answer = await request.app[_TICKETS].run(request, body.ticket, work(request, body))
            return as_json(answer)

        return handle

    return decorate


@_routes.get("/builder")
async def builder(request: web.Request) -> web.Response:
    return render(request, "builder.html", {"plans": saving.plan_names()})


@_routes.get("/builder/pages/{key}")
async def page_copy(request: web.Request) -> web.Response:
    if (opened := request.app[_CACHE].get(request.match_info["key"])) is None:
        raise web.HTTPNotFound
    copy = await asyncio.to_thread(lambda: inert_copy(opened.page.source(), opened.styles))
    response = respond(copy, "text/html")
    response[OWN_HEADERS] = {"Content-Security-Policy": POLICY, "X-Frame-Options": "SAMEORIGIN"}
    return response


@_routes.post("/api/builder/open")
@_cancellable(_Address)
async def open_address(request: web.Request, body: _Address) -> Json:
    url, cache, jar = typed_address(body.url), request.app[_CACHE], CookieJar()
    async with explaining(url):
        found = await explore(url, cache.network, jar=jar)
        require_page(found.page)
    proposals = [
        {"label": one.label, "rows": one.rows, "plan": as_text(one.draft)}
        for one in found.proposals
    ]
    empty = {"header": {"uri": plan_uri(found.page.url)}, "tracks": []}
    text = as_text(found.proposals[0].draft if found.proposals else empty)
    opened = await cache.keep(first_order(checked_plan(text)), found.page, jar)
    opened.proposed = [one.draft["tracks"] for one in found.proposals]
    bench = await lay_out(text, [opened.key], cache)
    await try_pager(bench, cache.network)
    name = file_stem(url.host.replace(":", "-"))
    notice = _worded(request, "explored", found.note) if found.note else None
    own = {"name": name, "proposals": proposals, "notice": notice}
    return await _view(request, bench, name) | own


@_routes.post("/api/builder/open-plan")
@_cancellable(_Named)
async def open_plan(request: web.Request, body: _Named) -> Json:
    if (text := saving.saved_text(body.name)) is None:
        raise Problem("no_such_plan", Message("There is no plan {name}.", name=body.name))
    checked_plan(text, body.name)
    request.app[_CACHE].forget_failures()
    bench = await lay_out(text, [], request.app[_CACHE])
    return await _view(request, bench, body.name) | {"name": body.name}


@_routes.post("/api/builder/view")
@_cancellable(_Shown)
async def view(request: web.Request, body: _Shown) -> Json:
    request.app[_CACHE].forget_failures()
    bench = await lay_out(body.plan, body.pages, request.app[_CACHE])
    return await _view(request, bench, body.name)


@_routes.post("/api/builder/edit")
@_cancellable(_Edited)
async def edit(request: web.Request, body: _Edited) -> Json:
    cache, notice = request.app[_CACHE], None
    before = await lay_out(body.plan, body.pages, cache)
    editing, unedited = Editing(before, body.pages), as_text(before.draft)
    try:
        await asyncio.to_thread(body.edit.apply, editing)
    except Problem as problem:
        if problem.kind != "page_changed":
            raise
        notice = _explained(request, problem)
    text = body.plan if as_text(editing.draft) == unedited else as_text(editing.draft)
    if text != body.plan and has_comments(body.plan):
        message = Message("The plan's comments will be lost if you save it under its name.")
        notice = _worded(request, "comments_dropped", message)
    bench = await lay_out(text, editing.keys, cache)
    if body.edit.op == "pager" and not body.edit.level:
        await try_pager(bench, cache.network)
    return await _view(request, bench, body.name) | {"field": editing.added, "notice": notice}


@_routes.post("/api/builder/cancel")
async def cancel(request: web.Request) -> web.Response:
    if ticket := (await read_body(request, _Ticket)).ticket:
        request.app[_TICKETS].cancel(ticket)
    return as_json({})


@_routes.post("/api/builder/save")
async def save(request: web.Request) -> web.Response:
    body = await read_body(request, _Finished)
    name = checked_name(body.name)
    checked_plan(body.plan)
    if body.earlier is not None:
        checked_plan(body.earlier)
    replace = body.replace or saving.is_unchanged(name, body.earlier)
    path = saving.save(name, body.plan, replace=replace)
    return as_json({"path": path.as_posix(), "name": name, "plans": saving.plan_names()})


@_routes.post("/api/builder/saved")
async def saved(request: web.Request) -> web.Response:
    body = await read_body(request, _Finished)
    checked_plan(body.plan)
    return as_json({"saved": saving.is_saved(body.name, body.plan), "plans": saving.plan_names()})


async def _view(request: web.Request, bench: Bench, name: str) -> Json:
    findings = [
        _worded(request, one.kind, one.message, one.field) | {"wrong": one.is_wrong}
        for one in await asyncio.to_thread(findings_of, bench)
    ]
    return {
        **await asyncio.to_thread(describe, bench),
        **await preview(bench, request.app[_CACHE]),
        "findings": findings,
        "saved": saving.is_saved(name, bench.text),
        "unshown": bench.unshown and _explained(request, bench.unshown),
        "notice": None,
    }


def _explained(request: web.Request, error: AggregatorError) -> Json:
    if isinstance(error, Problem):
        return _worded(request, error.kind, error.message, error.field)
    return _worded(request, "other", error.args[0])


def _worded(request: web.Request, kind: str, message: str, field: str | None = None) -> Json:
    given = message.values if isinstance(message, Message) else {}
    values = {name: one if isinstance(one, int) else str(one) for name, one in given.items()}
    detail = {"detail": values["detail"]} if "detail" in values else {}
    sentence = translated(request, message)
    return {"kind": kind, "field": field, "values": values, "error": sentence, **detail}
