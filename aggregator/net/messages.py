"""A request, its answer, and the ways of getting none."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aggregator.encoding import decode
from aggregator.errors import AggregatorError
from aggregator.urls import Url

HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_UNKNOWN_TYPES = ("unknown/unknown", "application/unknown")
_MEDIA_TYPE = re.compile(r"(?:^|[,\n])[ \t]*+([\w.+-]++/[\w.+-]++)")


def media_type(content_type: str) -> str:
    """As a browser reads it: the last that makes sense, if any."""
    kinds: list[str] = _MEDIA_TYPE.findall(content_type.lower())
    return kinds[-1] if kinds and kinds[-1] not in _UNKNOWN_TYPES else ""


@dataclass(frozen=True, slots=True)
class Query:
    url: Url
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    max_bytes: int | None = None
    """Where to cut the body short. None leaves it to the downloader."""
    timeout: float | None = None
    reads_media: bool = False
    """Whether to read the body of an image, a video or an archive."""
    must_be_whole: bool = False
    """Whether to spend a connection on seeing that nothing follows the declared end."""
    referer: Url | None = None
    """The page that led here. A plan's session decides how much of it the server is told."""
    save_to: Path | None = None
    """The file that takes the body of a 2xx answer, in place of `Reply.body`."""


@dataclass(frozen=True, slots=True)
class Reply:
    url: Url
    status: int
    headers: Mapping[str, str]
    """By lower-case name. The values of a repeated header are on a line each."""
    body: bytes
    truncated: bool = False
    """Whether the body may not be all there is: we cut it short, or it is `broken`."""
    cached: bool = False
    broken: str = ""
    """What went wrong, if the body did not end where the server said it would."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    def text(self) -> str:
        return decode(self.body, self.content_type)


Download = Callable[[Query], Awaitable[Reply]]


class FetchError(AggregatorError):
    """A page can't be had for now. The message is the reason that the user sees."""


class BadPage(FetchError):
    """The server answered, but not with a page."""

    def __init__(self, reason: str, status: int = 200) -> None:
        super().__init__(reason)
        self.status = status


class Unreachable(FetchError):
    """No answer came, which may be the fault of our own network."""


class UnknownHost(Unreachable):
    def __init__(self, reason: str, *, is_temporary: bool = False) -> None:
        super().__init__(f"DNS lookup failed: {reason}")
        self.is_temporary = is_temporary


class NotListening(Unreachable):
    """The port is closed, or does not speak this scheme."""


class ConnectionRefused(NotListening):
    """The host itself has said that the port is closed."""


class TimedOut(Unreachable):
    pass


class FakeAddress(FetchError):
    """The name resolved into the range that "fake IP" proxies hand out."""


class Refused(FetchError):
    """A rule says that we must not ask: robots.txt, or the address check."""


class Ignored(FetchError):
    """The user's own code dropped the request, or its `reply`. That says nothing of the site."""

    def __init__(self, reply: Reply | None) -> None:
        super().__init__("ignored by a downloader middleware")
        self.reply = reply


class Unavailable(FetchError):
    """No page of the server may be asked for now. Its `reply` may say why."""

    def __init__(self, reason: str, reply: Reply | None) -> None:
        super().__init__(reason)
        self.reply = reply


class AskedToWait(Unavailable):
    def __init__(self, seconds: float, reply: Reply | None = None) -> None:
        super().__init__(f"asked us to come back in {seconds:.0f} seconds (Retry-After)", reply)
        self.seconds = seconds


class Busy(FetchError):
    """Our own requests are in each other's way, which says nothing of the site."""

    def __init__(self, reason: str = "too many requests are waiting for the same server") -> None:
        super().__init__(reason)


class LineFull(Busy):
    def __init__(self) -> None:
        super().__init__("our own connection was too busy to carry the answer in time")
