"""The ways to try a home page before giving it up."""

from aggregator.net.addresses import as_address
from aggregator.net.messages import (
    AskedToWait,
    BadPage,
    Busy,
    FetchError,
    NotListening,
    TimedOut,
    UnknownHost,
    Unreachable,
)
from aggregator.urls import Url, registered_domain, without_www

_PASSING_STATUSES = {408, 500, 502, 503, 504}
_MOST_TIMEOUTS = 2


class Attempts:
    """The link's own scheme, then the other, then one retry of the likelier."""

    def __init__(self, url: Url) -> None:
        self.url = url
        self.errors: list[tuple[Url, FetchError]] = []
        self._untried = [_other_scheme(url)]
        self._may_retry = True

    def failed(self, error: FetchError) -> None:
        """Move on to the next attempt, or raise the error that says the most."""
        if isinstance(error, BadPage):
            if not may_pass(error):
                raise error
            self._untried = []
        elif isinstance(error, UnknownHost):
            self._untried = [] if self.errors else _under_its_other_name(self.url)
        self.errors.append((self.url, error))
        url, telling = max(self.errors, key=lambda tried: _how_telling(tried[1]))
        if sum(isinstance(error, TimedOut) for _, error in self.errors) >= _MOST_TIMEOUTS:
            raise telling
        if self._untried:
            self.url = self._untried.pop(0)
        elif self._may_retry:
            self.url, self._may_retry = url, False
        else:
            raise telling


def may_pass(error: FetchError) -> bool:
    if isinstance(error, BadPage):
        return error.status in _PASSING_STATUSES
    return isinstance(error, Unreachable | AskedToWait | Busy)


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
