"""Making the application from its route tables, and serving it."""

import socket
import threading
import webbrowser
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from aggregator.errors import AggregatorError, InputError
from aggregator.net.network import Network
from aggregator.pages.templating import translate
from aggregator.store.db.database import Database
from aggregator.store.directory.lookup import NotListed
from aggregator.strings import printable
from aggregator.web import routes
from aggregator.web.access import ACCESS, Access, add_security_headers, refuse_other_sites
from aggregator.web.builder.routes import add_builder
from aggregator.web.rendering import as_json, language_of, render
from aggregator.web.storage import STORAGE, Storage

_ANY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def make_app(
    db: Database | None, folder: Path, access: Access, network: Network, settings: list[str]
) -> web.Application:
    """With no `db`, only the plan builder. `settings` are passed on to the plans that it runs."""
    app = web.Application(middlewares=[refuse_other_sites, _explain_errors])
    app[ACCESS] = access
    app.on_response_prepare.append(add_security_headers)
    app.add_routes(routes.common)
    add_builder(app, network, settings)
    if db is None:
        app.router.add_get("/", _to_the_builder)
    else:
        app[STORAGE] = Storage(db, folder)
        app.on_cleanup.append(app[STORAGE].finish)
        app.add_routes(routes.directory)
    return app


def serve(app: web.Application, host: str, port: int, *, open_browser: bool) -> None:
    """Listen until Ctrl-C."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that can't be encoded
        reason = str(error).partition(" (while")[0].rpartition("] ")[2]
        raise InputError(
            f"can't listen on {host} port {port}: {reason}. Choose another --port or --host"
        ) from None
    name = _ANY_ADDRESS.get(host, host)
    address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"

    def announce(_: str) -> None:
        what = "directory" if STORAGE in app else "plan builder"
        print(f"The {what} is at {address} (Ctrl-C stops it)", flush=True)
        if app[ACCESS].is_read_only:
            print("It is read-only. Set AGGREGATOR_TOKEN to allow changes.", flush=True)
        if open_browser:  # a browser in the terminal would block the server
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with listener:
        web.run_app(app, sock=listener, print=announce, access_log=None, shutdown_timeout=2)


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
