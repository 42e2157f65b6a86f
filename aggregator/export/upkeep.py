"""Keeping the files and the search index in step with a store that a crawl is changing.

As a program, it reads the folder and the database from its input, and works until a byte follows.
"""

import logging
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aggregator.export.directory import Directory
from aggregator.files import FileInUse
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import Database
from aggregator.store.db.driver import Interrupted
from aggregator.store.directory import stale_sites, subjects, topics
from aggregator.store.directory.search_index import backlog, catch_up
from aggregator.system import calm_garbage_collector

SECONDS_BETWEEN_ROUNDS = 1.0
_FIRST_REST_SECONDS = 2.5
# The least rest in seconds, and how many times as long as the work took, so that a large store
# is no drag. The lines are made often, since what is left of them keeps the user waiting.
_LINES_REST = (1.5, 10)
_PAGES_REST = (15.0, 20)


class Upkeep:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        directory = Directory(db, folder)
        self._pages = _Chore(directory.refresh, *_PAGES_REST)
        self._lines = _Chore(directory.refresh_json_lines, *_LINES_REST)

    def do_what_is_due(self) -> int:
        """Returns how many sites there were to index."""
        db, pages, lines, unindexed = self._db, self._pages, self._lines, 0
        with suppress(Interrupted), damage_reported(db.location):
            # Often, so that little is left to do at a stop, and by one machine at a time.
            if unindexed := backlog(db):
                with db.errors(), db.driver.exporting():
                    catch_up(db)
            with db.errors():
                db.driver.tidy()
            if pages.is_due() and (pages.was_held or lines.was_held or _is_stale(db)):
                pages.run()
                lines.was_held = pages.was_held
            elif lines.is_due() and not lines.was_held and stale_sites.exist(db):
                lines.run()
        return unindexed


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


def _serve() -> None:
    """Any trouble ends it quietly: the crawl then takes the work back, and meets that itself."""
    logging.disable()
    with suppress(Exception):
        folder, location = pickle.load(sys.stdin.buffer)
        with Database(location) as db:
            finishing = threading.Event()
            threading.Thread(target=_await_end, args=(db, finishing), daemon=True).start()
            calm_garbage_collector()
            upkeep = Upkeep(db, folder)
            while not finishing.wait(SECONDS_BETWEEN_ROUNDS):
                upkeep.do_what_is_due()
    os._exit(0)  # the thread may still hold the input


def _await_end(db: Database, finishing: threading.Event) -> None:
    if not sys.stdin.buffer.read(1):  # the crawl was killed
        os._exit(1)
    db.reconnector.stop_waiting()
    finishing.set()


if __name__ == "__main__":
    _serve()
