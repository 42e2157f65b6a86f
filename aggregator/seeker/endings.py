"""What may stand where a page of a list should: notices, errors and challenges."""

import json

from aggregator.net.messages import (
    BadPage,
    FakeAddress,
    FetchError,
    Ignored,
    Refused,
)
from aggregator.seeker import wording
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model.paging import Paged
from aggregator.text.markup import parse_html
from aggregator.text.notices import CHALLENGE, is_notice

GONE = (404, 410)
FOR_GOOD = (Refused, FakeAddress, Ignored)
"""The errors that no waiting mends."""
_LONGEST_NOTICE = 600
_LONGEST_QUOTE = 100
_LEAST_FRAME = 5


class Obstacle(FetchError):
    """What came is not the next page, and not the end either."""


class Wall(Obstacle):
    """The site keeps us out, which says nothing of whether there is more."""


class Throttled(Wall):
    pass


class NotFound(Obstacle):
    """A "not found" page that came with HTTP 200."""


def status_of(error: BaseException | None) -> int:
    return error.status if isinstance(error, BadPage) else 404 if isinstance(error, NotFound) else 0


def quoted(text: str) -> str:
    text = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return f"“{text[:_LONGEST_QUOTE]}{'…' if len(text) > _LONGEST_QUOTE else ''}”"


def check_expected(page: ListPage, paged: Paged) -> None:
    if paged.expect and not page.matches(paged.expect):
        raise Obstacle("the page does not match `expect`")


def check_first(page: ListPage, *, site_has_answered: bool) -> None:
    """Raise an Obstacle if a first page has no rows because it is a notice."""
    said = page.news(None)
    # "Nothing found" may quote any words that were searched for.
    may_be_one = len(said) <= _LONGEST_NOTICE and not wording.NO_MORE.search(said)
    if may_be_one and wording.THROTTLED.search(said):
        raise Throttled(f"the site says {quoted(said)}")
    if site_has_answered:  # or else the plan is the likelier cause, and the run explains it
        _check_challenge(page)
        if may_be_one and not page.pager_links and wording.FAILED.search(said):
            raise Obstacle(f"the site says {quoted(said)}")


def check_rows(page: ListPage, last: ListPage) -> None:
    """Raise an Obstacle if the rows are only the bullet points of a notice."""
    if page.source.is_json or not _has_shrunk(page, last):
        return
    only_row = page.marks[0] if len(page.marks) == 1 else ""
    if wording.THROTTLED.search(only_row) and wording.FAILED.search(only_row):
        raise Throttled(f"its only row is {quoted(only_row)}")
    said = page.news(last)
    if said and (len(last.frame.parts) < _LEAST_FRAME or not page.keeps_frame_of(last)):
        check_walls(page, last, said)
        if wording.FAILED.search(said) and not wording.NO_MORE.search(said):
            raise Obstacle(f"the site says {quoted(said)}")


def is_out_of_place(page: ListPage, last: ListPage) -> bool:
    """Whether it is shaped as a notice is, in any language: small, and in a frame of its own."""
    if page.source.is_json or not _has_shrunk(page, last):
        return False
    own, usual = page.frame.names, last.frame.names
    if not usual or len(last.frame.parts) < _LEAST_FRAME or page.keeps_frame_of(last):
        return False
    return 2 * len(own & usual) <= len(own) and bool(page.news(last))


def unknown_words(page: ListPage, last: ListPage) -> str:
    """What a page says in place of rows, unless that is known to mean the end."""
    said = "" if page.rows else page.news(last)
    return "" if wording.NO_MORE.search(said) else said


def _has_shrunk(page: ListPage, last: ListPage) -> bool:
    return page.size < last.size or 2 * len(page.source.text) < len(last.source.text)


def check_empty(page: ListPage, last: ListPage, *, is_expected: bool) -> bool:
    """Raise an Obstacle unless a page with no new rows could be the end. True if it says it is.

    `is_expected` leaves its looks to the plan's `expect`.
    """
    said = page.news(last)
    check_walls(page, last, said)
    is_error = wording.FAILED.search(said) and _has_new_status(page, last)
    if wording.NO_MORE.search(said) and (not is_error or wording.PAST_THE_END.search(said)):
        return True
    if page.source.is_json:
        return _check_json(page, last, said)
    if wording.NOT_FOUND.search(said):
        raise NotFound(f"the site says {quoted(said)}")
    if wording.FAILED.search(said):
        raise Obstacle(f"the site says {quoted(said)}")
    if not is_expected:
        _check_frame(page, last, said)
    return False


def _check_frame(page: ListPage, last: ListPage, said: str) -> None:
    if not page.frame.parts and "<script" in page.source.text and "<script" not in last.source.text:
        raise Wall("the page is only a script, as a bot challenge is")
    if last.frame.parts and page.keeps_frame_of(last):
        return
    if said:
        raise Obstacle(f"the page is unlike the others, and says {quoted(said)}")
    if len(last.frame.parts) >= _LEAST_FRAME and not page.frame.parts & last.frame.parts:
        raise Obstacle("the page is blank")


def check_walls(page: ListPage, last: ListPage, said: str) -> None:
    """Raise a Wall for a challenge, a login form or throttling."""
    _check_challenge(page)
    if page.asks_for_password and not last.asks_for_password:
        raise Wall("the site asks us to log in again")
    if wording.THROTTLED.search(said):
        raise Throttled(f"the site says {quoted(said)}")


def _check_challenge(page: ListPage) -> None:
    source = page.source
    if not source.is_json and is_notice(parse_html(source.text, with_entries=False), CHALLENGE):
        raise Wall(CHALLENGE.reason)


def _has_new_status(page: ListPage, last: ListPage) -> bool:
    usual = last.envelope
    return any(
        value != usual[path] if path in usual else value not in (None, "", [], 0, 200)
        for path, value in page.values_of(wording.STATUS_KEY).items()
    )


def _check_json(page: ListPage, last: ListPage, said: str) -> bool:
    usual = last.envelope
    has_list = any(
        isinstance(value, list) and isinstance(usual.get(path), list) and usual[path]
        for path, value in page.envelope.items()
    )
    messages = page.values_of(wording.MESSAGE_KEY)
    message = " ".join(
        str(text) for path, text in messages.items() if text and text != usual.get(path)
    )
    has_new_keys = any(value and path not in usual for path, value in page.envelope.items())
    is_error = _has_new_status(page, last) or wording.FAILED.search(message)
    if is_error or (not has_list and (message or has_new_keys)):
        shown = quoted(json.dumps(page.source.root, ensure_ascii=False))
        kind = NotFound if wording.NOT_FOUND.search(said) else Obstacle
        raise kind(f"an error in JSON: {shown}")
    return has_list
