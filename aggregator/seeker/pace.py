"""Slowing down for a site that is in trouble, and trying again."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self, TypeVar

from aggregator import limits
from aggregator.net.messages import AskedToWait, FetchError, Unreachable
from aggregator.seeker.endings import Throttled, Wall, status_of
from aggregator.urls import Url

T = TypeVar("T")

logger = logging.getLogger(__name__)

_TIME_FOR_TRIES = 30


def is_throttling(error: FetchError) -> bool:
    return isinstance(error, Throttled | AskedToWait) or status_of(error) == 429


def hides_the_page(error: FetchError) -> bool:
    """Whether it would have come for any page, and so says nothing of this one."""
    is_outage = isinstance(error, Unreachable) or status_of(error) in (502, 503, 504)
    return is_outage or isinstance(error, Wall) or is_throttling(error)


@dataclass
class _Server:
    delay: float = 0
    next_turn: float = 0
    has_answered: bool = False
    is_given_up: bool = False


class AdaptivePace:
    """How fast a run may ask each server. All its lists share one."""

    def __init__(self, waits: tuple[float, ...] | None = None) -> None:
        """`waits` are the seconds before each further try."""
        self.waits = limits.RETRY_WAITS if waits is None else waits
        self._servers: dict[str, _Server] = defaultdict(_Server)

    @classmethod
    def lasting(cls, seconds: float) -> Self:
        """One whose waits add up to `seconds`."""
        return cls(tuple(wait * seconds / sum(limits.RETRY_WAITS) for wait in limits.RETRY_WAITS))

    def has_answered(self, url: Url) -> bool:
        """Whether that server has given this run a good page."""
        return self._servers[url.origin].has_answered

    def note_answer(self, url: Url) -> None:
        server = self._servers[url.origin]
        server.has_answered, server.is_given_up = True, False

    async def turn(self, url: Url) -> None:
        """Wait, if that server has made us slow down."""
        server = self._servers[url.origin]
        if server.delay:
            now = time.monotonic()
            turn = max(now, server.next_turn)
            server.next_turn = turn + server.delay
            await asyncio.sleep(turn - now)

    async def persist(
        self, url: Url, attempt: Callable[[], Awaitable[T]], when: Callable[[FetchError], bool]
    ) -> T:
        """Try again `when` an error calls for that, and stay slower if it helped."""
        server = self._servers[url.origin]
        # Many inputs must not each spend a minute on a server that is down.
        waits = [] if server.is_given_up else list(self.waits)
        tries, deadline = 0, time.monotonic() + sum(waits) + _TIME_FOR_TRIES
        while True:
            await self.turn(url)
            try:
                result = await attempt()
            except FetchError as error:
                asked = error.seconds if isinstance(error, AskedToWait) else 0
                if not when(error):
                    raise
                if tries == len(waits) or time.monotonic() + asked > deadline:
                    server.is_given_up = True
                    raise
                wait = max(waits[tries], asked)
                logger.info("A page of %s failed. Trying again in %.0f seconds", url.host, wait)
                await asyncio.sleep(wait)
                tries += 1
                continue
            if tries:
                server.delay = min(
                    max(2 * server.delay, waits[0] / 2), limits.LONGEST_DELAY_SECONDS
                )
                server.next_turn = time.monotonic() + server.delay
            return result
