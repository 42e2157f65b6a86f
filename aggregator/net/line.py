"""Sharing the user's line and memory among transfers, and timing each only when it had room.

Nobody tells us how fast the line is. It counts as full when several transfers are receiving,
together about as fast as they lately ever did, and yet each gets little.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aggregator import limits

_TICK_SECONDS = 0.2
_RATE_TICKS = 5
_PEAK_TICKS = 150
_PROBE_TICKS = 10
_FRESH_PROBE_TICKS = 50
_FIRST_WINDOW = 64
_LEAST_WINDOW = 8
_LEAST_CROWD = 4
_PACKET_BYTES = 1000
_RECENT_SECONDS = 2.0
_YOUNG_SECONDS = 1.0


@dataclass(eq=False, slots=True)
class Flow:
    """One transfer's use of the line."""

    timeout: float
    expired: asyncio.Future[None] = field(default_factory=asyncio.Future)
    """Done once its time is up."""
    is_running: bool = False
    admitted_at: float = field(default_factory=time.monotonic)
    received: int = 0
    reserved: int = 0
    seconds: float = 0.0
    seconds_with_room: float = 0.0
    seconds_silent: float = 0.0
    _counted: int = 0
    _deadline: float = math.inf

    def restart_clock(self) -> None:
        self.is_running = True
        self.seconds = self.seconds_with_room = self.seconds_silent = 0.0
        self._deadline = math.inf

    def expire_in(self, seconds: float) -> None:
        """Have its time be up after `seconds` with room at the latest."""
        self._deadline = self.seconds_with_room + seconds

    @property
    def is_receiving(self) -> bool:
        return self.is_running and self._counted > 0 and self.seconds_silent < _RECENT_SECONDS

    @property
    def is_starved(self) -> bool:
        """Whether it fell silent on a full line. TCP may not recover, even once there is room."""
        seconds_without_room = self.seconds - self.seconds_with_room
        is_silent = self.seconds_silent > min(self.timeout, _RECENT_SECONDS)
        return is_silent and seconds_without_room > self.timeout / 4

    def advance(self, seconds: float, *, has_room: bool) -> None:
        self.seconds += seconds
        self.seconds_silent += seconds
        if self.received - self._counted >= _PACKET_BYTES:
            self._counted, self.seconds_silent = self.received, 0.0
        if has_room:
            self.seconds_with_room += seconds
        if self.expired.done():
            return
        if (
            self.seconds_with_room > min(self.timeout, self._deadline)
            or self.seconds > limits.TIMEOUTS_ON_A_FULL_LINE * self.timeout
            or self.seconds_silent > limits.SILENT_TIMEOUTS_ON_A_FULL_LINE * self.timeout
        ):
            self.expired.set_result(None)


class Line:
    def __init__(self) -> None:
        self.is_full = False
        self.most_at_once = 1
        self._window = _FIRST_WINDOW
        self._flows: set[Flow] = set()
        self._waiting: deque[tuple[Flow, asyncio.Future[None]]] = deque()
        self._reserved = 0
        self._paused: dict[Flow, tuple[int, Callable[[], None]]] = {}
        self._received = self._ticks = 0
        self._totals: deque[tuple[float, int]] = deque(maxlen=_RATE_TICKS + 1)
        self._rates: deque[float] = deque(maxlen=_PEAK_TICKS)
        self._probed_rate = 0.0
        self._probe_window = 0
        self._timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def take(self, timeout: float) -> AsyncIterator[Flow]:
        """Wait until the line can carry one more transfer."""
        flow, permit = Flow(timeout), asyncio.Future[None]()
        self._waiting.append((flow, permit))
        self._admit()
        if not self._timer:
            self._totals.clear()
            self._schedule_tick()
        try:
            await permit
            yield flow
        finally:
            self._flows.discard(flow)
            self._paused.pop(flow, None)
            self._reserved -= flow.reserved
            self._resume()
            self._admit()

    def count(self, flow: Flow, size: int) -> None:
        flow.received += size
        self._received += size

    def reserve(self, flow: Flow, size: int, resume: Callable[[], None]) -> bool:
        """Set memory aside for a large body. If there is none, `resume` is called once there is."""
        size = min(size, limits.LARGE_BODIES_BYTES // 4)
        if self._reserved + size > limits.LARGE_BODIES_BYTES:
            flow.is_running = False
            self._paused[flow] = (size, resume)
            return False
        flow.reserved = size
        self._reserved += size
        return True

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _resume(self) -> None:
        while self._paused:
            flow = min(self._paused, key=lambda paused: self._paused[paused][0])
            size, resume = self._paused[flow]
            if not self.reserve(flow, size, resume):
                return
            del self._paused[flow]
            flow.restart_clock()
            resume()

    def _admit(self) -> None:
        while self._waiting and len(self._flows) < self._window:
            flow, permit = self._waiting.popleft()
            if not permit.cancelled():
                flow.admitted_at = time.monotonic()
                self._flows.add(flow)
                permit.set_result(None)
        self.most_at_once = max(self.most_at_once, len(self._flows))

    def _schedule_tick(self) -> None:
        self._totals.append((time.monotonic(), self._received))
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        now = time.monotonic()
        since, received = self._totals[0]
        rate = (self._received - received) / (now - since)
        if len(self._totals) > _RATE_TICKS:  # over less time, a burst would pass for the peak
            self._rates.append(rate)
        crowd = sum(flow.is_receiving for flow in self._flows)
        least = max(limits.SLOWEST_LINE_BYTES_PER_SECOND, max(self._rates, default=0) / 2)
        is_at_peak = crowd >= _LEAST_CROWD and rate >= least
        self.is_full = is_at_peak and rate / crowd < 2 * limits.SHARE_BYTES_PER_SECOND
        # Time for which our own process was held up is nobody else's fault.
        seconds = min(now - self._totals[-1][0], 5 * _TICK_SECONDS)
        for flow in self._flows:
            if flow.is_running:
                keeps_up = is_at_peak and flow.received > flow.seconds * rate / crowd / 2
                flow.advance(seconds, has_room=not (self.is_full or keeps_up))
        self._fit_window(rate, crowd, now)
        self._admit()
        self._timer = None
        if self._flows:
            self._schedule_tick()

    def _fit_window(self, rate: float, crowd: int, now: float) -> None:
        self._ticks += 1
        if not self.is_full:
            if self._waiting:
                self._window += self._window // 4
            return
        # Many slow servers look like a full line, except that more of them bring in more.
        if self._ticks % _PROBE_TICKS == 0:
            has_grown = rate > 1.2 * self._probed_rate or self._ticks % _FRESH_PROBE_TICKS == 0
            self._probe_window = crowd + crowd // 2 if has_grown else 0
            self._probed_rate = rate
        stalled = sum(
            not flow.is_receiving and now - flow.admitted_at > _YOUNG_SECONDS
            for flow in self._flows
        )
        carried = int(rate / limits.SHARE_BYTES_PER_SECOND)
        self._window = stalled + max(_LEAST_WINDOW, carried, self._probe_window)
