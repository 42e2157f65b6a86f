"""A second process for parsing and ranking, which are half of the work of a large crawl.

Not a ProcessPoolExecutor, whose workers import Scrapy again and outlive a killed parent.
This one ends when its input does.
"""

import asyncio
import logging
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from aggregator.crawl.links import Page, to_page
from aggregator.net.messages import Reply
from aggregator.system import calm_garbage_collector, start_module
from aggregator.text.analyzer import Analyzer
from aggregator.text.feeds import Feed, parse_feed

logger = logging.getLogger(__name__)

T = TypeVar("T")

_PAGES_BEFORE_START = 100  # a small crawl is over before a second process pays
_MOST_WAITING = 70  # past this the helper is the slower of the two, and we parse a share
_LARGE_PAGE_BYTES = 2**20  # each page that waits for the helper is held in three copies
_LENGTH_BYTES = 8


class HelperProcess:
    """Gives the results that this process would, and leaves the work to it while not running."""

    def __init__(self, analyzer: Analyzer, *, has_spare_core: bool) -> None:
        self._analyzer = analyzer
        self._has_spare_core = has_spare_core
        self._pages = self._sites = 0
        self._task: asyncio.Task[None] | None = None
        self._input: asyncio.StreamWriter | None = None
        self._numbers = count()
        self._unsent: list[tuple[int, object, object]] = []
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    def expect(self, sites: int) -> None:
        """So that it can get ready while the first pages are on their way."""
        self._sites += sites
        self._start_if_it_pays()

    async def parse(self, reply: Reply, with_lists: bool = True) -> Page:
        self._pages += 1
        self._start_if_it_pays()
        if len(self._waiting) >= _MOST_WAITING or len(reply.body) > _LARGE_PAGE_BYTES:
            return to_page(reply, with_lists=with_lists)
        return await self.call(_parse, reply, with_lists)

    async def parse_feed(self, reply: Reply, summaries: int) -> Feed | None:
        if len(self._waiting) >= _MOST_WAITING or len(reply.body) > _LARGE_PAGE_BYTES:
            return parse_feed(reply.text(), summaries)
        return await self.call(_parse_feed, reply, summaries)

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(analyzer, *arguments)`."""
        if self._input and not self._input.is_closing():
            number, answer = next(self._numbers), asyncio.Future[T | None]()
            if not self._unsent:  # one write for all that this round of the event loop asks
                asyncio.get_running_loop().call_soon(self._send)
            self._unsent.append((number, function, arguments))
            self._waiting[number] = answer
            if (result := await answer) is not None:
                return result
        return function(self._analyzer, *arguments)  # also to raise what the helper ran into

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _start_if_it_pays(self) -> None:
        is_large = max(self._pages, self._sites) >= _PAGES_BEFORE_START
        if is_large and self._has_spare_core and not self._task:
            self._task = asyncio.create_task(self._run())

    def _send(self) -> None:
        jobs, self._unsent = self._unsent, []
        try:
            if self._input and not self._input.is_closing():
                self._input.write(_framed(jobs))
        except Exception:  # a pipeline has put in something that can't be pickled
            for number, *_ in jobs:
                self._answer(number, None)

    async def _run(self) -> None:
        try:
            process = await start_module(__name__)
        except OSError as error:
            logger.info("Crawling without a helper process: %r", error)
            return
        assert process.stdin and process.stdout
        try:
            process.stdin.write(_framed(self._analyzer))
            await process.stdout.readexactly(1)  # it has started
            self._input = process.stdin
            while True:
                size = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
                self._answer(*pickle.loads(await process.stdout.readexactly(size)))
        except (asyncio.IncompleteReadError, OSError):
            logger.warning("The helper process has ended, so the crawl goes on without it")
        finally:
            self._input = None
            process.stdin.close()
            for number in list(self._waiting):
                self._answer(number, None)

    def _answer(self, number: int, result: object) -> None:
        if (waiting := self._waiting.pop(number, None)) and not waiting.cancelled():
            waiting.set_result(result)


def _parse(_: Analyzer, reply: Reply, with_lists: bool) -> Page:
    return to_page(reply, with_lists=with_lists).with_links_found()


def _parse_feed(_: Analyzer, reply: Reply, summaries: int) -> Feed | None:
    return parse_feed(reply.text(), summaries)


def _framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _serve() -> None:
    analyzer, answer = _receive(), b"!"
    jobs: PriorityQueue[Any] = PriorityQueue()
    # Read ahead, or we would stand idle whenever the crawl is too busy to fill the pipe.
    threading.Thread(target=_queue_jobs, args=(jobs,), daemon=True).start()
    sys.setswitchinterval(0.001)
    calm_garbage_collector()
    with suppress(OSError):
        while True:
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()
            _, number, function, arguments = jobs.get()
            try:
                answer = _framed((number, function(analyzer, *arguments)))
            except Exception:
                answer = _framed((number, None))
    os._exit(0)  # without a last flush, which would fail


def _queue_jobs(jobs: PriorityQueue[Any]) -> None:
    while True:
        for number, function, arguments in _receive():
            # The pipelines go first: they hold few items, which must not wait behind many pages.
            is_parsing = function.__name__ in (_parse.__name__, _parse_feed.__name__)
            jobs.put((is_parsing, number, function, arguments))


def _receive() -> Any:
    read = sys.stdin.buffer.read
    try:
        return pickle.loads(read(int.from_bytes(read(_LENGTH_BYTES))))
    except Exception:  # the crawl has gone
        os._exit(0)


if __name__ == "__main__":
    _serve()
