"""The store and the files, kept off the event loop."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from queue import Empty, Full, LifoQueue
from typing import TypeVar

from aiohttp import web

from aggregator.errors import StorageError
from aggregator.export.directory import Directory
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import Database
from aggregator.store.db.driver import Unwritable

T = TypeVar("T")
logger = logging.getLogger(__name__)

_MOST_IDLE = 2


class Storage:
    """Runs queries in threads, and refreshes the output files after a change."""

    def __init__(self, location: Path | str, folder: Path) -> None:
        self.folder = folder
        self._location = location
        self._idle = LifoQueue[Database](_MOST_IDLE)
        self._exporter = ThreadPoolExecutor(max_workers=1)
        self._last_refresh: Future[None] | None = None

    async def run(self, work: Callable[[Database], T]) -> T:
        """In a thread, with a connection of its own."""

        def connected() -> T:
            with self._connection() as db, damage_reported(db.location):
                return work(db)

        return await asyncio.to_thread(connected)

    def refresh_files_soon(self) -> None:
        if self._last_refresh:
            self._last_refresh.cancel()  # if it is still waiting, the new one does its work
        self._last_refresh = self._exporter.submit(self._refresh_files)

    async def finish(self, _: web.Application) -> None:
        await asyncio.to_thread(self._exporter.shutdown)
        while db := self._take_idle():
            db.close()

    def _connection(self) -> AbstractContextManager[Database]:
        location = self._location
        return _opened(location) if isinstance(location, Path) else self._kept_connection()

    @contextmanager
    def _kept_connection(self) -> Iterator[Database]:
        """To PostgreSQL, where a new one adds a third to the time of a search."""
        while (db := self._take_idle()) and not db.is_still_good():
            db.close()
        db = db or Database(self._location)
        try:
            yield db
        except BaseException:
            db.close()
            raise
        try:
            self._idle.put_nowait(db)
        except Full:
            db.close()

    def _take_idle(self) -> Database | None:
        try:
            return self._idle.get_nowait()
        except Empty:
            return None

    def _refresh_files(self) -> None:
        try:
            with Database(self._location) as db:
                Directory(db, self.folder).refresh()
        except StorageError as error:
            logger.error("%s", error)


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    """For one request: a connection that is left open would undo a backup that is put back."""
    try:
        db, cause = Database(path), None
    except Unwritable as error:  # the disk has filled, which need not stop the readers
        db, cause = Database.for_reading(path), error
    with db:
        try:
            yield db
        except Unwritable as error:
            raise cause or error from None


OUTPUT = web.AppKey("output", Path)
STORAGE = web.AppKey("storage", Storage)
