"""An event loop that can watch libcurl's sockets, which the default one of Windows can't."""

import asyncio
from collections.abc import Awaitable, Coroutine, Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Run(Protocol):
    def __call__(self, coroutine: Coroutine[Any, Any, T], /) -> Awaitable[T]: ...


@contextmanager
def selector_loop() -> Iterator[Run]:
    """Gives what runs a coroutine there: in this loop if it will do, or else in a thread."""
    if not isinstance(asyncio.get_running_loop(), getattr(asyncio, "ProactorEventLoop", ())):
        yield lambda coroutine: coroutine
        return
    loop = asyncio.SelectorEventLoop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield lambda coroutine: asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(coroutine, loop)
        )
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
