"""Stopping a request's work when the user no longer waits for it."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from aiohttp import web

from aggregator.errors import Message
from aggregator.learning.editing.errors import BuilderError

Result = TypeVar("Result")
_LOOK_SECONDS = 0.2


class Tickets:
    """The work under way, by the tickets that the page gave it."""

    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[Any], str] = {}

    async def run(
        self, request: web.Request, ticket: str, work: Coroutine[Any, Any, Result]
    ) -> Result:
        """Until it is done, its ticket is cancelled, or the browser hangs up."""
        task = asyncio.create_task(work)
        self._tasks[task] = ticket
        try:
            # aiohttp tells of a hang-up only by cancelling every handler, those that write too.
            while task in self._tasks and not task.done() and request.transport:
                await asyncio.wait([task], timeout=_LOOK_SECONDS)
        finally:
            self._tasks.pop(task, None)
            task.cancel()
        await asyncio.wait([task])
        if task.cancelled():
            raise BuilderError("cancelled", Message("Cancelled."))
        return task.result()

    def cancel(self, ticket: str) -> None:
        self._tasks = {task: own for task, own in self._tasks.items() if own != ticket}
