"""Why an address gave no page, and what the user can do about it."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from aggregator import limits
from aggregator.errors import CrawlError, Message
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.pages import Page
from aggregator.net.messages import (
    BadPage,
    Busy,
    FetchError,
    TimedOut,
    Unavailable,
    UnknownHost,
    Unreachable,
    media_type,
)
from aggregator.net.robots import ForbiddenByRobots
from aggregator.text.markup import parse_html
from aggregator.text.notices import CHALLENGE, is_notice
from aggregator.urls import Url

ADVICE = {
    "unknown": "No site is named {host}. Check its spelling and your connection.",
    "dead": "{host} can't be reached. See if the address opens in your browser, or try later.",
    "certificate": (
        "The certificate of {host} can't be trusted. If the page needs no password,"
        " try the address with http:// in front."
    ),
    "slow": "{host} took too long to answer. Try again, or try a page with fewer rows.",
    "robots": (
        "The robots.txt of {host} asks programs not to read this page. Look for a feed or an API."
        " If its owner allows you, start the builder with -s ROBOTSTXT_OBEY=False."
    ),
    "forbidden": (
        "{host} refuses us this page. If it needs a login, give the plan's file a login or cookies."
        " Otherwise look for a feed or an API, or ask its owner."
    ),
    "challenge": (
        "{host} checks that its visitors are people, and a plan can't pass that check."
        " Look for a feed or an API, or ask its owner."
    ),
    "private": (
        "{host} leads to a private address that you didn't type. If that server is yours, type its"
        " own address, or add its network to the AGGREGATOR_ALLOW_NETWORKS setting."
    ),
    "missing": "{host} has no such page. Open it in your browser, and copy its address again.",
    "busy": "{host} is busy or out of order just now. Wait a few minutes, and try again.",
    "not_a_page": (
        "This is a file, or too large to be a page. Give the address of the page that links to it."
    ),
    "other": "The page of {host} can't be read. See if the address opens in your browser.",
}
_KINDS_BY_STATUS = {
    **dict.fromkeys((401, 403, 451), "forbidden"),
    **dict.fromkeys((404, 410), "missing"),
    **dict.fromkeys((408, 504), "slow"),
    **dict.fromkeys((429, 500, 502, 503), "busy"),
}
# These errors have no class of their own.
_KINDS_BY_OPENING = {
    "too slow": "slow",
    "bad certificate": "certificate",
    "not a page": "not_a_page",
    "not a public address": "private",
}
_FILE_TYPES = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
_SNIFFED_CHARS = 1024
_LONGEST_CHALLENGE = 200_000  # with its scripts


class AddressFailure(BuilderError):
    """Its message is the advice for its `kind`, and `detail` is the reason as the log gives it."""

    def __init__(self, kind: str, url: Url, detail: str) -> None:
        super().__init__(kind, Message(ADVICE[kind], host=url.host, detail=detail))
        self.detail = detail


@asynccontextmanager
async def explaining(url: Url, seconds: float = limits.BUILDER_WAIT_SECONDS) -> AsyncIterator[None]:
    """Gives the reading of `url` a time limit, and turns its failure into an `AddressFailure`."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise AddressFailure("slow", url, f"not read in {seconds:g} seconds") from None
    except (CrawlError, FetchError) as error:
        raise _failure_of(url, error) from None


def _failure_of(url: Url, error: Exception) -> AddressFailure:
    kind = next(filter(None, map(_kind, _causes(error))), "other")
    return AddressFailure(kind, url, str(error))


def require_page(page: Page) -> None:
    """Refuses a file or a challenge that came as if it were the page."""
    kind, opening = media_type(page.content_type), page.markup[:_SNIFFED_CHARS]
    if kind.startswith(_FILE_TYPES) or opening.startswith("%PDF-") or "\0" in opening:
        raise AddressFailure("not_a_page", page.url, f"{page.url}: {kind or 'binary data'}")
    may_be_challenge = "json" not in kind and len(page.markup) <= _LONGEST_CHALLENGE
    if may_be_challenge and is_notice(parse_html(page.markup, with_entries=False), CHALLENGE):
        raise AddressFailure("challenge", page.url, f"{page.url}: {CHALLENGE.reason}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def _kind(error: BaseException) -> str | None:
    for opening, kind in _KINDS_BY_OPENING.items():
        if isinstance(error, FetchError) and str(error).startswith(opening):
            return kind
    match error:
        case BadPage(status=status):
            return _KINDS_BY_STATUS.get(status)
        case ForbiddenByRobots():
            return "robots"
        case Unavailable() | Busy():
            return "busy"
        case TimedOut():
            return "slow"
        case UnknownHost():
            return "unknown"
        case Unreachable():
            return "dead"
    return None
