"""Who may read, and who may write."""

import hmac
import secrets
from collections import deque
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

from aggregator import limits
from aggregator.errors import InputError, Message
from aggregator.urls import parse_url
from aggregator.web.guesses import Guesses

PASS_COOKIE = "aggregator_pass"
KNOWN_COOKIE = "aggregator_known"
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


class Locked(web.HTTPForbidden):
    """The token would allow this."""


class TooManyGuesses(web.HTTPTooManyRequests):
    def __init__(self, seconds: int) -> None:
        self.message = Message(
            "Too many wrong tokens. Try again in {seconds} seconds.", seconds=seconds
        )
        super().__init__(text=self.message, headers={"Retry-After": str(seconds)})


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
        # Cookies are random: one made from the token would be another way to test a guess.
        self._passes: deque[str] = deque(maxlen=limits.UNLOCKED_BROWSERS)
        self.known_mark = secrets.token_hex()
        """Marks the browsers that were once unlocked, which a stranger's guesses don't hold up."""
        self._guesses, self._known_guesses = Guesses(), Guesses()

    def answers_to(self, host_header: str) -> bool:
        """Another site can point its own name at this server, but can't pose as an address."""
        name = _host_name(host_header)
        return name in self._names or _address(name.strip("[]")) is not None

    def accepts(self, request: web.Request, token: str) -> bool:
        """After too many wrong tokens, even the right one has to wait."""
        is_known = _has_cookie(request, KNOWN_COOKIE, self.known_mark)
        guesses = self._known_guesses if is_known else self._guesses
        guesser = _network(request.remote or "")
        if seconds := guesses.wait(guesser):
            raise TooManyGuesses(seconds)
        is_right = self.needs_token and hmac.compare_digest(_encoded(token), self._token)
        if not is_right:
            guesses.count_wrong(guesser)
        return is_right

    def admits_writer(self, request: web.Request) -> bool:
        if not self.needs_token:
            return self.is_local
        if self._pass_of(request):
            return True
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.accepts(request, token)

    def new_pass(self) -> str:
        self._passes.append(secrets.token_hex())
        return self._passes[-1]

    def revoke_pass(self, request: web.Request) -> None:
        if shown := self._pass_of(request):
            self._passes.remove(shown)

    def _pass_of(self, request: web.Request) -> str | None:
        return next((one for one in self._passes if _has_cookie(request, PASS_COOKIE, one)), None)


ACCESS = web.AppKey("access", Access)
OWN_HEADERS = web.ResponseKey("own headers", dict[str, str])
"""Security headers that one response sets in place of the usual ones."""
_MAY_WRITE = web.RequestKey("may write", bool)


def may_write(request: web.Request) -> bool:
    return bool(request.get(_MAY_WRITE))


def require_writer(request: web.Request) -> None:
    if may_write(request):
        return
    if request.app[ACCESS].needs_token:
        raise Locked(text="Changes need the token.")
    raise web.HTTPForbidden(text="This directory is read-only.")


@web.middleware
async def admit_writers(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Decides once, so that a request counts as one guess."""
    request[_MAY_WRITE] = request.app[ACCESS].admits_writer(request)
    return await handler(request)


@web.middleware
async def refuse_other_sites(request: web.Request, handler: Handler) -> web.StreamResponse:
    if not request.app[ACCESS].answers_to(request.headers.get("Host", "")):
        raise web.HTTPForbidden(text="Unknown host name. Start the server with --allow-host NAME.")
    follows_a_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if _is_from_another_site(request) and not follows_a_link:
        raise web.HTTPForbidden(text="Requests from other sites are refused.")
    return await handler(request)


async def add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS | response.get(OWN_HEADERS, {}))
    if request.app[ACCESS].needs_token and may_write(request):
        response.headers["Cache-Control"] = "no-store"  # or Back would show notes after locking


def _has_cookie(request: web.Request, name: str, value: str) -> bool:
    return hmac.compare_digest(_encoded(request.cookies.get(name, "")), value.encode())


def _network(remote: str) -> str:
    """One IPv6 user has a whole /64 to choose addresses from."""
    address = _address(remote)
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return remote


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
