"""The first worker's side: starting the others, and passing their items on to the feeds."""

import asyncio
import json
import logging
import pickle
from typing import Any, NamedTuple

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from aggregator import system
from aggregator.store.directory import listings
from aggregator.store.queue.recorder import Recorder, RunCounts

logger = logging.getLogger(__name__)

_LONGEST_LINE = 2**26


class _Begun(NamedTuple):
    site: int
    fetched_at: str
    is_revisit: bool


class WorkerPool:
    def __init__(self, crawler: Crawler, recorder: Recorder) -> None:
        self._crawler = crawler
        self._recorder = recorder
        self._processes: list[asyncio.subprocess.Process] = []
        self._listeners: list[asyncio.Task[None]] = []

    async def start(self, workers: int, run: int) -> None:
        own = self._crawler.settings
        settings = {  # not copy_to_dict(), which turns a class that is a key into its repr
            name: dict(value) if isinstance(value, BaseSettings) else value
            for name, value in own.items()
            if own.getpriority(name)
        }
        settings |= {
            "FEEDS": {},
            "LOG_LEVEL": "WARNING",
            "LOG_FILE_APPEND": True,
            "STATS_DUMP": False,
        }
        settings |= {name: 0 for name in settings if str(name).startswith("CLOSESPIDER_")}
        for _ in range(workers - 1):
            process = await system.start_module("aggregator.workers.process", limit=_LONGEST_LINE)
            assert process.stdin
            process.stdin.write(pickle.dumps((settings, {"_joins_run": (run, workers)})))
            self._processes.append(process)
            self._listeners.append(asyncio.create_task(self._listen(process)))

    def stop(self) -> None:
        for process in self._processes:
            assert process.stdin
            process.stdin.close()

    async def wait(self) -> None:
        await asyncio.gather(*self._listeners)

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        under_way: dict[str, _Begun] = {}
        heard, reported = RunCounts(), None
        while (line := await process.stdout.readline()).endswith(b"\n"):
            match json.loads(line):
                case ["begun", domain, *details]:
                    under_way[domain] = _Begun(*details)
                case ["ended", domain, item]:
                    begun = under_way.pop(domain, None)
                    if begun is None:  # a pipeline has taken its name, so we can't keep track
                        under_way.clear()
                    if item is not None:
                        await self._feed(item, heard, is_revisit=bool(begun and begun.is_revisit))
                case ["counts", values]:
                    reported = RunCounts(**values)
        if reported is None:
            await self._feed_untold(list(under_way.values()), heard)
        self._recorder.counts.add(reported or heard)
        if await process.wait():
            logger.warning("A worker has ended early. The others take over its sites")

    async def _feed_untold(self, under_way: list[_Begun], counts: RunCounts) -> None:
        """A killed worker may have stored these, and then nobody will read them again."""
        records = listings.records_of(self._recorder.db, [begun.site for begun in under_way])
        for site, fetched_at, is_revisit in under_way:
            if site in records and records[site]["fetched_at"] == fetched_at:
                await self._feed(records[site], counts, is_revisit=is_revisit)

    async def _feed(self, item: Any, counts: RunCounts, *, is_revisit: bool) -> None:
        counts.count(is_revisit=is_revisit)
        await self._crawler.signals.send_catch_log_async(
            signals.item_scraped, item=item, response=None, spider=self._crawler.spider
        )
