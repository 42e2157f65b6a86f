"""Good manners around a download: robots.txt, delays and Retry-After."""

import asyncio
import string
import time
from collections import deque
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import quote

from aggregator import limits
from aggregator.net.limiter import MOST_WAITING, Limiter
from aggregator.net.messages import AskedToWait, Busy, Download, FetchError, Query, Reply
from aggregator.net.robots import Robots
from aggregator.urls import Url, parse_url, without_www

_REDIRECTS = {301, 302, 303, 307, 308}
_REMEMBER_HOSTS = 200
_LARGE_ROBOTS_BYTES = 2**15
_REMEMBER_LARGE_ROBOTS = 10  # parsed, one can take megabytes
_LONGEST_RETRY_AFTER = 30 * 86400


class TooManyRedirects(FetchError):
    def __init__(self) -> None:
        super().__init__(f"redirect loop: more than {limits.REDIRECTS} redirects")


@dataclass(slots=True)
class _Host:
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    delay: float = 0.0
    last_asked: float = float("-inf")
    closed_until: float = 0.0
    users: int = 0


class Fetcher:
    def __init__(self, download: Download, *, agent: str | None, delay: float = 0.0) -> None:
        """`agent` is our name in robots.txt files, or None not to read them."""
        self._download = download
        self._agent = agent
        self._least_delay = delay
        self._hosts: dict[str, _Host] = {}
        self._large: deque[_Host] = deque()
        self._robots_turns = Limiter(1)
        self._turns = Limiter(limits.REQUESTS_PER_HOST)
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
            if self._agent:
                robots = await self._robots(query.url, host, self._agent)
                robots.check(query.url)
                host.delay = robots.delay
            return await self._ask_patiently(query)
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
            await self._ask(Query(_robots_url(url), "HEAD"))
        except FetchError:
            return False
        return True

    async def _robots(self, url: Url, host: _Host, agent: str) -> Robots:
        async with self._robots_turns.take(url.origin):
            robots = host.robots.get(url.origin)
            if not (robots and robots.is_fresh):
                robots = host.robots[url.origin] = Robots(await self._read_robots(url), agent)
                if robots.size > _LARGE_ROBOTS_BYTES:
                    self._keep_few_large(host)
            return robots

    async def _read_robots(self, url: Url) -> Reply | None:
        url = _robots_url(url)
        for _ in range(limits.REDIRECTS + 1):
            reply = await self._ask_patiently(Query(url, max_bytes=limits.ROBOTS_BYTES))
            if (target := redirect_target(reply)) is None:
                return reply
            url = target
        return None

    def _keep_few_large(self, host: _Host) -> None:
        self._large.append(host)
        if len(self._large) > _REMEMBER_LARGE_ROBOTS:
            self._large.popleft().robots.clear()

    async def _ask_patiently(self, query: Query) -> Reply:
        reply = await self._ask(query)
        if _retry_after(reply) is not None:
            reply = await self._ask(query)
            if (seconds := _retry_after(reply)) is not None:
                raise AskedToWait(seconds)
        return reply

    async def _ask(self, query: Query) -> Reply:
        host = self._host(query.url)
        async with self._turns.take(without_www(query.url.host)):
            while (wait := self._seconds_to_wait(host)) > 0:
                await asyncio.sleep(wait)
            sent = host.last_asked = time.monotonic()
            reply = await self._download(query)
        # The server counts from when it saw the request, which lies between the two moments.
        host.last_asked = time.monotonic()
        if (seconds := _retry_after(reply)) is not None:
            host.closed_until = host.last_asked + seconds
        self.last_answered = max(self.last_answered, sent)
        self.answered_by.append(query.url)
        return reply

    def _seconds_to_wait(self, host: _Host) -> float:
        now = time.monotonic()
        if host.closed_until - now > limits.RETRY_AFTER_SECONDS:
            raise AskedToWait(host.closed_until - now)
        return max(host.last_asked + max(host.delay, self._least_delay), host.closed_until) - now

    def _host(self, url: Url) -> _Host:
        name = without_www(url.host)
        host = self._hosts.pop(name, None) or _Host()
        if len(self._hosts) >= _REMEMBER_HOSTS:
            self._forget_a_host()
        self._hosts[name] = host
        return host

    def _forget_a_host(self) -> None:
        """Drop the host unused for longest, unless it is in use or still owed a pause."""
        now = time.monotonic()
        for name, host in self._hosts.items():
            if not host.users and max(host.last_asked + host.delay, host.closed_until) < now:
                del self._hosts[name]
                return


def redirect_target(reply: Reply) -> Url | None:
    if reply.status not in _REDIRECTS or "location" not in reply.headers:
        return None
    location = reply.headers["location"].partition("\n")[0]
    # Servers send raw bytes here, in any encoding, and expect the same bytes back.
    location = quote(location, safe=string.punctuation, errors="surrogateescape")
    if target := parse_url(location, str(reply.url)):
        return target
    raise FetchError("redirects to something that is not a web address")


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
