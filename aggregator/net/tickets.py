"""Waiting in one line with other processes, when they are too many to share a limit out."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from itertools import count

from aggregator.net.turns import LONGEST_TURN_SECONDS

Exchange = Callable[[Mapping[int, str]], Collection[int]]
"""Takes the server of each ticket that we hold, by its number. Gives those whose turn it is."""


class Tickets:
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
            timer = loop.call_later(LONGEST_TURN_SECONDS, self._give_back, number)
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
