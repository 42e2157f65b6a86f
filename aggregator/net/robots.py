"""robots.txt, as RFC 9309 has it."""

import re
import time

from protego import Protego

from aggregator import limits
from aggregator.net.messages import Refused, Reply, Unavailable
from aggregator.urls import Url

_FRESH_SECONDS = 3600
_FRAMEWORK = "scrapy"  # which our User-Agent names too
_AGENT_LINE = re.compile(r"[ \t]*+user[ -]?agent[ \t:]++\*?([\w-]++)(/[^#]*)?", re.IGNORECASE)


class ForbiddenByRobots(Refused):
    pass


class RobotsUnavailable(Unavailable):
    pass


class Robots:
    def __init__(self, reply: Reply | None, agent: str) -> None:
        """`reply` is None when the file lies behind too many redirects, which counts as missing."""
        if reply and (reply.status >= 500 or reply.status == 429):
            raise RobotsUnavailable(
                f"robots.txt answered HTTP {reply.status}, which forbids crawling", reply
            )
        body = reply.body if reply and reply.ok else b""
        if reply and reply.truncated:
            body = body.rpartition(b"\n")[0]  # half a rule could mean its opposite
        text, self._agent = _addressed_to(agent, body.decode("utf-8-sig", "replace"))
        self._rules = Protego.parse(text)
        self._expires = time.monotonic() + _FRESH_SECONDS
        self.size = len(body)
        self.delay = self._rules.crawl_delay(self._agent) or 0.0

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


def _addressed_to(agent: str, text: str) -> tuple[str, str]:
    """The file with no versions after our names, and the name whose rules we are to obey."""
    ours = set(re.findall(r"[\w-]+", agent.lower()))
    named = set()
    lines = text.splitlines()
    for index, line in enumerate(lines):
        found = _AGENT_LINE.match(line)
        if found and ((name := found[1].lower()) in ours or name == _FRAMEWORK):
            is_another_robot = line[found.end() :].partition("#")[0].strip(" \t*")
            if not is_another_robot or name == _FRAMEWORK:
                named.add(name)
                lines[index] = f"User-agent: {name}"
    return "\n".join(lines), _FRAMEWORK if named == {_FRAMEWORK} else agent
