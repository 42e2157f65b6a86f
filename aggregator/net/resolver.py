"""DNS with the address check inside it, so that what was checked is what gets connected to."""

import socket
import time
from collections.abc import Sequence
from ipaddress import ip_address

from aiohttp import AsyncResolver
from aiohttp.abc import AbstractResolver, ResolveResult

from aggregator.net.addresses import Address, AddressGuard, as_address, is_localhost
from aggregator.net.messages import UnknownHost

_REMEMBER_SECONDS = 30
_REMEMBER_HOSTS = 1000
_LOOPBACK = [ip_address("127.0.0.1"), ip_address("::1")]


class GuardedResolver(AbstractResolver):
    def __init__(self, guard: AddressGuard, servers: Sequence[str] = ()) -> None:
        self._guard = guard
        self._dns = AsyncResolver(nameservers=list(servers) or None)
        self._recent: dict[str, tuple[float, list[Address]]] = {}

    async def addresses(self, host: str, port: int) -> Sequence[Address]:
        return self._guard.permitted(host, port, await self._look_up(host))

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in await self.addresses(host, port)
        ]

    async def close(self) -> None:
        await self._dns.close()

    async def _look_up(self, host: str) -> list[Address]:
        if literal := as_address(host):
            return [literal]
        if is_localhost(host):
            return _LOOPBACK
        expires, addresses = self._recent.get(host, (0.0, []))
        if expires > time.monotonic():
            return addresses
        try:
            answers = await self._dns.resolve(host, family=socket.AF_UNSPEC)
        except OSError as error:
            self._recent.clear()  # if DNS itself is down, remembered answers would hide it
            raise UnknownHost(f"DNS lookup failed: {error.strerror}") from None
        if len(self._recent) >= _REMEMBER_HOSTS:
            del self._recent[next(iter(self._recent))]
        addresses = [ip_address(answer["host"]) for answer in answers]
        self._recent[host] = (time.monotonic() + _REMEMBER_SECONDS, addresses)
        return addresses
