"""Refreshing the files in the background while a crawl runs."""

import threading
import time
from pathlib import Path

from aggregator.errors import StorageError
from aggregator.export.directory import Directory
from aggregator.store import topics
from aggregator.store.database import Database

_LEAST_REST_SECONDS = 10.0
_REST_PER_REFRESH = 10  # times as long as the last one took, so that a large store is no drag


class Refresher:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder
        self._finishing = threading.Event()
        self._thread = threading.Thread(target=self._keep_fresh, daemon=True)
        self._error: StorageError | None = None

    def start(self) -> None:
        self._thread.start()

    def check(self) -> None:
        """Raise what went wrong in the background, if anything did."""
        if self._error:
            raise self._error

    def finish(self) -> None:
        self._finishing.set()
        if self._thread.is_alive():
            self._thread.join()
        Directory(self._db, self._folder).refresh()

    def _keep_fresh(self) -> None:
        rest = _LEAST_REST_SECONDS
        try:
            while not self._finishing.wait(rest):
                started = time.monotonic()
                with self._db.another() as db:
                    if topics.last_change(db):
                        Directory(db, self._folder).refresh()
                rest = max(_LEAST_REST_SECONDS, _REST_PER_REFRESH * (time.monotonic() - started))
        except StorageError as error:
            self._error = error
