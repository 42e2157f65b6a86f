"""Good manners around a download: robots.txt, delays and Retry-After."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from itertools import islice
from typing import NamedTuple

from aggregator import limits
from aggregator.net.chains import TooManyRedirects, follow_redirects, retry
from aggregator.net.limiter import MOST_WAITING, Limiter
from aggregator.net.messages import (
    AskedToWait,
    Busy,
    Download,
    FetchError,
    Ignored,
    Query,
    Reply,
    TimedOut,
    Unreachable,
)
from aggregator.net.robots import Robots
from aggregator.net.silence import Silence
from aggregator.urls import Url, without_www

_REMEMBER_HOSTS = 2000  # well above the visits at once, or robots.txt is read anew in mid-visit
_LARGE_ROBOTS_BYTES = 2**11
_REMEMBER_LARGE_ROBOTS_BYTES = 5 * 2**20  # parsed, they take many times that
_REMEMBER_NOTICE_BYTES = 2**16
_LONGEST_RETRY_AFTER = 30 * 86400

_PendingRobots = asyncio.Future[Robots | FetchError | None]


class Pace(NamedTuple):
    """How many requests a host may get at once, and the least pause between them."""

    concurrency: int = limits.REQUESTS_PER_HOST
    delay: float = 0.0


@dataclass(eq=False, slots=True)
class _Host:
    pace: Pace
    # These three are by origin.
    robots: dict[str, Robots] = field(default_factory=dict)
    pending_robots: dict[str, _PendingRobots] = field(default_factory=dict)
    silences: dict[str, Silence] = field(default_factory=dict)
    crawl_delay: float = 0.0
    last_asked: float = float("-inf")
    closed_until: float = 0.0
    closed_by: Reply | None = None
    users: int = 0

    @property
    def ready_at(self) -> float:
        return max(self.last_asked + max(self.crawl_delay, self.pace.delay), self.closed_until)

    def fresh_robots(self, url: Url) -> Robots | None:
        robots = self.robots.get(url.origin)
        return robots if robots and robots.is_fresh else None


class Fetcher:
    def __init__(
        self, download: Download, agent: str | None, pace: Pace, host_paces: Mapping[str, Pace]
    ) -> None:
        """`agent` is our name in robots.txt files, or None not to read them."""
        self._download = download
        self._agent = agent
        self._pace, self._host_paces = pace, host_paces
        self._hosts = OrderedDict[str, _Host]()
        self._limiters = {pace: Limiter(pace.concurrency) for pace in (pace, *host_paces.values())}
        self._large: deque[tuple[_Host, int]] = deque()
        self._large_bytes = 0
        self.last_answered = float("-inf")
        """When the latest request that got an answer was sent."""
        self.answered_by: deque[Url] = deque(maxlen=20)

    async def fetch(self, query: Query) -> Reply:
        """Fetch one URL, if robots.txt allows it, without following a redirect."""
        host = self._host(query.url)
        if host.users >= MOST_WAITING:
            raise Busy
        host.users += 1
        try:
            await self.check_robots(query.url)
            return await self._send_with_retry(query)
        finally:
            host.users -= 1

    def take_over(self, url: Url) -> None:
        """Pause as if we had just asked this host, since another process may have."""
        host = self._host(url)
        if not host.users:  # or else it is ours already, and those who wait would never be served
            host.last_asked = time.monotonic()

    def has_timed_out(self, url: Url) -> bool:
        """Whether its server did, when it was last asked for robots.txt."""
        return url.origin in self._host(url).silences

    async def answers(self, url: Url) -> bool:
        """Whether the server of `url` gives any answer at all."""
        try:
            await self.send(Query(_robots_url(url), "HEAD"), self._download)
        except Ignored:  # no sign of an outage
            self.last_answered = time.monotonic()
        except FetchError:
            return False
        return True

    async def check_robots(self, url: Url) -> None:
        """Raise FetchError unless robots.txt allows `url`."""
        if not self._agent:
            return
        host = self._host(url)
        robots = host.fresh_robots(url) or await self._learn_robots(host, url)
        robots.check(url)
        host.crawl_delay = robots.delay

    async def _learn_robots(self, host: _Host, url: Url) -> Robots:
        """All who need it meanwhile share one request, and what comes of that."""
        while pending := host.pending_robots.get(url.origin):
            if isinstance(outcome := await asyncio.shield(pending), FetchError):
                raise outcome.with_traceback(None)
            if outcome:
                return outcome
        pending = host.pending_robots[url.origin] = asyncio.Future()
        try:
            pending.set_result(robots := await self._renew_robots(host, url))
        except FetchError as error:
            pending.set_result(error)
            raise
        finally:
            del host.pending_robots[url.origin]
            if not pending.done():  # given up, so another may ask
                pending.set_result(None)
            del pending  # or it and the error's traceback would hold each other
        return robots

    async def _renew_robots(self, host: _Host, url: Url) -> Robots:
        assert self._agent
        reply = await self._read_robots_unless_silent(host, url)
        robots = host.robots[url.origin] = Robots(reply, self._agent)
        if robots.size > _LARGE_ROBOTS_BYTES:
            self._large.append((host, robots.size))
            self._large_bytes += robots.size
        while self._large_bytes > _REMEMBER_LARGE_ROBOTS_BYTES:
            oldest, size = self._large.popleft()
            oldest.robots.clear()
            self._large_bytes -= size
        return robots

    async def _read_robots_unless_silent(self, host: _Host, url: Url) -> Reply | None:
        silence = host.silences.get(url.origin) or Silence()
        silence.check()
        sent = time.monotonic()
        try:
            reply = await self._read_robots(url)
        except TimedOut as error:
            silence.note(error, others_answered=self.last_answered > sent)
            host.silences[url.origin] = silence
            raise
        except FetchError:
            host.silences.pop(url.origin, None)
            raise
        host.silences.pop(url.origin, None)
        return reply

    async def _read_robots(self, url: Url) -> Reply | None:
        query = Query(_robots_url(url), max_bytes=limits.ROBOTS_BYTES)
        try:
            reply = await follow_redirects(self._send_with_retry, query)
            if reply.ok and reply.broken:
                # Rules may be missing, unless the server only miscounts and sends the same again.
                first, reply = reply, await follow_redirects(self._send_with_retry, query)
                if reply.broken and reply.body != first.body:
                    raise Unreachable(f"robots.txt: {reply.broken}")
            return reply
        except TooManyRedirects:
            return None
        except Ignored as error:  # rules that did arrive still hold
            return error.reply

    async def _send_with_retry(self, query: Query) -> Reply:
        send = partial(self.send, query, self._download)
        return await retry(send, when=lambda outcome: isinstance(outcome, AskedToWait))

    async def send(self, query: Query, download: Download) -> Reply:
        """Download once the host's pace allows it, whatever robots.txt says."""
        host = self._host(query.url)
        async with self._limiters[host.pace].take(host):
            while (wait := self._seconds_to_wait(host)) > 0:
                await asyncio.sleep(wait)
            sent = host.last_asked = time.monotonic()
            reply = await download(query)
        # The server counts from when it saw the request, which lies between the two moments.
        host.last_asked = time.monotonic()
        if not reply.cached:
            self.last_answered = max(self.last_answered, sent)
        self.answered_by.append(query.url)
        if (seconds := _retry_after(reply)) is not None:
            host.closed_until = host.last_asked + seconds
            host.closed_by = replace(reply, body=reply.body[:_REMEMBER_NOTICE_BYTES])
            raise AskedToWait(seconds, host.closed_by)
        return reply

    def _seconds_to_wait(self, host: _Host) -> float:
        now = time.monotonic()
        if host.closed_until - now > limits.RETRY_AFTER_SECONDS:
            raise AskedToWait(host.closed_until - now, host.closed_by)
        return host.ready_at - now

    def _host(self, url: Url) -> _Host:
        name = without_www(url.host)
        if host := self._hosts.get(name):
            self._hosts.move_to_end(name)
            return host
        if len(self._hosts) >= _REMEMBER_HOSTS:
            self._forget_hosts()
        host = self._hosts[name] = _Host(self._host_paces.get(name, self._pace))
        return host

    def _forget_hosts(self) -> None:
        """Drop those unused for longest. One that is in use or still owed a pause goes last."""
        now = time.monotonic()
        for name, host in list(islice(self._hosts.items(), 2)):  # two, so that a surplus shrinks
            if host.users or host in self._limiters[host.pace].queues or host.ready_at >= now:
                self._hosts.move_to_end(name)
            else:
                self._hosts.pop(name).robots.clear()  # it may still be among the large


def _robots_url(url: Url) -> Url:
    return Url(url.scheme, url.host, url.port, "/robots.txt")


def _retry_after(reply: Reply) -> float | None:
    if reply.status not in (429, 503):
        return None
    value = reply.headers.get("retry-after", "").strip()
    if value.isdecimal():
        return min(float(value), _LONGEST_RETRY_AFTER)
    if (date := parsedate_tz(value)) and 1970 < date[0] <= 9999:
        return min(max(mktime_tz(date) - time.time(), 0), _LONGEST_RETRY_AFTER)
    return None
