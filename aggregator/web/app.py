"""The application. A new part is a module with a route table, named in `make_app`."""

from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from aggregator.errors import AggregatorError, InputError
from aggregator.net.network import Network
from aggregator.store.db.database import Database
from aggregator.store.directory.lookup import NotListed
from aggregator.strings import printable
from aggregator.web import assets, language, reading, writing
from aggregator.web.access import ACCESS, Access, add_security_headers, refuse_other_sites
from aggregator.web.builder.routes import add_builder
from aggregator.web.language import language_of, translate
from aggregator.web.rendering import as_json, render
from aggregator.web.storage import STORAGE, Storage


def make_app(
    db: Database | None, folder: Path, access: Access, network: Network, settings: list[str]
) -> web.Application:
    """With no `db`, only the plan builder. `settings` are passed on to the plans that it runs."""
    app = web.Application(middlewares=[refuse_other_sites, _explain_errors])
    app[ACCESS] = access
    app.on_response_prepare.append(add_security_headers)
    app.add_routes([*language.routes, *assets.routes, *writing.unlocking])
    add_builder(app, network, settings)
    if db is None:
        app.router.add_get("/", _to_the_builder)
    else:
        app[STORAGE] = Storage(db, folder)
        app.on_cleanup.append(app[STORAGE].finish)
        app.add_routes([*reading.routes, *writing.routes])
    return app


async def _to_the_builder(_: web.Request) -> web.Response:
    raise web.HTTPSeeOther("/builder")


@web.middleware
async def _explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPClientError as error:
        status, message = error.status, error.text or error.reason
    except AggregatorError as error:
        status = (
            404 if isinstance(error, NotListed) else 400 if isinstance(error, InputError) else 503
        )
        message = printable(str(error))
    if request.path.startswith("/api/builder/") and "|" not in message:  # shown as it is
        message = translate(language_of(request), message)
    if request.path.startswith("/api/"):
        return as_json({"error": message}, status)
    return render(request, "error.html", {"status": status, "message": message}, status)
