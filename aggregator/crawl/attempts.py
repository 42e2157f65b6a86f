"""The ways to try a home page before giving it up."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from aggregator.net.addresses import as_address
from aggregator.net.chains import is_transient, retry
from aggregator.net.messages import (
    BadPage,
    FetchError,
    NotListening,
    TimedOut,
    UnknownHost,
    Unreachable,
)
from aggregator.urls import Url, registered_domain, without_www

T = TypeVar("T")

_MOST_TIMEOUTS = 2


async def reach(home: Url, read: Callable[[Url], Awaitable[T]]) -> T:
    """Read by the link's own scheme, then by the other, then once more by the likelier."""
    untried = [home, _other_scheme(home)]
    errors: list[tuple[Url, FetchError]] = []

    def may_wait() -> bool:
        return sum(isinstance(error, TimedOut) for _, error in errors) < _MOST_TIMEOUTS

    async def read_any() -> T:
        while untried and may_wait():
            try:
                return await read(url := untried.pop(0))
            except (BadPage, Unreachable) as error:
                if not is_transient(error):
                    raise
                if isinstance(error, BadPage):
                    untried.clear()
                elif isinstance(error, UnknownHost):
                    untried[:] = [] if errors else _under_its_other_name(url)
                errors.append((url, error))
        errors.sort(key=lambda tried: _how_telling(tried[1]), reverse=True)
        untried[:] = [errors[0][0]]
        raise errors[0][1]

    try:
        return await retry(read_any)
    finally:
        errors.clear()  # their tracebacks lead back here, and would keep whole pages in a cycle


def _how_telling(error: FetchError) -> int:
    """A closed port says less than whatever happened on an open one."""
    if isinstance(error, BadPage):
        return 2
    return 0 if isinstance(error, UnknownHost | NotListening) else 1


def _other_scheme(url: Url) -> Url:
    return url._replace(scheme="http" if url.scheme == "https" else "https")


def _under_its_other_name(url: Url) -> list[Url]:
    """Many sites exist only with `www.`, or only without."""
    bare = without_www(url.host)
    if bare == url.host and (as_address(bare) or registered_domain(bare) != bare):
        return []
    other = url._replace(host=f"www.{bare}" if bare == url.host else bare)
    return [other, _other_scheme(other)]
