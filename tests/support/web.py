"""A small web on loopback: a real HTTP server and a real DNS server, filled by each test."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from dnslib import AAAA, QTYPE, RCODE, RR, A, DNSRecord


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Hit:
    host: str
    path: str
    method: str
    headers: dict
    body: bytes
    time: float


class Gauge:
    """A slow route that notes the most requests it has had at once."""

    def __init__(self, body, seconds):
        self._body, self._seconds = body, seconds
        self._lock = threading.Lock()
        self._now = self.most = 0

    def __call__(self, _):
        with self._lock:
            self._now += 1
            self.most = max(self.most, self._now)
        time.sleep(self._seconds)
        with self._lock:
            self._now -= 1
        return self._body


def redirect(to, status=301):
    return Answer(status=status, headers={"Location": to})


def raw(body, *headers):
    """A route that sends these bytes as they are, and hangs up."""
    head = "\r\n".join(["HTTP/1.1 200 OK", "Connection: close", *headers, "", ""])
    return lambda request: request.wfile.write(head.encode() + body) and None


def page(title, body="", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"
    )


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Crawlers hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A TLS greeting has no line end to stop at, so a plain server would wait on it.
        if (
            type(self.request) is not socket.socket
            or self.request.recv(1, socket.MSG_PEEK) != b"\x16"
        ):
            super().handle()

    def answer(self):
        web = self.server.web
        url = urlsplit(self.path)  # absolute when we are asked as a proxy
        host = urlsplit("//" + self.headers["Host"]).hostname
        path = url.path + (f"?{url.query}" if url.query else "")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.hit = Hit(host, path, self.command, dict(self.headers), body, time.monotonic())
        if web.is_down:
            web.refused.append(self.command)
            self.close_connection = True
            return
        web.hits.append(self.hit)
        routes = web.routes.get(host) or web.routes.get("*", {})
        answer = routes.get(path, routes.get(url.path, Answer("Not here", 404)))
        if callable(answer):
            answer = answer(self)
        if answer is None:  # the route has written its own bytes, or none
            self.close_connection = True
        else:
            self.send(answer if isinstance(answer, Answer) else Answer(answer))

    do_GET = do_HEAD = do_POST = answer

    def send(self, answer):
        time.sleep(answer.delay)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        for name, value in (headers | answer.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Web:
    """Every host with a route resolves to 127.0.0.1, unless `addresses` says otherwise."""

    def __init__(self):
        self.routes = {}
        self.addresses = {}
        self.hits = []
        self.lookups = []
        self.is_down = False
        self.refused = []
        self.closing = threading.Event()
        self._servers = []
        self.port = self.listen("127.0.0.1", 0)
        self._dns = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._dns.bind(("127.0.0.1", 0))
        self.dns_server = f"127.0.0.1:{self._dns.getsockname()[1]}"
        threading.Thread(target=self._answer_lookups, daemon=True).start()

    def listen(self, address, port, tls=None):
        server = _Server((address, port), _Handler)
        server.web = self
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        self._servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return server.server_address[1]

    def close(self):
        self.closing.set()
        with suppress(OSError):  # wakes the thread that is waiting on it
            self._dns.shutdown(socket.SHUT_RDWR)
        self._dns.close()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def url(self, host, path="/"):
        return f"http://{host}:{self.port}{path}"

    def anchors(self, *hosts):
        return "".join(f'<a href="{self.url(host)}">→</a> ' for host in hosts)

    def add(self, host, routes):
        self.routes.setdefault(host, {}).update(routes)

    def site(self, host, *links, title=None, text="", head=""):
        self.add(host, {"/": page(title or host, f"<p>{text}</p>{self.anchors(*links)}", head)})

    def stall(self, _):
        self.closing.wait(120)

    def asked(self, host=None, path=None):
        return [h for h in self.hits if host in (None, h.host) and path in (None, h.path)]

    def _answer_lookups(self):
        with suppress(OSError):
            while True:
                data, client = self._dns.recvfrom(512)
                if not data:
                    return
                question = DNSRecord.parse(data)
                name = str(question.q.qname).rstrip(".").lower()
                self.lookups.append(name)
                reply = question.reply()
                known = name in self.routes or "*" in self.routes
                address = self.addresses.get(name, "127.0.0.1" if known else None)
                if address is None:
                    reply.header.rcode = RCODE.NXDOMAIN
                elif question.q.qtype == (QTYPE.AAAA if ":" in address else QTYPE.A):
                    record = AAAA(address) if ":" in address else A(address)
                    reply.add_answer(RR(question.q.qname, question.q.qtype, rdata=record))
                self._dns.sendto(reply.pack(), client)
