"""Taking turns at a server. Nothing is kept for one that nobody is waiting for."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from aggregator.net.messages import Busy

MOST_WAITING = 100
# A stalled site must not close the way to the thousands that share its server.
LONGEST_HOLD_SECONDS = 5.0


@dataclass(slots=True)
class _Line:
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    served: set[asyncio.Future[None]] = field(default_factory=set)


class Limiter:
    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self._lines: dict[Hashable, _Line] = {}

    @asynccontextmanager
    async def take(self, server: Hashable, *, newcomer: bool = False) -> AsyncIterator[None]:
        """Wait for a turn. A `newcomer`, who loses nothing by leaving, is sent off a long line."""
        line = self._lines.setdefault(server, _Line())
        if newcomer and len(line.waiting) >= MOST_WAITING:
            raise Busy
        loop = asyncio.get_running_loop()
        line.waiting.append(turn := loop.create_future())
        self._move_up(server, line)
        timer = None
        try:
            await turn
            timer = loop.call_later(LONGEST_HOLD_SECONDS, self._move_up, server, line, turn)
            yield
        finally:
            if timer:
                timer.cancel()
            self._move_up(server, line, turn)

    def _move_up(self, server: Hashable, line: _Line, ended: object = None) -> None:
        line.served -= {ended}
        while line.waiting and len(line.served) < self.at_once:
            if not (turn := line.waiting.popleft()).cancelled():
                line.served.add(turn)
                turn.set_result(None)
        if not line.served and self._lines.get(server) is line:
            del self._lines[server]


Exchange = Callable[[Mapping[int, str]], Collection[int]]
"""Takes the server of each ticket that we hold, by its number. Gives those whose turn it is."""


class SharedLimiter:
    seconds_between_exchanges = 0.1

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._numbers = count()
        self._servers: dict[int, str] = {}
        self._waiting: dict[int, asyncio.Future[None]] = {}
        self._exchanging: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def take(self, server: str) -> AsyncIterator[None]:
        number, loop = next(self._numbers), asyncio.get_running_loop()
        self._servers[number] = server
        turn = self._waiting[number] = loop.create_future()
        if not self._exchanging or self._exchanging.done():
            self._exchanging = asyncio.create_task(self._keep_exchanging())
        timer = None
        try:
            await turn
            timer = loop.call_later(LONGEST_HOLD_SECONDS, self._give_back, number)
            yield
        finally:
            if timer:
                timer.cancel()
            self._give_back(number)

    def close(self) -> None:
        if self._exchanging:
            self._exchanging.cancel()

    def _give_back(self, number: int) -> None:
        self._servers.pop(number, None)
        self._waiting.pop(number, None)

    async def _keep_exchanging(self) -> None:
        told: dict[int, str] = {}
        try:
            while told or self._servers:
                if self._waiting or told != self._servers:
                    told = dict(self._servers)
                    for number in self._exchange(told):
                        if (turn := self._waiting.pop(number, None)) and not turn.done():
                            turn.set_result(None)
                await asyncio.sleep(self.seconds_between_exchanges)
        except Exception as error:
            for turn in self._waiting.values():
                if not turn.done():
                    turn.set_exception(error)
