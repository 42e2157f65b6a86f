"""How many more visits may start: enough to keep the processor busy, and no more."""

import asyncio
import time
from collections.abc import Collection

from aggregator.models.outcomes import Claim

# The load is the young visits, what waits for the processor, and the event loop's lag. An old
# visit is waiting on a slow server and costs next to nothing, so it holds up nobody.
_MOST_LOAD = 230
_YOUNG_SECONDS = 1.0
_FOLDER_LOAD = 0.25  # most folders turn out to be no sites
_LOAD_PER_SECOND_OF_LAG = 1000
_ROUNDS_AVERAGED = 4
_LEAST_BATCH, _MOST_BATCH = 30, 100  # each claim is a transaction


class Admission:
    def __init__(self, most_visits: int) -> None:
        self._most_visits = most_visits
        self._lag = 0.0
        self._stalled: dict[int, str] = {}  # the host of each, by the site's id

    def note_stall(self, claim: Claim) -> None:
        """The visits to a silent host share a request, and so count as one."""
        self._stalled[claim.id] = claim.home.host

    def note_end(self, claim: Claim) -> None:
        self._stalled.pop(claim.id, None)

    async def measure_lag(self) -> None:
        """A long round of the event loop means that the visits are waiting for us."""
        started = time.monotonic()
        await asyncio.sleep(0)
        self._lag += (time.monotonic() - started - self._lag) / _ROUNDS_AVERAGED

    def room(self, visits: Collection[tuple[Claim, float]], backlog: int) -> int:
        """`visits` come with the times at which they began. `backlog` waits for the processor."""
        since = time.monotonic() - _YOUNG_SECONDS
        young = [claim for claim, started in visits if started > since]
        load = sum(_FOLDER_LOAD if claim.is_folder else 1 for claim in young)
        load += backlog + self._lag * _LOAD_PER_SECOND_OF_LAG
        counted = len(visits) - len(self._stalled) + len(set(self._stalled.values()))
        room = min(int(_MOST_LOAD - load), self._most_visits - counted, _MOST_BATCH)
        return room if room >= (1 if load < _MOST_LOAD / 2 else _LEAST_BATCH) else 0
