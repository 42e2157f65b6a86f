"""A directory whose files are refreshed in the background while a crawl runs."""

import threading
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from aggregator.errors import StorageError
from aggregator.export.directory import Directory, prepare_output
from aggregator.export.last_copy import protect_last_copy
from aggregator.files import FileInUse
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import Database
from aggregator.store.db.driver import Interrupted
from aggregator.store.directory import topics
from aggregator.store.directory.listings import count_listed
from aggregator.store.directory.refiling import refile_if_due
from aggregator.store.directory.search_index import catch_up, is_behind

_INDEX_SECONDS = 1.0
_LOOK_SECONDS = 2.5  # between looks for changes, which count all the listings
_LEAST_REST_SECONDS = 15.0
_REST_PER_REFRESH = 20  # times as long as the last one took, so that a large store is no drag


class LiveDirectory:
    """Keeps the files and the search index up to date from a thread, until it is closed."""

    def __init__(self, folder: Path, database: Path | str) -> None:
        prepare_output(folder)
        protect_last_copy(folder, database)
        self._own_db = Database(database)
        refile_if_due(self._own_db)
        self._folder = folder
        self._finishing = threading.Event()
        self._thread = threading.Thread(target=self._keep_fresh, daemon=True)
        self._error: StorageError | None = None
        self._thread.start()

    @cached_property
    def db(self) -> Database:
        """A connection for the caller's thread."""
        return self._own_db.another()

    def check(self) -> None:
        """Raise what went wrong in the background, if anything did."""
        if self._error:
            raise self._error

    def close(self) -> None:
        self._finishing.set()
        self._thread.join()
        if "db" in vars(self):
            self.db.close()
        with self._own_db as db, damage_reported(db.location):
            db.retry(self._refresh)

    def _refresh(self) -> None:
        catch_up(self._own_db)
        Directory(self._own_db, self._folder).refresh()

    def _try_refresh(self) -> bool:
        """False if a file was in use. The last refresh reports one that still is."""
        try:
            Directory(self._own_db, self._folder).refresh()
        except FileInUse:
            return False
        return True

    def _keep_fresh(self) -> None:
        due, listed = time.monotonic() + _LOOK_SECONDS, 0
        was_held = False
        db = self._own_db
        try:
            while not self._finishing.wait(_INDEX_SECONDS):
                with suppress(Interrupted), damage_reported(db.location):
                    # Often, so that little is left to do at a stop, and by one machine at a time.
                    if is_behind(db):
                        with db.errors(), db.driver.exporting():
                            catch_up(db)
                    started = time.monotonic()
                    if started <= due:
                        continue
                    due = started + _LOOK_SECONDS
                    if was_held or topics.any_stale(db) or count_listed(db) != listed:
                        listed = count_listed(db)
                        was_held = not self._try_refresh()
                        took = time.monotonic() - started
                        due = started + max(_LEAST_REST_SECONDS, _REST_PER_REFRESH * took)
        except StorageError as error:
            self._error = error
