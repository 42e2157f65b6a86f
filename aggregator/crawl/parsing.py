"""A reply to a page. In a large crawl that is half of the work, so it gets its own core."""

import asyncio
import logging
import os
import pickle
import re
import sys
import threading
from collections import deque
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from aggregator.crawl.links import Page
from aggregator.net.messages import BadPage, Reply
from aggregator.strings import one_line
from aggregator.system import calm_garbage_collector, start_module
from aggregator.text.analyzer import Analyzer
from aggregator.text.markup import parse_html

logger = logging.getLogger(__name__)

_PAGE_TYPES = ("text/html", "application/xhtml", "text/plain", "application/octet-stream")
_FOR_ANOTHER_ROBOT = re.compile(r"\s*(?!aggregator|max-|unavailable_after)[\w-]+\s*:")
_PAGES_BEFORE_HELP = 100  # a small crawl is over before a second process pays
_MOST_WAITING = 70  # past this the helper is the slower of the two, and we take a share
_LENGTH_BYTES = 8


def to_page(reply: Reply) -> Page:
    kind = reply.content_type.partition(";")[0].strip().lower()
    if kind and not kind.startswith(_PAGE_TYPES):
        raise BadPage(f"not a web page: {one_line(kind)[:60]}")
    markup = reply.text()
    if markup.count("\0", 0, 1000) > 10:
        raise BadPage("not a web page: binary data")
    document = parse_html(markup)
    for line in reply.headers.get("x-robots-tag", "").lower().splitlines():
        if not _FOR_ANOTHER_ROBOT.match(line):
            document.robots += "," + line.replace("aggregator:", "")
    return Page(reply.url, document)


class Parser:
    """`to_page`, in a helper process where there is one.

    Not a ProcessPoolExecutor, whose workers import Scrapy again and outlive a killed parent.
    This one ends when its input does.
    """

    def __init__(self, analyzer: Analyzer | None = None) -> None:
        """Without an `analyzer` to give it, no helper is started."""
        self._analyzer = analyzer
        self._until_help = _PAGES_BEFORE_HELP if analyzer else -1
        self._helper: asyncio.Task[None] | None = None
        self._input: asyncio.StreamWriter | None = None
        self._waiting: deque[asyncio.Future[Page | None]] = deque()

    async def parse(self, reply: Reply, *, is_home: bool) -> Page:
        self._until_help -= 1
        if self._until_help == 0:
            self._helper = asyncio.create_task(self._keep_helper())
        if self._input and not self._input.is_closing() and len(self._waiting) < _MOST_WAITING:
            answer: asyncio.Future[Page | None] = asyncio.Future()
            self._waiting.append(answer)
            self._input.write(_framed((reply, is_home)))
            if page := await answer:
                return page
        return to_page(reply)  # also where the helper met an error, so that it is raised here

    def close(self) -> None:
        if self._helper:
            self._helper.cancel()

    async def _keep_helper(self) -> None:
        try:
            process = await start_module(__name__)
        except (OSError, NotImplementedError) as error:
            logger.info("Parsing without a helper process: %r", error)
            return
        assert process.stdin and process.stdout
        try:
            process.stdin.write(_framed(self._analyzer))
            await process.stdout.readexactly(1)  # it has started
            self._input = process.stdin
            while True:
                size = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
                self._answer(pickle.loads(await process.stdout.readexactly(size)))
        except (asyncio.IncompleteReadError, OSError):
            logger.warning("The parsing process has ended, so the crawl goes on without it")
        finally:
            self._input = None
            process.stdin.close()
            while self._waiting:
                self._answer(None)

    def _answer(self, page: Page | None) -> None:
        if not (waiting := self._waiting.popleft()).cancelled():
            waiting.set_result(page)


def _framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _help() -> None:
    requests: SimpleQueue[Any] = SimpleQueue()
    # Read ahead, or we would stand idle whenever the crawl is too busy to fill the pipe.
    threading.Thread(target=_receive, args=(requests,), daemon=True).start()
    sys.setswitchinterval(0.001)
    analyzer, answer = requests.get(), b"!"
    calm_garbage_collector()
    with suppress(OSError):
        while True:
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()
            reply, is_home = requests.get()
            try:
                page = to_page(reply).with_links_found()
                if is_home:
                    analyzer.prepare(page.document)
                answer = _framed(page)
            except Exception:
                answer = _framed(None)
    os._exit(0)  # without a last flush, which would fail


def _receive(requests: "SimpleQueue[Any]") -> None:
    read = sys.stdin.buffer.read
    try:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # the crawl has gone
            while True:
                requests.put(pickle.loads(read(int.from_bytes(read(_LENGTH_BYTES)))))
    finally:
        os._exit(0)


if __name__ == "__main__":
    _help()
