"""Making the application from its route tables, and serving it."""

import socket
import threading
import webbrowser
from pathlib import Path

from aiohttp import web

from aggregator.errors import InputError
from aggregator.net.network import Network
from aggregator.pages.masthead import Masthead
from aggregator.web import curating, routes, unlocking
from aggregator.web.access import (
    ACCESS,
    Access,
    add_security_headers,
    admit_writers,
    refuse_other_sites,
)
from aggregator.web.builder.routes import add_builder
from aggregator.web.error_pages import explain_errors
from aggregator.web.rendering import MASTHEAD
from aggregator.web.storage import OUTPUT, STORAGE, Storage

_ANY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def make_app(
    location: Path | str | None,
    folder: Path,
    access: Access,
    network: Network,
    settings: list[str],
    masthead: Masthead,
) -> web.Application:
    """Without a database's `location`, only the plan builder. Its plans get the `settings`."""
    app = web.Application(middlewares=[refuse_other_sites, explain_errors, admit_writers])
    app[ACCESS] = access
    app[MASTHEAD] = masthead
    app[OUTPUT] = folder
    app.on_response_prepare.append(add_security_headers)
    app.add_routes([*routes.common, *unlocking.routes])
    add_builder(app, network, settings)
    if location is None:
        app.router.add_get("/", _to_the_builder)
    else:
        app[STORAGE] = Storage(location, folder)
        app.on_cleanup.append(app[STORAGE].finish)
        app.add_routes([*routes.directory, *curating.routes])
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
