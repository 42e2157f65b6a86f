"""`-a workers=N`: more processes on the same crawl, under one display and one set of files.

Each extra process is this module, run with the first one's settings on its input. It ends when
that input does, and writes its items and its tally to its output.
"""

import asyncio
import json
import logging
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from itemadapter import ItemAdapter, is_item
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from aggregator import system
from aggregator.store.ledger import Tally

logger = logging.getLogger(__name__)

_LONGEST_LINE = 2**26


class Crew:
    def __init__(self, crawler: Crawler, tally: Tally) -> None:
        self._crawler = crawler
        self._tally = tally
        self._processes: list[asyncio.subprocess.Process] = []
        self._listeners: list[asyncio.Task[None]] = []

    async def hire(self, workers: int, run: int) -> None:
        own = self._crawler.settings
        settings = {
            name: value for name, value in own.copy_to_dict().items() if own.getpriority(name)
        }
        settings |= {
            "FEEDS": {},
            "LOG_LEVEL": "WARNING",
            "LOG_FILE_APPEND": True,
            "STATS_DUMP": False,
        }
        settings |= {name: 0 for name in settings if str(name).startswith("CLOSESPIDER_")}
        for _ in range(workers - 1):
            process = await system.start_module(__name__, limit=_LONGEST_LINE)
            assert process.stdin
            process.stdin.write(pickle.dumps((settings, {"_member_of": (run, workers)})))
            self._processes.append(process)
            self._listeners.append(asyncio.create_task(self._listen(process)))

    def dismiss(self) -> None:
        for process in self._processes:
            assert process.stdin
            process.stdin.close()

    async def wait(self) -> None:
        await asyncio.gather(*self._listeners)

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        while (line := await process.stdout.readline()).endswith(b"\n"):
            kind, content = json.loads(line)
            if kind == "tally":
                self._tally.add(Tally(**content))
            else:  # it has been through the pipelines, and is still owed to the feeds
                await self._crawler.signals.send_catch_log_async(
                    signals.item_scraped, item=content, response=None, spider=self._crawler.spider
                )
        if await process.wait():
            logger.warning("A worker has ended early. The others take over its sites")


def _plain(value: Any) -> Any:
    return ItemAdapter(value).asdict() if is_item(value) else str(value)


def _work() -> None:
    settings, arguments = pickle.load(sys.stdin.buffer)
    # As if typed, or the spider's own settings would win over the user's.
    process = AsyncCrawlerProcess(Settings(settings, priority="cmdline"))
    crawler = process.create_crawler("domains")

    def tell(kind: str, content: Any) -> None:
        with suppress(OSError):  # the first process has gone
            print(json.dumps([kind, content], default=_plain), flush=True)

    def item_scraped(item: Any) -> None:
        tell("item", item)

    def stop_with_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        while not (crawler.crawling and getattr(crawler.spider, "frontier", None)):
            time.sleep(0.05)
        signal.raise_signal(signal.SIGTERM)

    crawler.signals.connect(item_scraped, signals.item_scraped)
    threading.Thread(target=stop_with_input, daemon=True).start()
    process.crawl(crawler, **arguments)
    process.start()
    spider: Any = crawler.spider
    if spider and spider.frontier:
        tell("tally", asdict(spider.frontier.ledger.tally))
    os._exit(bool(process.bootstrap_failed or spider.failure))


if __name__ == "__main__":
    _work()
