"""The application. A new part is a module with a route table, named in `make_app`."""

from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from aggregator.errors import AggregatorError, InputError
from aggregator.store.database import Database
from aggregator.store.lookup import NotListed
from aggregator.text.document import printable
from aggregator.web import assets, language, reading, writing
from aggregator.web.access import ACCESS, Access, add_security_headers, refuse_other_sites
from aggregator.web.rendering import as_json, render
from aggregator.web.storage import STORAGE, Storage


def make_app(db: Database, folder: Path, access: Access) -> web.Application:
    app = web.Application(middlewares=[refuse_other_sites, _explain_errors])
    app[ACCESS] = access
    app[STORAGE] = Storage(db, folder)
    app.on_response_prepare.append(add_security_headers)
    app.on_cleanup.append(app[STORAGE].finish)
    for part in (reading, writing, language, assets):
        app.add_routes(part.routes)
    return app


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
    if request.path.startswith("/api/"):
        return as_json({"error": message}, status)
    return render(request, "error.html", {"status": status, "message": message}, status)
