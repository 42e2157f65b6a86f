"""The routes. Each page of the directory has a twin under /api."""

import re
from collections.abc import Awaitable, Mapping

from aiohttp import web

from aggregator.errors import InputError
from aggregator.pages.templating import ASSETS
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, subjects
from aggregator.store.directory.curate import curate
from aggregator.web import views
from aggregator.web.access import ACCESS, PASS_COOKIE, require_writer
from aggregator.web.link_map import link_map
from aggregator.web.rendering import LANGUAGE_COOKIE, as_json, render, respond, site_path
from aggregator.web.storage import STORAGE

directory = web.RouteTableDef()
common = web.RouteTableDef()  # also served when there is only the plan builder

_YEAR = 365 * 86400
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# The control to come back to, so that the keyboard keeps its place.
_CONTROLS = {"unstar": "star", "show": "hide", "remove-topic": "add-topic"}


async def _data(request: web.Request, view: views.View) -> views.Data:
    asked = {**request.query, **request.match_info}
    return await request.app[STORAGE].run(lambda db: view(db, asked))


def _add(path: str, template: str, view: views.View) -> None:
    def with_names(db: Database, asked: views.Asked) -> views.Data:
        return {**view(db, asked), "subject_names": subjects.names(db)}

    @directory.get(path)
    async def page(request: web.Request) -> web.Response:
        return render(request, template, await _data(request, with_names))

    @directory.get(f"/api{path}")
    async def api(request: web.Request) -> web.Response:
        return as_json(await _data(request, view))


_add("/", "front.html", views.front)
_add("/search", "search.html", views.search)
_add("/posts", "posts.html", views.posts)
_add("/subject/{subject:.+}", "subject.html", views.subject)
_add("/topic/{word:.+}", "topic.html", views.topic)
_add("/site/{domain:.+}", "site.html", views.site)
_add("/sites", "sites.html", views.sites)
_add("/sites/{mark:starred|hidden}", "sites.html", views.marked)
_add("/map", "map.html", link_map)
_add("/map/{domain:.+}", "map.html", link_map)
_add("/progress", "progress.html", views.progress)


@directory.get("/random")
async def random_site(request: web.Request) -> web.Response:
    site = await request.app[STORAGE].run(browse.random_site)
    raise web.HTTPSeeOther(site_path(site["domain"]) if site else "/")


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


@directory.post("/curate")
async def curate_by_form(request: web.Request) -> web.Response:
    require_writer(request)
    name, action, text, origin = await _texts(request.post(), "domain", "action", "text", "list")
    domain = await _curate(request, name, action, text)
    if origin == "hidden":
        raise web.HTTPSeeOther("/sites/hidden")
    raise web.HTTPSeeOther(f"{site_path(domain)}#{_CONTROLS.get(action, action)}")


@directory.post("/api/curate")
async def curate_by_api(request: web.Request) -> web.Response:
    require_writer(request)
    domain = await _curate(request, *await _texts(request.json(), "domain", "action", "text"))
    return as_json(await request.app[STORAGE].run(lambda db: views.site(db, {"domain": domain})))


@common.get("/unlock")
async def ask_for_token(request: web.Request) -> web.Response:
    return render(request, "unlock.html", {"was_wrong": False})


@common.post("/unlock")
async def unlock(request: web.Request) -> web.Response:
    access = request.app[ACCESS]
    if not access.is_token(*await _texts(request.post(), "token")):
        return render(request, "unlock.html", {"was_wrong": True}, 403)
    response = web.Response(status=303, headers={"Location": "/"})
    response.set_cookie(PASS_COOKIE, access.browser_pass, httponly=True, samesite="Strict")
    return response


@common.get("/language/{language:zh|en}")
async def choose_language(request: web.Request) -> web.Response:
    back = request.query.get("back", "")
    response = web.Response(
        status=303, headers={"Location": back if _OWN_PATH.fullmatch(back) else "/"}
    )
    response.set_cookie(
        LANGUAGE_COOKIE, request.match_info["language"], max_age=_YEAR, samesite="Lax"
    )
    return response


@common.get(r"/static/{name:[\w-]+\.(?:css|js|svg)}")
async def asset(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    if name not in ASSETS:
        raise web.HTTPNotFound
    return respond(ASSETS[name].read_text("utf-8"), _TYPES[name.rpartition(".")[2]])
