"""The routes that change something: curation, and giving the token that allows it."""

from collections.abc import Awaitable, Mapping

from aiohttp import web

from aggregator.errors import InputError
from aggregator.store.directory.curate import curate
from aggregator.web import views
from aggregator.web.access import ACCESS, PASS_COOKIE, require_writer
from aggregator.web.rendering import as_json, render, site_path
from aggregator.web.storage import STORAGE

routes = web.RouteTableDef()
unlocking = web.RouteTableDef()

# The control to come back to, so that the keyboard keeps its place.
_CONTROLS = {"unstar": "star", "show": "hide", "remove-topic": "add-topic"}


async def _texts(body: Awaitable[object], *names: str) -> list[str]:
    try:
        fields = await body
        if isinstance(fields, Mapping):
            return [str.encode(fields.get(name, "")).decode() for name in names]
    except (ValueError, TypeError, LookupError, RecursionError):
        pass
    raise InputError(f"expected the fields {', '.join(names)}, as text")


async def _curate(request: web.Request, name: str, action: str, text: str) -> str:
    storage = request.app[STORAGE]
    domain = await storage.run(lambda db: curate(db, name, action, text))
    storage.refresh_files_soon()
    return domain


@routes.post("/curate")
async def curate_by_form(request: web.Request) -> web.Response:
    require_writer(request)
    name, action, text, origin = await _texts(request.post(), "domain", "action", "text", "list")
    domain = await _curate(request, name, action, text)
    if origin == "hidden":
        raise web.HTTPSeeOther("/sites/hidden")
    raise web.HTTPSeeOther(f"{site_path(domain)}#{_CONTROLS.get(action, action)}")


@routes.post("/api/curate")
async def curate_by_api(request: web.Request) -> web.Response:
    require_writer(request)
    domain = await _curate(request, *await _texts(request.json(), "domain", "action", "text"))
    return as_json(await request.app[STORAGE].run(lambda db: views.site(db, {"domain": domain})))


@unlocking.get("/unlock")
async def ask_for_token(request: web.Request) -> web.Response:
    return render(request, "unlock.html", {"was_wrong": False})


@unlocking.post("/unlock")
async def unlock(request: web.Request) -> web.Response:
    access = request.app[ACCESS]
    if not access.is_token(*await _texts(request.post(), "token")):
        return render(request, "unlock.html", {"was_wrong": True}, 403)
    response = web.Response(status=303, headers={"Location": "/"})
    response.set_cookie(PASS_COOKIE, access.browser_pass, httponly=True, samesite="Strict")
    return response
