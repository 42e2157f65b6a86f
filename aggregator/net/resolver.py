"""Names to addresses, under the address check."""

import asyncio
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from queue import Empty, SimpleQueue

import aiodns

from aggregator.net.addresses import Address, AddressGuard, as_address, is_localhost
from aggregator.net.messages import Busy, UnknownHost

_REMEMBER_SECONDS = 30
_REMEMBER_HOSTS = 1000
_IDLE_THREAD_SECONDS = 5
_LOOPBACK = [ip_address("127.0.0.1"), ip_address("::1")]


class GuardedResolver:
    """Asks the system's resolver, or else the DNS `servers`."""

    def __init__(self, guard: AddressGuard, servers: Sequence[str] = ()) -> None:
        self._guard = guard
        self._dns = aiodns.DNSResolver(list(servers)) if servers else None
        self._system = _SystemResolver()
        self._recent: dict[str, tuple[float, list[Address]]] = {}

    async def addresses(
        self, host: str, port: int, timeout: float | None = None
    ) -> Sequence[Address]:
        """Raises TimeoutError if DNS has not answered in time."""
        if not (addresses := self._known(host)):
            async with asyncio.timeout(timeout):
                addresses = await self._look_up(host)
        return self._guard.permitted(host, port, addresses)

    async def close(self) -> None:
        if self._dns:
            await self._dns.close()

    def _known(self, host: str) -> list[Address]:
        if literal := as_address(host):
            return [literal]
        if is_localhost(host):
            return _LOOPBACK
        expires, addresses = self._recent.get(host, (0.0, []))
        return addresses if expires > time.monotonic() else []

    async def _look_up(self, host: str) -> list[Address]:
        try:
            answers = await (_ask_servers(self._dns, host) if self._dns else self._system.ask(host))
        except UnknownHost:
            self._recent.clear()  # if DNS itself is down, remembered answers would hide it
            raise
        if len(self._recent) >= _REMEMBER_HOSTS:
            del self._recent[next(iter(self._recent))]
        addresses = [ip_address(answer) for answer in dict.fromkeys(answers)]
        self._recent[host] = (time.monotonic() + _REMEMBER_SECONDS, addresses)
        return addresses


async def _ask_servers(dns: aiodns.DNSResolver, host: str) -> list[str]:
    try:
        answer = await dns.getaddrinfo(host, socket.AF_UNSPEC, type=socket.SOCK_STREAM)
    except aiodns.error.DNSError as error:
        code, reason = error.args
        raise UnknownHost(reason, is_temporary=code == aiodns.error.ARES_ETIMEOUT) from None
    if not answer.nodes:
        raise UnknownHost("the name has no address")
    return [node.addr[0].decode() for node in answer.nodes]


class _SystemResolver:
    """As many daemon threads as it takes: slow lookups would fill a pool, and hold up our exit."""

    def __init__(self) -> None:
        self._questions = SimpleQueue[tuple[str, asyncio.Future[list[str]]]]()
        self._idle: list[None] = []  # a token for each thread that waits for a question

    async def ask(self, host: str) -> list[str]:
        answer = asyncio.Future[list[str]]()
        if not self._take_idle():
            try:
                threading.Thread(target=self._serve, daemon=True).start()
            except RuntimeError:
                raise Busy("the system allows no more threads for DNS lookups") from None
        self._questions.put((host, answer))
        return await answer

    def _take_idle(self) -> bool:
        try:
            self._idle.pop()
        except IndexError:
            return False
        return True

    def _serve(self) -> None:
        while True:
            try:
                host, answer = self._questions.get(timeout=_IDLE_THREAD_SECONDS)
            except Empty:
                if self._take_idle():  # or else a question is on its way
                    return
                continue
            outcome = _ask_system(host)
            self._idle.append(None)
            with suppress(RuntimeError):  # the loop has closed meanwhile
                answer.get_loop().call_soon_threadsafe(_settle, answer, outcome)


def _ask_system(host: str) -> list[str] | UnknownHost:
    try:
        found = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    except OSError as error:
        return UnknownHost(str(error.strerror), is_temporary=error.errno == socket.EAI_AGAIN)
    return [str(address[0]) for *_, address in found]


def _settle(answer: asyncio.Future[list[str]], outcome: list[str] | UnknownHost) -> None:
    if answer.cancelled():
        return
    if isinstance(outcome, UnknownHost):
        answer.set_exception(outcome)
    else:
        answer.set_result(outcome)
