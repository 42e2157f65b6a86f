"""Serve the demo web on loopback: one port, with the site chosen by the Host header."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, unquote

from aggregator.demo import club, pages

SEED_HOST = "qingshan.localhost"
DEFAULT_PORT = 8642

_BY_HOST = {site.host: site for site in pages.SITES.values()}


class _Server(ThreadingHTTPServer):
    # A crawler opens many connections at once; the default backlog of 5 would stall it.
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        site = _BY_HOST.get(self.headers.get("Host", "").partition(":")[0].lower())
        port = self.connection.getsockname()[1]
        path, _, query = self.path.partition("?")
        params = dict(parse_qsl(query))
        go_urls = [pages.SITES[name].url(port) for name in site.go_links] if site else []

        if site is None or site.missing:
            self.send_error(HTTPStatus.NOT_FOUND)
        elif path == "/robots.txt":
            rule = "Disallow: /" if site.disallow else "Allow: /"
            self._send(f"User-agent: *\n{rule}\n", "text/plain")
        elif site.moved_to:
            self._redirect(HTTPStatus.MOVED_PERMANENTLY, pages.SITES[site.moved_to].url(port, path))
        elif path == "/go" and params.get("url") in go_urls:
            self._redirect(HTTPStatus.FOUND, params["url"])
        elif path == "/atom.xml" and site.has_feed:
            self._send(pages.feed(site, port), "application/atom+xml")
        elif site.name == pages.CLUB and (found := club.resource(path, params)):
            self._send(found.text, found.media_type, next_link=found.next_link)
        elif html := pages.page(site, port, unquote(path), params.get("page", "1")):
            self._send(html, "text/html", site.encoding)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(
        self, text: str, media_type: str, encoding: str = "utf-8", next_link: str = ""
    ) -> None:
        body = text.encode(encoding)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset={encoding}")
        self.send_header("Content-Length", str(len(body)))
        if next_link:
            self.send_header("Link", f'<{next_link}>; rel="next"')
        self.end_headers()
        self.wfile.write(body)

    def _redirect(self, status: HTTPStatus, location: str) -> None:
        self.send_response(status)
        self.send_header("Location", location)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the crawler shares this terminal."""


@contextmanager
def serve(port: int = DEFAULT_PORT) -> Iterator[int]:
    """Run the demo web in a thread and yield its port. Port 0 picks a free one."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        # shutdown() waits for the next poll, half a second by default.
        thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True)
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()
