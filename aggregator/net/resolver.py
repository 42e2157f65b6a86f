"""Names to addresses, under the address check."""

import asyncio
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from ipaddress import ip_address
from queue import Empty, SimpleQueue

import aiodns

from aggregator.net.addresses import Address, AddressGuard, as_address, is_localhost
from aggregator.net.messages import Busy, UnknownHost

_REMEMBER_SECONDS = 30
_REMEMBER_HOSTS = 1000
_IDLE_THREAD_SECONDS = 1
_LOOPBACK = [ip_address("127.0.0.1"), ip_address("::1")]


class GuardedResolver:
    """Asks the system's resolver, or else the DNS `servers`."""

    def __init__(self, guard: AddressGuard, servers: Sequence[str] = ()) -> None:
        self._guard = guard
        self._dns = aiodns.DNSResolver(list(servers)) if servers else None
        self._system = _SystemResolver()
        self._recent: dict[str, tuple[float, list[Address]]] = {}

    async def addresses(self, host: str, port: int) -> Sequence[Address]:
        return self._guard.permitted(host, port, await self._look_up(host))

    async def close(self) -> None:
        if self._dns:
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
        self._questions = SimpleQueue[tuple[str, Future[list[str]]]]()
        self._idle = threading.Semaphore(0)

    async def ask(self, host: str) -> list[str]:
        answer = Future[list[str]]()
        answer.set_running_or_notify_cancel()
        if not self._idle.acquire(blocking=False):
            try:
                threading.Thread(target=self._serve, daemon=True).start()
            except RuntimeError:
                raise Busy("the system allows no more threads for DNS lookups") from None
        self._questions.put((host, answer))
        return await asyncio.wrap_future(answer)

    def _serve(self) -> None:
        while True:
            try:
                host, answer = self._questions.get(timeout=_IDLE_THREAD_SECONDS)
            except Empty:
                if self._idle.acquire(blocking=False):  # or else a question is on its way
                    return
                continue
            try:
                found = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
                answer.set_result([str(address[0]) for *_, address in found])
            except OSError as error:
                is_temporary = error.errno == socket.EAI_AGAIN
                answer.set_exception(UnknownHost(str(error.strerror), is_temporary=is_temporary))
            self._idle.release()
