"""The routes that only read. Each page has a twin under /api."""

from collections.abc import Callable

from aiohttp import web

from aggregator.store.db.database import Database
from aggregator.store.directory import browse
from aggregator.web import views
from aggregator.web.link_map import link_map
from aggregator.web.rendering import as_json, render, site_path
from aggregator.web.storage import STORAGE

routes = web.RouteTableDef()


def _add(path: str, template: str, view: Callable[[Database, views.Asked], views.Data]) -> None:
    async def data(request: web.Request) -> views.Data:
        asked = {**request.query, **request.match_info}
        return await request.app[STORAGE].run(lambda db: view(db, asked))

    @routes.get(path)
    async def page(request: web.Request) -> web.Response:
        return render(request, template, await data(request))

    @routes.get(f"/api{path}")
    async def api(request: web.Request) -> web.Response:
        return as_json(await data(request))


_add("/", "front.html", views.front)
_add("/search", "search.html", views.search)
_add("/topic/{word:.+}", "topic.html", views.topic)
_add("/site/{domain:.+}", "site.html", views.site)
_add("/sites", "sites.html", views.sites)
_add("/sites/{mark:starred|hidden}", "sites.html", views.marked)
_add("/map", "map.html", link_map)
_add("/map/{domain:.+}", "map.html", link_map)
_add("/progress", "progress.html", views.progress)


@routes.get("/random")
async def random_site(request: web.Request) -> web.Response:
    site = await request.app[STORAGE].run(browse.random_site)
    raise web.HTTPSeeOther(site_path(site["domain"]) if site else "/")
