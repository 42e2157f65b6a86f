"""Requests that lead to more requests: redirects and retries."""

import string
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar
from urllib.parse import quote

from aggregator import limits
from aggregator.net.messages import BadPage, Download, FetchError, Query, Reply, Unreachable
from aggregator.urls import Url, parse_url

T = TypeVar("T")

_REDIRECTS = {301, 302, 303, 307, 308}


class TooManyRedirects(FetchError):
    def __init__(self) -> None:
        super().__init__(f"redirect loop: more than {limits.REDIRECTS} redirects")


def is_transient(outcome: object) -> bool:
    """Whether a reply or an error is a failure that a second try may not meet."""
    if isinstance(outcome, Reply | BadPage):
        return outcome.status == 408 or 500 <= outcome.status < 600
    return isinstance(outcome, Unreachable)


async def retry(
    attempt: Callable[[], Awaitable[T]], when: Callable[[object], bool] = is_transient
) -> T:
    """Make an attempt, and a second one `when` its result or its error calls for that."""
    try:
        if not when(result := await attempt()):
            return result
    except FetchError as error:
        if not when(error):
            raise
    return await attempt()


async def follow_redirects(
    download: Download,
    query: Query,
    forward: Callable[[Reply], Awaitable[Url | None]] | None = None,
) -> Reply:
    """The last reply of a chain. `forward` says where one that is no redirect leads on to."""
    for _ in range(limits.REDIRECTS + 1):
        reply = await download(query)
        target = redirect_target(reply) or (await forward(reply) if forward else None)
        if target is None:
            return reply
        if reply.status in (307, 308):  # the body is sent again, but no credentials
            headers = {k: v for k, v in query.headers.items() if k.lower() == "content-type"}
            query = replace(query, url=target, headers=headers)
        else:
            query = Query(target, max_bytes=query.max_bytes, referer=query.referer)
    raise TooManyRedirects


def redirect_target(reply: Reply) -> Url | None:
    if reply.status not in _REDIRECTS or "location" not in reply.headers:
        return None
    location = reply.headers["location"].partition("\n")[0]
    # Servers send raw bytes here, in any encoding, and expect the same bytes back.
    location = quote(location, safe=string.punctuation, errors="surrogateescape")
    if target := parse_url(location, str(reply.url)):
        return target
    raise FetchError("redirects to something that is not a web address")
