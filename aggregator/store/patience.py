"""Waiting for a database server to come back."""

import logging
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from aggregator.store.driver import Interrupted

logger = logging.getLogger(__name__)

T = TypeVar("T")

_SECONDS = 90.0
_SECONDS_WHEN_ENDING = 1.0
_REST_SECONDS = 0.5


class Patience:
    def __init__(self) -> None:
        self._seconds = _SECONDS

    def persist(self, work: Callable[[], T]) -> T:
        failures, since = 0, 0.0
        while True:
            try:
                return work()
            except Interrupted as error:
                failures += 1
                since = since or time.monotonic()
                if time.monotonic() - since > self._seconds:
                    self.run_out()  # or each step of closing down would wait as long again
                    raise
                # One failure says little: an idle connection may have outlived a restart.
                if failures == 2 and self._seconds == _SECONDS:
                    logger.warning("Waiting for the database: %s", error)
                time.sleep(_REST_SECONDS * (failures > 1))

    def run_out(self) -> None:
        self._seconds = _SECONDS_WHEN_ENDING


@cache
def patience_with(location: Path | str) -> Patience:
    """One for all of a process's connections."""
    return Patience()
