"""robots.txt, as RFC 9309 has it."""

import time

from protego import Protego

from aggregator import limits
from aggregator.net.messages import FetchError, Refused, Reply
from aggregator.urls import Url

_FRESH_SECONDS = 3600


class ForbiddenByRobots(Refused):
    pass


class RobotsUnavailable(FetchError):
    pass


class Robots:
    def __init__(self, reply: Reply | None, agent: str) -> None:
        """`reply` is None when the file lies behind too many redirects, which counts as missing."""
        if reply and (reply.status >= 500 or reply.status == 429):
            raise RobotsUnavailable(
                f"robots.txt answered HTTP {reply.status}, which forbids crawling"
            )
        body = reply.body if reply and reply.ok else b""
        if reply and reply.truncated:
            body = body.rpartition(b"\n")[0]  # half a rule could mean its opposite
        self._rules = Protego.parse(body.decode("utf-8-sig", "replace"))
        self._agent = agent
        self._expires = time.monotonic() + _FRESH_SECONDS
        self.size = len(body)
        self.delay = self._rules.crawl_delay(agent) or 0.0

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() < self._expires

    def check(self, url: Url) -> None:
        if not self._rules.can_fetch(str(url), self._agent):
            raise ForbiddenByRobots("forbidden by robots.txt")
        if self.delay > limits.CRAWL_DELAY_SECONDS:
            raise ForbiddenByRobots(
                f"robots.txt asks for a Crawl-delay of {self.delay:g} seconds, "
                f"and we wait {limits.CRAWL_DELAY_SECONDS} at most"
            )
