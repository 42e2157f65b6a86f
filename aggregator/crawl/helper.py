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
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from queue import PriorityQueue
from typing import Any, TypeVar

from aggregator.crawl.channel import Channel, pickled, read_messages, write_message
from aggregator.crawl.links import Page, Unparsed, to_page
from aggregator.net.messages import Reply
from aggregator.system import calm_garbage_collector
from aggregator.text.analyzer import Analyzer
from aggregator.text.feeds import Feed, parse_feed

logger = logging.getLogger(__name__)

T = TypeVar("T")

# A small crawl is over before a second process pays. A larger one starts it before it ranks its
# first site, so that only one of the two loads the dictionaries.
_PAGES_BEFORE_START = 100
_SITES_BEFORE_START = 10
_SMALL_PAGE_BYTES = 1000  # as an error's is, which costs less to parse than to send
_MOST_WAITING = 150  # past this the helper is the slower of the two, and we parse a share
_LARGE_PAGE_BYTES = 2**20  # each page that waits for the helper is held in three copies
_READY = b"ready"


@dataclass(slots=True)
class Outlook:
    """How large the crawl looks to become."""

    room_for_links: int = 0
    """How many of the sites that pages link to the run may go on to."""
    sites: int = 0
    pages: int = 0
    links: int = 0

    @property
    def is_large(self) -> bool:
        sites = self.sites + min(self.links, self.room_for_links)
        return sites >= _SITES_BEFORE_START or self.pages >= _PAGES_BEFORE_START


class HelperProcess:
    """Gives the results that this process would, and leaves the work to it while not running."""

    def __init__(self, analyzer: Analyzer, *, has_spare_core: bool) -> None:
        self._analyzer = analyzer
        self._may_start, self._is_ready = has_spare_core, False
        self.outlook = Outlook()
        self._channel: Channel | None = None
        self._numbers = count()
        self._unsent: list[tuple[int, object, object]] = []
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    def expect(self, sites: int) -> None:
        """So that it can get ready while the first pages are on their way."""
        self.outlook.sites += sites
        self._start_if_it_pays()

    async def parse(self, reply: Reply, with_lists: bool = True) -> Page:
        if self._has_room_for(reply):
            page, has_source = await self.call(_parse, reply, with_lists)
            page.document.source = Unparsed(reply) if has_source else None
            return page
        page = to_page(reply, with_lists=with_lists)
        if self._may_start:
            self.outlook.pages += 1
            self.outlook.links += len(page.other_sites)
            self._start_if_it_pays()
        return page

    async def parse_feed(self, reply: Reply, summaries: int) -> Feed | None:
        if not self._has_room_for(reply):
            return parse_feed(reply.text(), summaries)
        return await self.call(_parse_feed, reply, summaries)

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(analyzer, *arguments)`."""
        if self._channel:
            number, answer = next(self._numbers), asyncio.Future[T | None]()
            if not self._unsent:  # one message for all that this round of the event loop asks
                asyncio.get_running_loop().call_soon(self._send)
            self._unsent.append((number, function, arguments))
            self._waiting[number] = answer
            if (result := await answer) is not None:
                return result
        return function(self._analyzer, *arguments)  # also to raise what the helper ran into

    def close(self) -> None:
        self._may_start = self._is_ready = False
        if self._channel:
            self._channel.close()
            self._channel = None
        for number in list(self._waiting):
            self._answer(number, None)

    def _has_room_for(self, reply: Reply) -> bool:
        is_free = self._is_ready and len(self._waiting) < _MOST_WAITING
        return is_free and _SMALL_PAGE_BYTES < len(reply.body) <= _LARGE_PAGE_BYTES

    def _start_if_it_pays(self) -> None:
        if not (self._may_start and self.outlook.is_large):
            return
        self._may_start = False
        loop = asyncio.get_running_loop()

        def on_message(message: bytes | None) -> None:
            with suppress(RuntimeError):  # the crawl is over
                loop.call_soon_threadsafe(self._receive, message)

        try:
            self._channel = Channel(__name__, on_message)
        except OSError as error:
            logger.info("Crawling without a helper process: %r", error)
        else:
            self._channel.send(pickled(self._analyzer))

    def _send(self) -> None:
        jobs, self._unsent = self._unsent, []
        try:
            if self._channel:
                self._channel.send(pickled(jobs))
        except Exception:  # a pipeline has put in something that can't be pickled
            for number, *_ in jobs:
                self._answer(number, None)

    def _receive(self, message: bytes | None) -> None:
        if not self._channel:
            return
        if message is None:
            self._give_up()
        elif message == _READY:
            self._is_ready = True
        else:
            try:
                self._answer(*pickle.loads(message))
            except Exception:  # nothing says whose answer it was, who would wait for ever
                self._give_up()

    def _give_up(self) -> None:
        logger.warning("The helper process has ended, so the crawl goes on without it")
        self.close()

    def _answer(self, number: int, result: object) -> None:
        if (waiting := self._waiting.pop(number, None)) and not waiting.cancelled():
            waiting.set_result(result)


def _parse(_: Analyzer, reply: Reply, with_lists: bool) -> tuple[Page, bool]:
    """The page without its reply, which the crawl still has, and whether it needs that."""
    page = to_page(reply, with_lists=with_lists).with_links_found()
    source, page.document.source = page.document.source, None
    return page, source is not None


def _parse_feed(_: Analyzer, reply: Reply, summaries: int) -> Feed | None:
    return parse_feed(reply.text(), summaries)


def _load_dictionaries(analyzer: Any) -> None:
    analyzer.analyze("词典", "Dictionaries, 词典")


def _serve() -> None:
    messages = map(pickle.loads, read_messages(sys.stdin.buffer))
    analyzer, answer = next(messages, None), _READY
    with suppress(Exception):  # the crawl reports it, at its first site
        _load_dictionaries(analyzer)
    jobs: PriorityQueue[Any] = PriorityQueue()
    threading.Thread(target=_queue_jobs, args=(messages, jobs), daemon=True).start()
    calm_garbage_collector()
    with suppress(OSError):
        while True:
            write_message(sys.stdout.buffer, answer)
            _, number, function, arguments = jobs.get()
            try:
                answer = pickled((number, function(analyzer, *arguments)))
            except Exception:
                answer = pickled((number, None))
    os._exit(0)  # without a last flush, which would fail


def _queue_jobs(messages: Iterator[Any], jobs: PriorityQueue[Any]) -> None:
    with suppress(Exception):  # the crawl does the work if we end
        for number, function, arguments in chain.from_iterable(messages):
            # The pipelines go first: they hold few items, which must not wait behind many pages.
            is_parsing = function.__name__ in (_parse.__name__, _parse_feed.__name__)
            jobs.put((is_parsing, number, function, arguments))
    os._exit(0)


if __name__ == "__main__":
    _serve()
