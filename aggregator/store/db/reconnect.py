"""Waiting for a database server to come back."""

import logging
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from aggregator.store.db.driver import Interrupted

logger = logging.getLogger(__name__)

T = TypeVar("T")

_SECONDS = 90.0
_SECONDS_WHEN_ENDING = 1.0
_REST_SECONDS = 0.5


class Reconnector:
    """Runs work again while the connection is lost, for as long as a restart may take."""

    def __init__(self) -> None:
        self._seconds = _SECONDS

    def retry(self, work: Callable[[], T]) -> T:
        failures, since = 0, 0.0
        while True:
            try:
                return work()
            except Interrupted as error:
                failures += 1
                since = since or time.monotonic()
                if time.monotonic() - since > self._seconds:
                    self.stop_waiting()  # or each step of closing down would wait as long again
                    raise
                # One failure says little: an idle connection may have outlived a restart.
                if failures == 2 and self._seconds == _SECONDS:
                    logger.warning("Waiting for the database: %s", error)
                time.sleep(_REST_SECONDS if failures > 1 else 0)

    def stop_waiting(self) -> None:
        """Give up within a second from now on, since the process is ending."""
        self._seconds = _SECONDS_WHEN_ENDING


@cache
def reconnector_for(location: Path | str) -> Reconnector:
    """The one that all of a process's connections to `location` share."""
    return Reconnector()
