"""Listening, until Ctrl-C."""

import socket
import threading
import webbrowser

from aiohttp import web

from aggregator.errors import InputError
from aggregator.web.access import ACCESS
from aggregator.web.storage import STORAGE

_ANY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(app: web.Application, host: str, port: int, *, open_browser: bool) -> None:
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
