"""The routes. Each page of the directory has a twin under /api."""

from functools import partial

from aiohttp import web

from aggregator.errors import InputError
from aggregator.pages.templating import ASSETS
from aggregator.store.directory import browse
from aggregator.store.directory.lookup import NotListed
from aggregator.web import audience, keeper_views, views
from aggregator.web.access import may_write, require_writer
from aggregator.web.forms import own_path
from aggregator.web.link_map import link_map
from aggregator.web.rendering import (
    LANGUAGE_COOKIE,
    YEAR,
    as_json,
    render,
    respond,
    site_path,
    translated,
)
from aggregator.web.storage import STORAGE
from aggregator.web.views import View

directory = web.RouteTableDef()
common = web.RouteTableDef()  # also served when there is only the plan builder

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def _add(
    path: str, template: str, view: View, *, keepers: View | None = None, is_private: bool = False
) -> None:
    """Those who may write get the view for `keepers`, if there is one."""

    def view_for(request: web.Request) -> View:
        if is_private:
            require_writer(request)
        if may_write(request):
            return partial(audience.for_keeper, keepers or view)
        return partial(audience.for_visitor, view)

    @directory.get(path)
    async def page(request: web.Request) -> web.Response:
        chosen = views.with_subject_names(view_for(request))
        try:
            return render(request, template, await _data(request, chosen, request.query))
        except NotListed:
            raise
        except InputError as error:  # the page without its options, and what was wrong with them
            data = await _data(request, chosen, {"q": request.query.get("q", "")})
            data["problem"] = translated(request, error.args[0])
            return render(request, template, data, 400)

    @directory.get(f"/api{path}")
    async def api(request: web.Request) -> web.Response:
        return as_json(await _data(request, view_for(request), request.query))


async def _data(request: web.Request, view: View, query: views.Asked) -> views.Data:
    asked = {**query, **request.match_info}
    return await request.app[STORAGE].run(lambda db: view(db, asked))


_add("/", "front.html", views.front)
_add("/search", "search.html", views.search)
_add("/posts", "posts.html", views.posts)
_add("/subject/{subject:.+}", "subject.html", views.subject)
_add("/topic/{word:.+}", "topic.html", views.topic)
_add("/site/{domain:.+}", "site.html", views.site, keepers=keeper_views.site)
_add("/sites", "sites.html", views.sites)
_add("/sites/starred", "sites.html", views.starred, keepers=keeper_views.starred)
_add("/sites/hidden", "sites.html", keeper_views.hidden, is_private=True)
_add("/candidates", "candidates.html", keeper_views.best_candidates, is_private=True)
_add("/trouble", "trouble.html", keeper_views.trouble, is_private=True)
_add("/map", "map.html", link_map)
_add("/map/{domain:.+}", "map.html", link_map)
_add("/progress", "progress.html", views.progress, keepers=keeper_views.progress)


@directory.get("/random")
async def random_site(request: web.Request) -> web.Response:
    site = await request.app[STORAGE].run(browse.random_site)
    raise web.HTTPSeeOther(site_path(site["domain"]) if site else "/")


@common.get("/language/{language:zh|en}")
async def choose_language(request: web.Request) -> web.Response:
    back = own_path(request.query.get("back", ""))
    response = web.Response(status=303, headers={"Location": back})
    response.set_cookie(
        LANGUAGE_COOKIE, request.match_info["language"], max_age=YEAR, samesite="Lax"
    )
    return response


@common.get(r"/static/{name:[\w-]+\.(?:css|js|svg)}")
async def asset(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    if name not in ASSETS:
        raise web.HTTPNotFound
    return respond(ASSETS[name].read_text("utf-8"), _TYPES[name.rpartition(".")[2]])
