"""The store and the files, kept off the event loop."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from aiohttp import web

from aggregator.errors import StorageError
from aggregator.export.directory import Directory
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import Database

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Storage:
    """Runs queries in threads, and refreshes the output files after a change."""

    def __init__(self, db: Database, folder: Path) -> None:
        self.folder = folder
        self._db = db
        self._exporter = ThreadPoolExecutor(max_workers=1)
        self._last_refresh: Future[None] | None = None

    async def run(self, work: Callable[[Database], T]) -> T:
        """In a thread, with a connection of its own."""

        def connected() -> T:
            with self._db.another() as db, damage_reported(db.location):
                return work(db)

        return await asyncio.to_thread(connected)

    def refresh_files_soon(self) -> None:
        if self._last_refresh:
            self._last_refresh.cancel()  # if it is still waiting, the new one does its work
        self._last_refresh = self._exporter.submit(self._refresh_files)

    async def finish(self, _: web.Application) -> None:
        await asyncio.to_thread(self._exporter.shutdown)

    def _refresh_files(self) -> None:
        try:
            with self._db.another() as db:
                Directory(db, self.folder).refresh()
        except StorageError as error:
            logger.error("%s", error)


OUTPUT = web.AppKey("output", Path)
STORAGE = web.AppKey("storage", Storage)
