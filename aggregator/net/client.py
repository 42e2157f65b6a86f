"""One HTTP exchange, within limits of address, load, time and size."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial

import pycurl

from aggregator import limits
from aggregator.net.addresses import Address, AddressGuard
from aggregator.net.certificates import Authorities
from aggregator.net.chains import follow_redirects
from aggregator.net.curl_errors import MissingIssuer, UnknownCoding, UnusableLength
from aggregator.net.limiter import Limiter, SharedLimiter
from aggregator.net.line import Flow, Line
from aggregator.net.messages import LineFull, Query, Reply, TimedOut, UnknownHost
from aggregator.net.proxies import Proxy
from aggregator.net.resolver import GuardedResolver
from aggregator.net.transfer import Route, Transfer
from aggregator.urls import Url, is_web_host

_EXCHANGES_PER_SECOND = 100  # by all workers together, since each is a transaction
_REMEMBER_CHAINS = 2000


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
        self._line = Line()
        self._multi = pycurl.AsyncCurlMulti()
        self._authorities = Authorities()
        self._chains: dict[str, bytes] = {}  # for the servers that send too short a one

    async def send(self, query: Query, proxy: str | None = None) -> Reply:
        """Raises FetchError, and Busy if the fault is ours."""
        login = query.headers.get("Proxy-Authorization", "")
        via = Proxy(proxy, login) if proxy else None
        for _ in range(limits.TRIES_ON_A_FULL_LINE - 1 if query.method in ("GET", "HEAD") else 0):
            with suppress(LineFull):
                return await self._send_verified(query, via)
        return await self._send_verified(query, via)

    def share_limits(self, workers: int, tickets: SharedLimiter) -> None:
        """Keep to this process's part of an address's load, or to `tickets` if that is none."""
        share = limits.REQUESTS_PER_ADDRESS // workers
        self._limiter.at_once = share or limits.REQUESTS_PER_ADDRESS
        self._tickets = None if share else tickets
        tickets.seconds_between_exchanges = workers / _EXCHANGES_PER_SECOND

    async def close(self) -> None:
        self._line.close()
        await self._multi.aclose()
        await self._resolver.close()
        self._authorities.close()

    async def _send_verified(self, query: Query, proxy: Proxy | None) -> Reply:
        try:
            return await self._send(query, proxy)
        except MissingIssuer:
            if not await self._complete_chain(query, proxy):
                raise
        return await self._send(query, proxy)

    async def _send(self, query: Query, proxy: Proxy | None) -> Reply:
        url, seconds = query.url, query.timeout or self._timeout
        route = await self._route(url, proxy, seconds)
        server = min(route.addresses, key=lambda address: address.packed, default=url.host)
        async with (
            self._line.take(seconds) as flow,
            # A visit opens with robots.txt, so that is where it can be put off at no cost.
            self._limiter.take(server, may_refuse=url.path == "/robots.txt"),
            self._tickets.take(str(server)) if self._tickets else nullcontext(),
        ):
            self._multi.setopt(pycurl.M_MAXCONNECTS, 2 * self._line.most_at_once)
            return await self._exchange(query, route, flow)

    async def _exchange(self, query: Query, route: Route, flow: Flow) -> Reply:
        try:
            return await self._transfer(query, route, flow).reply(self._multi)
        except (UnusableLength, UnknownCoding) as error:
            if query.method != "GET":
                raise
            transfer = self._transfer(query, route, flow)
            transfer.ignore_length()
            if isinstance(error, UnknownCoding):
                transfer.ignore_coding()
        return await transfer.reply(self._multi)

    def _transfer(self, query: Query, route: Route, flow: Flow) -> Transfer:
        transfer = Transfer(query, route, self._line, flow)
        if query.url.scheme == "https":
            chain = self._chains.get(query.url.origin)
            transfer.trust((chain or self._authorities.bundle()) if self._verify else None)
        if route.proxy and route.proxy.url.startswith("https:"):
            transfer.trust_proxy(self._authorities.bundle())
        return transfer

    async def _route(self, url: Url, proxy: Proxy | None, seconds: float) -> Route:
        host, port = url.host.strip("[]"), url.port or (443 if url.scheme == "https" else 80)
        addresses: Sequence[Address] = ()
        try:
            addresses = await self._resolver.addresses(host, port, seconds)
        except TimeoutError:
            if self._line.is_full:
                raise LineFull from None
            raise TimedOut(f"timeout: no answer from DNS in {seconds:g} seconds") from None
        except UnknownHost as error:
            # Behind a proxy there may be no DNS at all. A name like `intranet` stays out.
            if not (proxy and (is_web_host(host) or self._guard.is_named(host, port))):
                if error.is_temporary and self._line.is_full:
                    raise LineFull from None
                raise
        return Route(addresses, lambda found: self._guard.permitted(host, port, [found]), proxy)

    async def _complete_chain(self, query: Query, proxy: Proxy | None) -> bool:
        """Fetch the certificates that a server leaves out, as a browser does."""
        url, seconds = query.url, query.timeout or self._timeout

        async def fetch(issuer: Url) -> bytes:
            download = partial(self._send, proxy=proxy)
            asked = Query(issuer, headers=agent, max_bytes=limits.CERTIFICATE_BYTES)
            return (await follow_redirects(download, asked)).body

        agent = {name: value for name, value in query.headers.items() if name == "User-Agent"}
        had_chain = self._chains.pop(url.origin, None)  # it may not fit any more
        route = await self._route(url, proxy, seconds)
        async with self._line.take(seconds) as flow:
            sent = await self._transfer(query, route, flow).certificates(self._multi)
        if chain := await self._authorities.complete(sent, fetch):
            self._chains[url.origin] = chain
            if len(self._chains) > _REMEMBER_CHAINS:
                del self._chains[next(iter(self._chains))]
        return bool(chain or had_chain)
