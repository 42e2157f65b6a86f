"""One HTTP exchange, within limits of address, load, time and size."""

import asyncio
import os
import ssl
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from functools import cached_property

import aiohttp
import certifi
from yarl import URL

from aggregator import limits
from aggregator.net.addresses import AddressGuard, GuardedResolver
from aggregator.net.limiter import Limiter, SharedLimiter
from aggregator.net.messages import (
    FetchError,
    NotListening,
    Query,
    Reply,
    TimedOut,
    UnknownHost,
    Unreachable,
)
from aggregator.urls import is_web_host

_MEDIA = ("audio/", "font/", "image/", "video/", "application/pdf", "application/zip")
_GATEWAY_ERRORS = {502, 503, 504}
_EXCHANGES_PER_SECOND = 100  # by all workers together, since each is a transaction


class HttpClient:
    def __init__(
        self, guard: AddressGuard, timeout: float, verify: bool, dns_servers: Sequence[str]
    ) -> None:
        self._guard = guard
        self._timeout = timeout
        self._verify = verify
        self._resolver = GuardedResolver(guard, dns_servers)
        self._limiter = Limiter(limits.REQUESTS_PER_ADDRESS)
        self._tickets: SharedLimiter | None = None
        self._direct = _session(self._resolver)
        self._proxied = _session(aiohttp.ThreadedResolver())  # the user's own proxy is exempt

    async def send(self, query: Query, proxy: str | None = None) -> Reply:
        url = URL(str(query.url), encoded=True)
        seconds = query.timeout or self._timeout
        try:
            async with asyncio.timeout(seconds):
                server = await self._checked_server(url, proxied=bool(proxy))
            # A visit opens with robots.txt, so that is where it can be put off at no cost.
            async with (
                self._limiter.take(server, may_refuse=query.url.path == "/robots.txt"),
                self._tickets.take(str(server)) if self._tickets else nullcontext(),
            ):
                return await self._exchange(query, url, proxy, seconds)
        except TimeoutError:
            raise TimedOut(f"timeout: no answer in {seconds:g} seconds") from None
        except (aiohttp.ClientError, OSError) as error:
            raise _explain(error, proxied=bool(proxy)) from None

    def share_limits(self, workers: int, tickets: SharedLimiter) -> None:
        """Keep to this process's part of an address's load, or to `tickets` if that is none."""
        share = limits.REQUESTS_PER_ADDRESS // workers
        self._limiter.at_once = share or limits.REQUESTS_PER_ADDRESS
        self._tickets = None if share else tickets
        tickets.seconds_between_exchanges = workers / _EXCHANGES_PER_SECOND

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()
        await self._resolver.close()

    async def _checked_server(self, url: URL, *, proxied: bool) -> Hashable:
        host, port = url.raw_host or "", url.port or 0
        try:
            return min(await self._resolver.addresses(host, port), key=lambda a: a.packed)
        except UnknownHost:
            # Behind a proxy there may be no DNS at all. A name like `intranet` stays out.
            if proxied and (is_web_host(host) or self._guard.is_named(host, port)):
                return host
            raise

    async def _exchange(self, query: Query, url: URL, proxy: str | None, seconds: float) -> Reply:
        headers = dict(query.headers)
        proxy_headers = {}
        # A tunnel would carry this header through to the site.
        if url.scheme == "https" and "Proxy-Authorization" in headers:
            proxy_headers["Proxy-Authorization"] = headers.pop("Proxy-Authorization")
        async with asyncio.timeout(seconds):
            response = await (self._proxied if proxy else self._direct).request(
                query.method,
                url,
                headers=headers,
                data=query.body or None,
                allow_redirects=False,
                proxy=proxy,
                proxy_headers=proxy_headers,
                ssl=self._tls if url.scheme == "https" and self._verify else False,
            )
        async with response:
            fields: dict[str, str] = {}
            for name, value in response.headers.items():
                name = name.lower()
                fields[name] = f"{fields[name]}\n{value}" if name in fields else value
            status = response.status
            if proxy and (
                status == 407 or (status in _GATEWAY_ERRORS and "retry-after" not in fields)
            ):
                raise Unreachable(f"HTTP {status} through the proxy")
            if not query.reads_media and fields.get("content-type", "").lower().startswith(_MEDIA):
                return Reply(query.url, status, fields, b"", truncated=True)
            most = query.max_bytes or limits.PAGE_BYTES
            body = await self._read(response, most + 1, seconds)
            return Reply(query.url, status, fields, body[:most], truncated=len(body) > most)

    async def _read(self, response: aiohttp.ClientResponse, most: int, seconds: float) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(seconds):
                while chunk := await response.content.read(min(most - len(body), 2**18)):
                    body += chunk
        except TimeoutError:
            raise FetchError(f"too slow: not complete in {seconds:g} seconds") from None
        return bytes(body)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())  # some Pythons come with no roots
        return context


def _session(resolver: aiohttp.abc.AbstractResolver) -> aiohttp.ClientSession:
    # Most hosts are asked twice and never again, so idle connections must go soon.
    connector = aiohttp.TCPConnector(
        resolver=resolver, use_dns_cache=False, limit=0, keepalive_timeout=1
    )
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        max_field_size=2**15,  # real Content-Security-Policy headers pass the default
    )


def _explain(error: Exception, *, proxied: bool) -> FetchError:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        detail = getattr(error.certificate_error, "verify_message", "not valid")
        return Unreachable(f"bad certificate: {detail}")
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return NotListening("TLS handshake failed")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Unreachable(f"HTTP {error.status} from the proxy")
    if isinstance(error, aiohttp.ClientConnectorError):
        detail = os.strerror(error.errno) if error.errno and error.errno > 0 else "no route"
        return NotListening(f"can't connect{' to the proxy' if proxied else ''}: {detail.lower()}")
    if isinstance(error, aiohttp.ClientResponseError):
        return NotListening("the answer is not valid HTTP")
    return Unreachable("the connection broke off")
