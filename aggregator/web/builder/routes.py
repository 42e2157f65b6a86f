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
from aggregator.learning.drafts import as_text, new_draft
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.keywords import typed_address
from aggregator.learning.editing.outline import checked_plan, has_comments
from aggregator.learning.exploring import explore
from aggregator.net.network import Network
from aggregator.web.access import OWN_HEADERS, require_writer
from aggregator.web.builder import saving
from aggregator.web.builder.bodies import checked_name, read_body
from aggregator.web.builder.cancelling import Tickets
from aggregator.web.builder.checks import findings_of, try_pager
from aggregator.web.builder.description import Json, describe
from aggregator.web.builder.edits import Edit, EditContext
from aggregator.web.builder.failures import explaining, require_page
from aggregator.web.builder.inert_copy import POLICY, inert_copy
from aggregator.web.builder.page_cache import PageCache
from aggregator.web.builder.preview import preview
from aggregator.web.builder.run_routes import add_runs
from aggregator.web.builder.workspace import Workspace, first_spec, open_workspace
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


class _Viewed(_Ticket):
    plan: str
    pages: list[str] = []
    name: str = ""


class _Edited(_Viewed):
    edit: Edit


class _NamedPlan(BaseModel):
    name: str
    plan: str
    replace: bool = False
    earlier: str | None = None
    """The plan as this draft last opened or saved it under this name."""


Body = TypeVar("Body", bound=_Ticket)
Work = Callable[[web.Request, Body], Coroutine[Any, Any, Json]]


def add_builder(app: web.Application, network: Network, settings: list[str]) -> None:
    app[_CACHE], app[_TICKETS] = PageCache(network), Tickets()
    app.middlewares.extend([_writers_only, _explain_errors])
    app.add_routes(_routes)
    add_runs(app, settings)


@web.middleware
async def _writers_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path.removeprefix("/api").startswith("/builder"):
        require_writer(request)
    return await handler(request)


@web.middleware
async def _explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except BuilderError as error:
        return as_json(_explained(request, error), 409 if error.kind == "plan_exists" else 400)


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
    text = as_text(found.proposals[0].draft if found.proposals else new_draft(found.page.url))
    opened = await cache.keep(first_spec(checked_plan(text)), found.page, jar)
    opened.proposed = [one.draft["tracks"] for one in found.proposals]
    workspace = await open_workspace(text, [opened.key], cache)
    await try_pager(workspace, cache.network)
    name = file_stem(url.host.replace(":", "-"))
    notice = _worded(request, "explored", found.note) if found.note else None
    own = {"name": name, "proposals": proposals, "notice": notice}
    return await _view(request, workspace, name) | own


@_routes.post("/api/builder/open-plan")
@_cancellable(_Named)
async def open_plan(request: web.Request, body: _Named) -> Json:
    if (text := saving.saved_text(body.name)) is None:
        raise BuilderError("no_such_plan", Message("There is no plan {name}.", name=body.name))
    checked_plan(text, body.name)
    request.app[_CACHE].forget_failures()
    workspace = await open_workspace(text, [], request.app[_CACHE])
    return await _view(request, workspace, body.name) | {"name": body.name}


@_routes.post("/api/builder/view")
@_cancellable(_Viewed)
async def view(request: web.Request, body: _Viewed) -> Json:
    request.app[_CACHE].forget_failures()
    workspace = await open_workspace(body.plan, body.pages, request.app[_CACHE])
    return await _view(request, workspace, body.name)


@_routes.post("/api/builder/edit")
@_cancellable(_Edited)
async def edit(request: web.Request, body: _Edited) -> Json:
    cache, notice = request.app[_CACHE], None
    before = await open_workspace(body.plan, body.pages, cache)
    editing, unedited = EditContext(before, body.pages), as_text(before.draft)
    try:
        await asyncio.to_thread(body.edit.apply, editing)
    except BuilderError as error:
        if error.kind != "page_changed":
            raise
        notice = _explained(request, error)
    text = body.plan if as_text(editing.draft) == unedited else as_text(editing.draft)
    if text != body.plan and has_comments(body.plan):
        message = Message("The plan's comments will be lost if you save it under its name.")
        notice = _worded(request, "comments_dropped", message)
    workspace = await open_workspace(text, editing.keys, cache)
    if body.edit.op == "pager" and not body.edit.level:
        await try_pager(workspace, cache.network)
    return await _view(request, workspace, body.name) | {"field": editing.added, "notice": notice}


@_routes.post("/api/builder/cancel")
async def cancel(request: web.Request) -> web.Response:
    if ticket := (await read_body(request, _Ticket)).ticket:
        request.app[_TICKETS].cancel(ticket)
    return as_json({})


@_routes.post("/api/builder/save")
async def save(request: web.Request) -> web.Response:
    body = await read_body(request, _NamedPlan)
    name = checked_name(body.name)
    checked_plan(body.plan)
    if body.earlier is not None:
        checked_plan(body.earlier)
    replace = body.replace or saving.is_unchanged(name, body.earlier)
    path = saving.save(name, body.plan, replace=replace)
    return as_json({"path": path.as_posix(), "name": name, "plans": saving.plan_names()})


@_routes.post("/api/builder/saved")
async def saved(request: web.Request) -> web.Response:
    body = await read_body(request, _NamedPlan)
    checked_plan(body.plan)
    return as_json({"saved": saving.is_saved(body.name, body.plan), "plans": saving.plan_names()})


async def _view(request: web.Request, workspace: Workspace, name: str) -> Json:
    findings = [
        _worded(request, one.kind, one.message, one.field) | {"wrong": one.is_wrong}
        for one in await asyncio.to_thread(findings_of, workspace)
    ]
    return {
        **await asyncio.to_thread(describe, workspace),
        **await preview(workspace, request.app[_CACHE]),
        "findings": findings,
        "saved": saving.is_saved(name, workspace.text),
        "unshown": workspace.unshown and _explained(request, workspace.unshown),
        "notice": None,
    }


def _explained(request: web.Request, error: AggregatorError) -> Json:
    if isinstance(error, BuilderError):
        return _worded(request, error.kind, error.message, error.field)
    return _worded(request, "other", error.args[0])


def _worded(request: web.Request, kind: str, message: str, field: str | None = None) -> Json:
    given = message.values if isinstance(message, Message) else {}
    values = {name: one if isinstance(one, int) else str(one) for name, one in given.items()}
    detail = {"detail": values["detail"]} if "detail" in values else {}
    sentence = translated(request, message)
    return {"kind": kind, "field": field, "values": values, "error": sentence, **detail}
