"""A directory whose files are refreshed in the background while a crawl runs."""

import threading
import time
from collections.abc import Callable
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
from aggregator.store.directory import stale_sites, subjects, topics
from aggregator.store.directory.refiling import refile_if_due
from aggregator.store.directory.search_index import catch_up, is_behind

_INDEX_SECONDS = 1.0
_FIRST_REST_SECONDS = 2.5
# The least rest in seconds, and how many times as long as the work took, so that a large store
# is no drag. The lines are made often, since what is left of them keeps the user waiting.
_LINES_REST = (1.5, 10)
_PAGES_REST = (15.0, 20)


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

    def _keep_fresh(self) -> None:
        db = self._own_db
        directory = Directory(db, self._folder)
        pages = _Chore(directory.refresh, *_PAGES_REST)
        lines = _Chore(directory.refresh_json_lines, *_LINES_REST)
        try:
            while not self._finishing.wait(_INDEX_SECONDS):
                with suppress(Interrupted), damage_reported(db.location):
                    # Often, so that little is left to do at a stop, and by one machine at a time.
                    if is_behind(db):
                        with db.errors(), db.driver.exporting():
                            catch_up(db)
                    with db.errors():
                        db.driver.tidy()
                    if pages.is_due() and (pages.was_held or lines.was_held or _is_stale(db)):
                        pages.run()
                        lines.was_held = pages.was_held
                    elif lines.is_due() and not lines.was_held and stale_sites.exist(db):
                        lines.run()
        except StorageError as error:
            self._error = error


class _Chore:
    """Writing that is done again and again, with rests between."""

    def __init__(self, write: Callable[[], None], least_rest: float, rest_per_work: float) -> None:
        self.was_held = False
        """Whether a file was in use. The last refresh reports one that still is."""
        self._write = write
        self._least_rest, self._rest_per_work = least_rest, rest_per_work
        self._due = time.monotonic() + _FIRST_REST_SECONDS

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def run(self) -> None:
        started, self.was_held = time.thread_time(), False
        try:
            self._write()
        except FileInUse:
            self.was_held = True
        took = time.thread_time() - started
        self._due = time.monotonic() + max(self._least_rest, self._rest_per_work * took)


def _is_stale(db: Database) -> bool:
    return stale_sites.exist(db) or topics.any_stale(db) or bool(subjects.stale(db))
