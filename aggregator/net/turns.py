"""Taking turns at a server. Nothing is kept for one that nobody is waiting for."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aggregator.net.messages import Busy

MOST_WAITING = 100
# A stalled site must not close the way to the thousands that share its server.
LONGEST_TURN_SECONDS = 5.0


@dataclass(slots=True)
class _Line:
    places: asyncio.Semaphore
    length: int = 0


class Turns:
    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._lines: dict[Hashable, _Line] = {}

    @asynccontextmanager
    async def take(self, server: Hashable, *, newcomer: bool = False) -> AsyncIterator[None]:
        """Wait for a turn. A `newcomer`, who loses nothing by leaving, is sent off a long line."""
        line = self._lines.get(server)
        if line is None:
            line = self._lines[server] = _Line(asyncio.Semaphore(self._at_once))
        if newcomer and line.length >= MOST_WAITING:
            raise Busy
        line.length += 1
        try:
            await line.places.acquire()
            loop = asyncio.get_running_loop()
            over = loop.create_future()
            over.add_done_callback(lambda _: line.places.release())
            timer = loop.call_later(LONGEST_TURN_SECONDS, over.cancel)
            try:
                yield
            finally:
                timer.cancel()
                over.cancel()
        finally:
            line.length -= 1
            if not line.length:
                del self._lines[server]
