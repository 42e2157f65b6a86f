"""Taking turns at a server. Nothing is kept for one that nobody is waiting for."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aggregator.net.messages import Busy

MOST_WAITING = 100
# A stalled site must not close the way to the thousands that share its server.
LONGEST_TURN_SECONDS = 5.0


@dataclass(slots=True)
class _Line:
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    served: set[asyncio.Future[None]] = field(default_factory=set)


class Turns:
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
            timer = loop.call_later(LONGEST_TURN_SECONDS, self._move_up, server, line, turn)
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
