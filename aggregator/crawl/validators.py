"""What a visit keeps of each address that it read, to ask later whether anything has changed.

For a page or a feed that is the headers of a conditional request. Any other has one of these keys.
An address with nothing can't be asked, so its site is read in full.
"""

from aggregator.crawl.session_ids import without_session_id
from aggregator.net.chains import redirect_target
from aggregator.net.messages import FetchError, Reply

INSTEAD = "instead"
"""The redirect or error that came in place of a page. It may change while all the pages stay."""
FAULT = "fault"
"""What a feed failed with. While it fails so, it has not changed."""
DOWN = "down"
"""A canonical name that gave no site. Once it does, this one may be its copy."""
UNREAD = "unread"
"""A feed that was not read, which makes no difference until posts are wanted."""

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def conditions_of(reply: Reply) -> dict[str, str]:
    return {
        condition: value
        for header, condition in _CONDITIONS.items()
        if (value := reply.headers.get(header, "")).isprintable() and value
        if not reply.broken  # or a later 304 would keep the half that came
    }


def instead_of_a_page(answer: Reply | FetchError) -> dict[str, str]:
    if isinstance(answer, FetchError):
        return {INSTEAD: str(answer)}
    target = redirect_target(answer)
    return {INSTEAD: str(without_session_id(target)) if target else f"HTTP {answer.status}"}


def is_upgrade(reply: Reply) -> bool:
    """Whether it only leads on to https. That is not asked again: any network could answer it."""
    source, target = reply.url, redirect_target(reply)
    return bool(target and target.is_upgrade_of(source) and target.location == source.location)


def are_conditions(kept: dict[str, str]) -> bool:
    return kept.keys() <= set(_CONDITIONS.values())
