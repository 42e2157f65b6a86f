"""Limits on the requests at once to a server. Nothing is kept for an idle server."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from aggregator.net.messages import Busy

MOST_WAITING = 100
# A stalled site must not close the way to the thousands that share its server.
LONGEST_HOLD_SECONDS = 5.0


@dataclass(slots=True)
class _Queue:
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    active: set[asyncio.Future[None]] = field(default_factory=set)


@asynccontextmanager
async def _hold(permit: asyncio.Future[None], release: Callable[[], None]) -> AsyncIterator[None]:
    timer = None
    try:
        await permit
        timer = asyncio.get_running_loop().call_later(LONGEST_HOLD_SECONDS, release)
        yield
    finally:
        if timer:
            timer.cancel()
        release()


class Limiter:
    """Lets `at_once` requests to a server go ahead, in the order that they came."""

    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self.queues: dict[Hashable, _Queue] = {}

    def take(
        self, server: Hashable, *, may_refuse: bool = False
    ) -> AbstractAsyncContextManager[None]:
        """Wait for a permit. With `may_refuse`, raise Busy instead of joining a long queue."""
        queue = self.queues.setdefault(server, _Queue())
        if may_refuse and len(queue.waiting) >= MOST_WAITING:
            raise Busy
        queue.waiting.append(permit := asyncio.Future[None]())
        self._admit(server, queue)
        return _hold(permit, partial(self._admit, server, queue, permit))

    def _admit(self, server: Hashable, queue: _Queue, ended: object = None) -> None:
        queue.active -= {ended}
        while queue.waiting and len(queue.active) < self.at_once:
            if not (permit := queue.waiting.popleft()).cancelled():
                queue.active.add(permit)
                permit.set_result(None)
        if not queue.active and self.queues.get(server) is queue:
            del self.queues[server]


Exchange = Callable[[Mapping[int, str]], Collection[int]]
"""Takes the server of each ticket that we hold, by its number. Gives those that may go ahead."""


class SharedLimiter:
    """A limiter for several processes, whose queues are kept by `exchange`."""

    seconds_between_exchanges = 0.1

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._numbers = count()
        self._servers: dict[int, str] = {}
        self._waiting: dict[int, asyncio.Future[None]] = {}
        self._exchanging: asyncio.Task[None] | None = None

    def take(self, server: str) -> AbstractAsyncContextManager[None]:
        number = next(self._numbers)
        self._servers[number] = server
        permit = self._waiting[number] = asyncio.Future()
        if not self._exchanging or self._exchanging.done():
            self._exchanging = asyncio.create_task(self._keep_exchanging())
        return _hold(permit, partial(self._release, number))

    def close(self) -> None:
        if self._exchanging:
            self._exchanging.cancel()

    def _release(self, number: int) -> None:
        self._servers.pop(number, None)
        self._waiting.pop(number, None)

    async def _keep_exchanging(self) -> None:
        told: dict[int, str] = {}
        try:
            while told or self._servers:
                if self._waiting or told != self._servers:
                    told = dict(self._servers)
                    for number in self._exchange(told):
                        if (permit := self._waiting.pop(number, None)) and not permit.done():
                            permit.set_result(None)
                await asyncio.sleep(self.seconds_between_exchanges)
        except Exception as error:
            for permit in self._waiting.values():
                if not permit.done():
                    permit.set_exception(error)
