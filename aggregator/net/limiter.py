"""Limits on the requests at once to a server. Nothing is kept for an idle server."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from itertools import count

from aggregator.net.messages import Busy

MOST_WAITING = 100
_BRISK_SECONDS = 5.0  # a long queue that will be served in this time is worth joining
# A stalled site must not close the way to the thousands that share its server.
LONGEST_HOLD_SECONDS = 5.0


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
        if (queue := self.queues.get(server)) is None:
            queue = self.queues[server] = _Queue(self, server)
        elif may_refuse and queue.is_long:
            raise Busy
        return _Permit(queue)


class _Queue:
    """The requests to one server. It needs a timer only while some of them wait."""

    def __init__(self, limiter: Limiter, server: Hashable) -> None:
        self._limiter, self._server = limiter, server
        self._timer: asyncio.TimerHandle | None = None
        self._since, self._served = time.monotonic(), 0
        self.waiting: list[_Permit] = []
        self.active: dict[_Permit, float] = {}  # when each stops counting, the earliest first

    @property
    def is_long(self) -> bool:
        seconds_each = (time.monotonic() - self._since) / max(self._served, 1)
        waiting = len(self.waiting)
        return waiting >= MOST_WAITING and waiting * seconds_each > _BRISK_SECONDS

    def admit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        now = time.monotonic()
        while self.waiting:
            if len(self.active) >= self._limiter.at_once:
                oldest, until = next(iter(self.active.items()))
                if until > now:
                    self._timer = asyncio.get_running_loop().call_later(until - now, self.admit)
                    return
                del self.active[oldest]
            elif (permit := self.waiting.pop(0)).grant():
                self.active[permit] = now + LONGEST_HOLD_SECONDS
                self._served += 1
        if not self.active and self._limiter.queues.get(self._server) is self:
            del self._limiter.queues[self._server]


class _Permit:
    def __init__(self, queue: _Queue) -> None:
        self._queue = queue
        self._granted = asyncio.get_running_loop().create_future()
        queue.waiting.append(self)
        queue.admit()

    def grant(self) -> bool:
        """False if the request has been given up."""
        if self._granted.cancelled():
            return False
        self._granted.set_result(None)
        return True

    async def __aenter__(self) -> None:
        try:
            await self._granted
        except BaseException:
            await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._queue.active.pop(self, None)
        self._queue.admit()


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
