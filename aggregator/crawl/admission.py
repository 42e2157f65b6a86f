"""How many more visits may start: enough to keep the processor busy, and no more."""

import asyncio
import time
from collections.abc import Iterable
from itertools import takewhile

# Only young visits count against this. An old one is waiting on a slow server and costs next
# to nothing, so it holds up nobody.
_YOUNG_VISITS = 100
_YOUNG_SECONDS = 0.5
_LEAST_BATCH = 20  # each claim is a transaction
_MOST_LAG_SECONDS = 0.05


class Admission:
    def __init__(self, most_visits: int) -> None:
        self._most_visits = most_visits
        self._is_behind = False

    async def measure_lag(self) -> None:
        """A long round of the event loop means that the visits are waiting for us."""
        started = time.monotonic()
        await asyncio.sleep(0)
        self._is_behind = time.monotonic() - started > _MOST_LAG_SECONDS

    def room(self, starts: Iterable[float], visits: int, handed_on: int) -> int:
        """`starts` are the times at which the visits began, the latest first."""
        if self._is_behind:
            young = visits
        else:
            since = time.monotonic() - _YOUNG_SECONDS
            young = sum(1 for _ in takewhile(lambda start: start > since, starts))
        young += handed_on
        room = min(_YOUNG_VISITS - young, self._most_visits - visits)
        return room if room >= (1 if young < _YOUNG_VISITS / 2 else _LEAST_BATCH) else 0
