"""Telling the end of a list from a page that only stands in its way."""

import json
from dataclasses import dataclass

from aggregator.net.messages import FetchError
from aggregator.seeker import wording
from aggregator.seeker.list_page import ListPage
from aggregator.text.markup import parse_html
from aggregator.text.notices import CHALLENGE, is_notice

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


@dataclass(frozen=True)
class Progress:
    """How far a list has come, to set against the totals that it shows."""

    pages: int
    rows: int
    page_size: int

    def promise(self, last: ListPage) -> str:
        """How the last page says that there is more, if it does."""
        if last.has_more is not None:
            return "the page before says there is more" if last.has_more else ""
        if (total := last.page_total) is not None:
            return f"the site counts {total:,} pages" if total > self.pages else ""
        # Totals often count rows that are never shown, so a short page outweighs them.
        if (total := last.row_total) and total > self.rows and last.size >= self.page_size:
            return f"the site counts {total:,} rows"
        return ""

    def is_complete(self, last: ListPage) -> bool:
        if last.has_more is not None:
            return not last.has_more
        return last.page_total == self.pages or last.row_total == self.rows


def quoted(text: str) -> str:
    text = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return f"“{text[:_LONGEST_QUOTE]}{'…' if len(text) > _LONGEST_QUOTE else ''}”"


def check_first(page: ListPage, *, site_has_answered: bool) -> None:
    """Raise an Obstacle if a first page has no rows because it is a notice."""
    said = page.news(None)
    if len(said) <= _LONGEST_NOTICE and wording.THROTTLED.search(said):
        raise Throttled(f"the site says {quoted(said)}")
    if site_has_answered:  # or else the plan is the likelier cause, and the run explains it
        _check_challenge(page)
        is_bare = len(said) <= _LONGEST_NOTICE and not page.pager_links
        if is_bare and wording.FAILED.search(said) and not wording.NO_MORE.search(said):
            raise Obstacle(f"the site says {quoted(said)}")


def check_rows(page: ListPage, last: ListPage) -> None:
    """Raise an Obstacle if the rows are only the bullet points of a notice."""
    has_shrunk = page.size < last.size or 2 * len(page.source.text) < len(last.source.text)
    if page.source.is_json or not has_shrunk:
        return
    said = page.news(last)
    only_row = page.marks[0] if len(page.marks) == 1 else ""
    if wording.THROTTLED.search(only_row) and wording.FAILED.search(only_row):
        raise Throttled(f"its only row is {quoted(only_row)}")
    is_foreign = len(last.frame.parts) < _LEAST_FRAME or not page.keeps_frame_of(last)
    if is_foreign and said:
        _check_walls(page, last, said)
        if wording.FAILED.search(said) and not wording.NO_MORE.search(said):
            raise Obstacle(f"the site says {quoted(said)}")


def check_empty(page: ListPage, last: ListPage, *, is_expected: bool) -> bool:
    """Raise an Obstacle unless a page with no new rows could be the end. True if it says it is.

    `is_expected` means that it matches the plan's `expect`, which vouches for its looks.
    """
    said = page.news(last)
    _check_walls(page, last, said)
    if wording.NO_MORE.search(said):
        return True
    if page.source.is_json:
        return _check_json(page, last, said)
    if wording.NOT_FOUND.search(said):
        raise NotFound(f"the site says {quoted(said)}")
    if wording.FAILED.search(said):
        raise Obstacle(f"the site says {quoted(said)}")
    if is_expected:
        return False
    if not page.frame.parts and len(last.frame.parts) >= _LEAST_FRAME:
        raise Obstacle("the page is blank")
    has_frame = bool(last.frame.parts) and page.keeps_frame_of(last)
    if said and not has_frame:
        raise Obstacle(f"the page is unlike the others, and says {quoted(said)}")
    if not page.frame.parts and "<script" in page.source.text and "<script" not in last.source.text:
        raise Wall("the page is only a script, as a bot challenge is")
    return False


def _check_walls(page: ListPage, last: ListPage, said: str) -> None:
    _check_challenge(page)
    if page.asks_for_password and not last.asks_for_password:
        raise Wall("the site asks us to log in again")
    if wording.THROTTLED.search(said):
        raise Throttled(f"the site says {quoted(said)}")


def _check_challenge(page: ListPage) -> None:
    source = page.source
    if not source.is_json and is_notice(parse_html(source.text, with_entries=False), CHALLENGE):
        raise Wall(CHALLENGE.reason)


def _check_json(page: ListPage, last: ListPage, said: str) -> bool:
    usual = last.envelope
    has_list = any(
        isinstance(value, list) and isinstance(usual.get(path), list) and usual[path]
        for path, value in page.envelope.items()
    )
    has_new_status = any(
        value != usual[path] if path in usual else value not in (None, "", [], 0, 200)
        for path, value in page.values_of(wording.STATUS_KEY).items()
    )
    messages = page.values_of(wording.MESSAGE_KEY)
    message = " ".join(
        str(text) for path, text in messages.items() if text and text != usual.get(path)
    )
    has_new_keys = any(value and path not in usual for path, value in page.envelope.items())
    is_error = has_new_status or wording.FAILED.search(message)
    if is_error or (not has_list and (message or has_new_keys)):
        shown = quoted(json.dumps(page.source.root, ensure_ascii=False))
        kind = NotFound if wording.NOT_FOUND.search(said) else Obstacle
        raise kind(f"an error in JSON: {shown}")
    return has_list
