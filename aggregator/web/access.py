"""Who may read, and who may write."""

import hmac
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

from aggregator.errors import InputError
from aggregator.urls import parse_url

PASS_COOKIE = "aggregator_pass"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
    "Cache-Control": "private, no-cache",
}


class Access:
    """Decides which host names the server answers to, and which requests may write."""

    def __init__(self, host: str, other_names: Iterable[str], token: str) -> None:
        names = {_host_name(name) for name in other_names}
        if "" in names:
            raise InputError("--allow-host takes a name, such as blogs.example.org")
        address = _address(host)
        self.is_local = not names and (address.is_loopback if address else host == "localhost")
        self.needs_token = bool(token)
        self.is_read_only = not (self.is_local or token)
        self._names = (names | {"localhost", _host_name(host)}) - {""}
        self._token = _encoded(token)
        # Cookies reach every port of a host, so the token itself is kept out of them.
        self.browser_pass = hmac.new(self._token, b"browser pass", "sha256").hexdigest()

    def answers_to(self, host_header: str) -> bool:
        """Another site can point its own name at this server, but can't pose as an address."""
        name = _host_name(host_header)
        return name in self._names or _address(name.strip("[]")) is not None

    def is_token(self, given: str) -> bool:
        return self.needs_token and hmac.compare_digest(_encoded(given), self._token)

    def admits_writer(self, request: web.Request) -> bool:
        if not self.needs_token:
            return self.is_local
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        cookie = _encoded(request.cookies.get(PASS_COOKIE, ""))
        return self.is_token(bearer) or hmac.compare_digest(cookie, self.browser_pass.encode())


ACCESS = web.AppKey("access", Access)
OWN_HEADERS = web.ResponseKey("own headers", dict[str, str])
"""Security headers that one response sets in place of the usual ones."""


def may_write(request: web.Request) -> bool:
    return request.app[ACCESS].admits_writer(request)


def require_writer(request: web.Request) -> None:
    if not may_write(request):
        needs_token = request.app[ACCESS].needs_token
        raise web.HTTPForbidden(
            text="Changes need the token." if needs_token else "This directory is read-only."
        )


@web.middleware
async def refuse_other_sites(request: web.Request, handler: Handler) -> web.StreamResponse:
    if not request.app[ACCESS].answers_to(request.headers.get("Host", "")):
        raise web.HTTPForbidden(text="Unknown host name. Start the server with --allow-host NAME.")
    follows_a_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if _is_from_another_site(request) and not follows_a_link:
        raise web.HTTPForbidden(text="Requests from other sites are refused.")
    return await handler(request)


async def add_security_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS | response.get(OWN_HEADERS, {}))


def _is_from_another_site(request: web.Request) -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP beyond loopback, browsers send only Origin.
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host


def _host_name(authority: str) -> str:
    url = parse_url(f"http://{authority}")
    return url.host if url and not set("/@") & set(authority) else ""


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
