"""Good manners around a download: robots.txt, delays and Retry-After."""

import asyncio
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from email.utils import mktime_tz, parsedate_tz
from functools import partial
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
    Unreachable,
)
from aggregator.net.robots import Robots
from aggregator.urls import Url, without_www

_REMEMBER_HOSTS = 200
_LARGE_ROBOTS_BYTES = 2**15
_REMEMBER_LARGE_ROBOTS = 10  # parsed, one can take megabytes
_REMEMBER_NOTICE_BYTES = 2**16
_LONGEST_RETRY_AFTER = 30 * 86400


class Pace(NamedTuple):
    """How many requests a host may get at once, and the least pause between them."""

    concurrency: int = limits.REQUESTS_PER_HOST
    delay: float = 0.0


@dataclass(slots=True)
class _Host:
    pace: Pace
    limiter: Limiter
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    crawl_delay: float = 0.0
    last_asked: float = float("-inf")
    closed_until: float = 0.0
    closed_by: Reply | None = None
    users: int = 0

    @property
    def ready_at(self) -> float:
        return max(self.last_asked + max(self.crawl_delay, self.pace.delay), self.closed_until)


class Fetcher:
    def __init__(
        self, download: Download, agent: str | None, pace: Pace, host_paces: Mapping[str, Pace]
    ) -> None:
        """`agent` is our name in robots.txt files, or None not to read them."""
        self._download = download
        self._agent = agent
        self._pace, self._host_paces = pace, host_paces
        self._hosts: dict[str, _Host] = {}
        self._large: deque[_Host] = deque()
        self._robots_lock = Limiter(1)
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
        async with self._robots_lock.take(url.origin):
            robots = host.robots.get(url.origin)
            if not (robots and robots.is_fresh):
                robots = host.robots[url.origin] = Robots(await self._read_robots(url), self._agent)
                if robots.size > _LARGE_ROBOTS_BYTES:
                    self._large.append(host)
                if len(self._large) > _REMEMBER_LARGE_ROBOTS:
                    self._large.popleft().robots.clear()
        robots.check(url)
        host.crawl_delay = robots.delay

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
        async with host.limiter.take(None):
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
        pace = self._host_paces.get(name, self._pace)
        host = self._hosts.pop(name, None) or _Host(pace, Limiter(pace.concurrency))
        if len(self._hosts) >= _REMEMBER_HOSTS:
            self._forget_a_host()
        self._hosts[name] = host
        return host

    def _forget_a_host(self) -> None:
        """Drop the host unused for longest, unless it is in use or still owed a pause."""
        now = time.monotonic()
        for name, host in self._hosts.items():
            if not (host.users or host.limiter.queues) and host.ready_at < now:
                del self._hosts[name]
                return


def _robots_url(url: Url) -> Url:
    return url._replace(path="/robots.txt", query="")


def _retry_after(reply: Reply) -> float | None:
    if reply.status not in (429, 503):
        return None
    value = reply.headers.get("retry-after", "").strip()
    if value.isdecimal():
        return min(float(value), _LONGEST_RETRY_AFTER)
    if (date := parsedate_tz(value)) and 1970 < date[0] <= 9999:
        return min(max(mktime_tz(date) - time.time(), 0), _LONGEST_RETRY_AFTER)
    return None
