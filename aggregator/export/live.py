"""A directory whose files are refreshed in the background while a crawl runs."""

import pickle
import subprocess
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from aggregator import system
from aggregator.errors import StorageError
from aggregator.export import upkeep
from aggregator.export.directory import Directory, prepare_output
from aggregator.export.last_copy import protect_last_copy
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import Database
from aggregator.store.directory.refiling import refile_if_due
from aggregator.store.directory.search_index import catch_up

_BUSY_BACKLOG = 20  # sites in a round. While a thread works on them, the event loop stands still
_WATCH_SECONDS = 0.2


class LiveDirectory:
    """Keeps the files and the search index up to date, until it is closed.

    A thread does that, and passes it to a process once there is much to do.
    """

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
        work, may_delegate = upkeep.Upkeep(self._own_db, self._folder), system.cores() > 1
        try:
            while not self._finishing.wait(upkeep.SECONDS_BETWEEN_ROUNDS):
                indexed = work.do_what_is_due()
                if may_delegate and indexed >= _BUSY_BACKLOG:
                    may_delegate = False
                    self._delegate()
        except StorageError as error:
            self._error = error

    def _delegate(self) -> None:
        """Leave the work to a process, until we are to finish or it ends."""
        if self._finishing.is_set():
            return
        command = system.module_command(upkeep.__name__)
        options = system.module_options()
        options.update(stdout=subprocess.DEVNULL, bufsize=0)
        with suppress(OSError), subprocess.Popen(command, **options) as process:
            assert process.stdin
            process.stdin.write(pickle.dumps((self._folder, self._own_db.location)))
            while process.poll() is None:
                if self._finishing.wait(_WATCH_SECONDS):
                    process.communicate(b"\n")
