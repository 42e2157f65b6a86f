"""The routes that change the directory."""

from functools import partial
from urllib.parse import quote, urlencode

from aiohttp import web

from aggregator.store.db.database import Database
from aggregator.store.directory.curate import curate
from aggregator.web import keeper_views, views
from aggregator.web.access import require_writer
from aggregator.web.audience import for_keeper
from aggregator.web.forms import own_path, posted, texts
from aggregator.web.rendering import as_json, render, site_path, translated
from aggregator.web.site_form import SiteForm
from aggregator.web.storage import STORAGE

routes = web.RouteTableDef()

# The control to come back to, so that the keyboard keeps its place.
_CONTROLS = {
    "unstar": "star",
    "show": "hide",
    "unapprove": "approve",
    "save": "add-topic",
    "": "add-topic",  # a topic was removed
}


async def _curate(request: web.Request, name: str, action: str, text: str) -> str:
    storage = request.app[STORAGE]
    domain = await storage.run(lambda db: curate(db, name, action, text))
    storage.refresh_files_soon()
    return domain


@routes.post("/site/{domain:.+}")
async def curate_on_its_page(request: web.Request) -> web.Response:
    require_writer(request)
    storage, fields = request.app[STORAGE], await posted(request)

    def submit(db: Database) -> SiteForm:
        form = SiteForm(db, request.match_info["domain"], fields)
        form.submit()
        return form

    form = await storage.run(submit)
    storage.refresh_files_soon()
    if form.errors:
        view = views.with_subject_names(keeper_views.site)
        data = await storage.run(lambda db: for_keeper(view, db, {"domain": form.domain}))
        errors = {field: translated(request, error) for field, error in form.errors.items()}
        data |= {"unsaved": form.unsaved, "errors": errors}
        return render(request, "site.html", data, 409 if form.has_conflict else 400)
    action = fields.get("action", "")
    query = f"?{urlencode(form.unsaved)}" if form.unsaved else ""
    control = quote(_CONTROLS.get(action, action))
    raise web.HTTPSeeOther(f"{site_path(form.domain)}{query}#{control}")


@routes.post("/curate")
async def curate_in_a_list(request: web.Request) -> web.Response:
    """Goes back to the list, which is told what was done so that it can offer to undo it."""
    require_writer(request)
    name, action, text, back = await texts(request.post(), "domain", "action", "text", "back")
    domain = await _curate(request, name, action, text)
    if not back:
        raise web.HTTPSeeOther(site_path(domain))
    back, done = own_path(back), urlencode({"done": action, "site": domain})
    raise web.HTTPSeeOther(f"{back}{'&' if '?' in back else '?'}{done}")


@routes.post("/api/curate")
async def curate_by_api(request: web.Request) -> web.Response:
    require_writer(request)
    domain = await _curate(request, *await texts(request.json(), "domain", "action", "text"))
    view = partial(for_keeper, keeper_views.curated, asked={"domain": domain})
    return as_json(await request.app[STORAGE].run(view))
