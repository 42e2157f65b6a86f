"""Rows on their way out: fetched side by side, and given in the site's order."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import islice

from aggregator.seeker.harvest import Harvest
from aggregator.seeker.paging import Position

_MOST_ROWS_AHEAD = 1000


@dataclass(slots=True)
class Batch:
    """Harvests that are complete."""

    harvests: list[Harvest]
    position: Position | None = None
    """Where their list goes on after them. None if it is done."""
    counts: Counter[str] = field(default_factory=Counter)
    """What they add to the run's `Tally`."""
    input: int = 0
    failure: str = ""
    """Why their input can't go on."""


Batches = AsyncGenerator[Batch]


async def in_order(sources: Iterable[Batches], at_once: int) -> Batches:
    """All of each source in turn, while the next ones work a limited way ahead."""
    waiting = map(_Ahead, sources)
    running = deque(islice(waiting, at_once))
    try:
        while running:
            while batch := await running[0].take():
                yield batch
            running.popleft()
            running.extend(islice(waiting, 1))
    finally:
        for ahead in running:
            ahead.task.cancel()
        await asyncio.gather(*(ahead.task for ahead in running), return_exceptions=True)


class _Ahead:
    def __init__(self, source: Batches) -> None:
        self._ready: asyncio.Queue[Batch | None] = asyncio.Queue()
        self._rows = 0
        self._taken = asyncio.Event()
        self.task = asyncio.create_task(self._work(source))

    async def take(self) -> Batch | None:
        """None at the end. Raises what the source raised."""
        if batch := await self._ready.get():
            self._rows -= len(batch.harvests) or 1
            self._taken.set()
        else:
            await self.task
        return batch

    async def _work(self, source: Batches) -> None:
        try:
            async with aclosing(source):
                async for batch in source:
                    self._ready.put_nowait(batch)
                    self._rows += len(batch.harvests) or 1
                    while self._rows >= _MOST_ROWS_AHEAD:
                        self._taken.clear()
                        await self._taken.wait()
        finally:
            self._ready.put_nowait(None)
