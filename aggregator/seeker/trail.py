"""The pages of a list so far, and what they make of the next one."""

import re
from dataclasses import dataclass
from typing import Any

from aggregator.net.messages import FetchError, Query
from aggregator.seeker import wording
from aggregator.seeker.endings import (
    FOR_GOOD,
    GONE,
    Obstacle,
    check_empty,
    check_expected,
    check_rows,
    check_walls,
    quoted,
    status_of,
)
from aggregator.seeker.list_page import ListPage
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.next_page import next_cursor, next_link
from aggregator.seeker.pace import hides_the_page
from aggregator.seeker.requests import PageRequests
from aggregator.urls import Url, parse_url

SAID_LAST = "the site says that was the last page"
MISSING = "does not exist"
_CLOSING_CURSORS = (0, -1, "0", "-1")
_NUMBER = re.compile(r"(\d{1,9})")


@dataclass(frozen=True)
class Step:
    """How to ask for a page. With nothing set: as the plan has it, or 0 for its `{page}`."""

    number: int | None = None
    link: str | None = None
    cursor: Any = None
    label: str | None = None
    is_sure: bool = True
    """Whether the link is surely meant as the next page."""


class End(Exception):
    """The list has honestly ended. The message says how."""

    doubt = ""
    """A remark for the summary, if the list may yet go on."""


class NoWayOn(End):
    """`next` finds nothing on the last page."""


class EndOrGap(End):
    """Only the page after this one can tell."""

    def __init__(self, what: str) -> None:
        super().__init__(f"the next page {what}")
        self.what = what


class SameAgain(EndOrGap):
    """The first page's own next link gives that page again, and nothing else speaks of more."""


class Trail:
    last: ListPage
    _first: ListPage | None = None

    def __init__(self, paged: Paged, requests: PageRequests) -> None:
        self._paged, self._requests = paged, requests
        self.pages = self.rows = 0
        self.first_digest = ""
        self._page_size = 0
        self._digests: set[str] = set()
        self._urls: set[Url] = set()
        self._cursors: set[str] = set()
        self._pinned: set[str] = set()
        self._had_forward_link = False

    def add(self, step: Step, page: ListPage) -> None:
        if not self.pages:
            self._first = page
        if self._digests:
            self._pinned.intersection_update(page.marks)
        else:
            self._pinned = set(page.marks)
            self._had_forward_link = bool(self._paged.page_param and page.forward_link)
        self.first_digest = self.first_digest or page.digest
        self._digests |= {page.digest, self.first_digest}
        self.pass_over(step, page)
        self.last = page
        self.pages += 1
        self.rows += page.size
        self._page_size = max(self._page_size, page.size)

    def pass_over(self, step: Step, page: ListPage) -> None:
        self._urls |= {self.query(step).url, page.source.url}
        self._cursors.add(repr(step.cursor))

    def query(self, step: Step) -> Query:
        requests, way = self._requests, self._paged.next
        if step.link and (url := parse_url(step.link)):
            return Query(url)
        if step.cursor is not None and way and way.param:
            return requests.with_cursor(way.param, step.cursor)
        if step.number is None:
            return requests.numbered(0) if requests.is_template else requests.first()
        is_first = step.number == requests.first_number
        return requests.first() if is_first else requests.numbered(step.number)

    def step_after(self, step: Step, page: ListPage) -> Step:
        """Raises End if there is none, and an Obstacle if it leads back."""
        way = self._paged.next
        if way is None:
            return Step(number=(step.number or 0) + self._paged.page_step)
        following, is_old = None, False
        if way.param:
            if (cursor := next_cursor(way, page)) is not None:
                following = Step(cursor=cursor)
                is_old = cursor == step.cursor or repr(cursor) in self._cursors
        elif choice := next_link(way, page, step.label, self._urls):
            link = choice.link
            following = Step(link=str(link.url), label=link.label, is_sure=choice.is_sure)
            is_old = link.url in self._urls
        what = "cursor" if way.param else "next link"
        if following and not is_old:
            return following
        if not page.rows:
            raise End("the next page is empty")
        if not following and (page.has_more or self._lists_the_next(page)):
            raise Obstacle(f"it says there is more, but `next` finds no {what}")
        if not following or not following.is_sure:
            raise NoWayOn(f"the last page has no {what}")
        if self.is_complete():
            raise End(SAID_LAST)
        raise Obstacle(f"its {what} leads back to an earlier page")

    def judge(self, step: Step, page: ListPage) -> None:
        """Raise End or an Obstacle, unless it is the next page. An API's may be empty."""
        is_repeat = self._is_repeat(step, page)
        is_new = self.has_new_rows(page) and not is_repeat
        if page.is_end(self._paged):
            if not is_new:
                raise End("the next page matches `end`")
        elif is_new:
            check_rows(page, self.last)
            check_expected(page, self._paged)
        elif is_repeat:
            self._judge_repeat(step, page)
        else:
            self._judge_empty(step, page)

    def judge_failure(self, step: Step, error: FetchError) -> Exception:
        """An End, if the error is only how the site answers past its last page."""
        status = status_of(error)
        if status and status == self._paged.end_status:
            return End(f"the next page answers HTTP {status}, the plan's endStatus")
        if hides_the_page(error) or isinstance(error, FOR_GOOD):
            return error
        sign = self._promise(step) or self._hint(step)
        if self.is_complete() or (self._had_forward_link and not sign):
            return End(SAID_LAST)
        if status in GONE and step.number is not None:
            return Obstacle(f"{error}, but {sign}") if sign else EndOrGap(MISSING)
        return error

    def check_empty(self, page: ListPage) -> bool:
        """Raise an Obstacle unless it could be past the end. True if it says that it is."""
        is_plain = check_empty(page, self.last, is_expected=bool(self._paged.expect))
        check_expected(page, self._paged)
        return is_plain

    def has_new_rows(self, page: ListPage) -> bool:
        return page.digest not in self._digests and not self._pinned.issuperset(page.marks)

    def is_sent_back(self, step: Step, page: ListPage) -> bool:
        query, url, last_url = self.query(step), page.source.url, self.last.source.url
        if url == query.url or query.body:
            return False
        if url == last_url:  # a site that keeps our place in a session has one address for all
            return page.is_like(self.last)
        return url in self._urls or (url.location == "/" and last_url.location != "/")

    def links_to(self, number: int, *, only_forward: bool = False) -> bool:
        """Whether the last page has a link to the page of that number."""
        query = self._requests.numbered(number)
        links = (link for link in self.last.pager_links if link.is_forward or not only_forward)
        return not query.body and any(_parts(link.url) == _parts(query.url) for link in links)

    def shortfall(self) -> str:
        """How the last page's totals say that there is more, if they do."""
        last, (pages, rows) = self.last, self.reached()
        if last.has_more is not None:
            return "the site says there is more" if last.has_more else ""
        if self._began_at_an_unknown_page():
            return ""
        if (total := last.page_total) is not None:
            return f"the site counts {total:,} pages" if total > pages else ""
        if self.pages == 1 < pages and self._paged.page_step == 1:
            return ""  # this one page may be short, and so no measure of those left out
        # Totals often count rows that are never shown, so a short page outweighs them.
        if (total := last.row_total) and total > rows and self.is_full():
            return f"the site counts {total:,} rows"
        return ""

    def breaks_off(self, step: Step, page: ListPage) -> bool:
        """Whether a full page led on to this one, which lacks the link that the others had."""
        if page.source.is_json or not (step.is_sure and self.is_full() and self._hint(step)):
            return False
        if way := self._paged.next:
            leads_on = not way.param and bool(next_link(way, page, step.label, self._urls))
        else:
            leads_on = bool(page.forward_link)
        return not (leads_on or page.links_back or self.is_complete())

    def is_full(self) -> bool:
        return self.last.size >= self._page_size

    def _began_at_an_unknown_page(self) -> bool:
        """Whether the run began in mid-list, with no count that says where."""
        if self._requests.first_number is not None:
            return False
        query = self._requests.first()
        asked = f"{query.url.location} {query.body.decode(errors='replace')}"
        return bool(wording.LATER_PAGE.search(asked) or (self._first and self._first.links_back))

    def _lists_the_next(self, page: ListPage) -> bool:
        """Whether the pager links to the next number, in a list that is read upwards."""
        url = page.source.url
        links = (link for link in page.pager_links if link.number == self.pages + 1)
        is_listed = any(_is_later(link.url, url) for link in links)
        return is_listed and not any(_is_later(seen, url) for seen in self._urls)

    def _is_repeat(self, step: Step, page: ListPage) -> bool:
        if not page.rows:
            return step.number is not None and self._is_sent_home(step, page)
        if page.digest in self._digests or self.is_sent_back(step, page):
            return True
        return page.is_update_of(self.last) and not (self._promise(step) or self._hint(step))

    def _is_sent_home(self, step: Step, page: ListPage) -> bool:
        return page.source.url.location == "/" and self.is_sent_back(step, page)

    def _judge_repeat(self, step: Step, page: ListPage) -> None:
        if not page.rows:
            check_walls(page, self.last, page.news(self.last))
        is_same, asked = page.is_like(self.last), self.query(step).url
        if not step.is_sure and not is_same and page.source.url == asked:
            raise End("the last page only links back")
        is_alias = _numbers(asked) - _numbers(self.last.source.url) in ({"0"}, {"1"})
        if step.link and is_same and is_alias:
            raise End("the last page's next link leads to itself")
        what = "repeats the one before" if is_same else "leads back to an earlier one"
        promise, hint = self._promise(step), self._hint(step)
        is_first_again = self.pages == 1 and is_same and page.source.url == asked
        if is_first_again and not promise and self._is_own_link(step):
            raise SameAgain(what)
        if step.number is not None and self.pages == 1 and page.rows:
            what += f", as if the site ignored `{self._paged.page_param}`"
        if not is_same or self.pages == 1 or step.cursor is not None:
            promise = promise or hint
        self._conclude(what, promise, is_doubtful=not is_same or bool(hint))

    def _is_own_link(self, step: Step) -> bool:
        """Whether a reader who clicked "next" would have asked for the same."""
        if step.number is not None:
            return self.links_to(step.number, only_forward=True)
        return bool(step.link) and not self.last.source.is_json

    def _judge_empty(self, step: Step, page: ListPage) -> None:
        is_plain = self.check_empty(page)
        what = "has only rows that every page has" if page.rows else "is empty"
        if page.source.is_json and is_plain:
            if self._paged.next and not page.rows and page.has_more is not False:
                return  # an API may filter a whole page away, and lead on
            raise EndOrGap(what) if self.shortfall() else End(f"the next page {what}")
        said = page.news(self.last)
        what += f", and says {quoted(said)}" if said else ""
        is_doubtful = bool(self._hint(step) or (said and not is_plain))
        self._conclude(what, self._promise(step), is_doubtful=is_doubtful)

    def _conclude(self, what: str, promise: str, *, is_doubtful: bool) -> None:
        if promise:
            raise Obstacle(f"this page {what}, but {promise}")
        raise EndOrGap(what) if is_doubtful else End(f"the next page {what}")

    def _promise(self, step: Step) -> str:
        """How the last page says that the list goes on at least to this step."""
        return "the pager lists later pages" if self._lists_later_pages(step) else self.shortfall()

    def _lists_later_pages(self, step: Step) -> bool:
        if step.number is not None:
            if not self.links_to(step.number):
                return False
            if self.links_to(step.number + self._paged.page_step):
                return True
        asked = self.query(step).url
        return any(
            link.url not in self._urls and _is_later(link.url, asked)
            for link in self.last.pager_links
            if link.number or wording.FAR_END.search(link.label)
        )

    def _hint(self, step: Step) -> str:
        """Weaker than a promise, since some sites show a next link on every page."""
        if step.cursor in _CLOSING_CURSORS:
            return ""
        if step.number is not None and not self.links_to(step.number):
            # Blogs give the class "next" to the link to newer posts.
            behind = (step.number - back * self._paged.page_step for back in (1, 2))
            if not self.last.forward_link or any(
                self.links_to(number, only_forward=True) for number in behind
            ):
                return ""
        return "the page before leads on to a next one"

    def is_complete(self) -> bool:
        last, (pages, rows) = self.last, self.reached()
        if last.has_more is not None:
            return not last.has_more
        return last.page_total == pages or last.row_total == rows

    def reached(self) -> tuple[int, int]:
        """The pages and rows so far, with those before the plan's first number."""
        first, size = self._requests.first_number or 0, self._paged.page_step
        skipped = max(first - 1, 0) if size == 1 else first // size
        return self.pages + skipped, self.rows + skipped * max(self._page_size, size)


def _numbers(url: Url) -> set[str]:
    return set(re.findall(r"\d+", url.location))


def _is_later(url: Url, other: Url) -> bool:
    """Whether they differ only in one number, and that of `url` is the greater."""
    pieces, others = _NUMBER.split(url.location), _NUMBER.split(other.location)
    if pieces[::2] != others[::2]:
        return False
    gaps = [int(a) - int(b) for a, b in zip(pieces[1::2], others[1::2], strict=True) if a != b]
    return len(gaps) == 1 and gaps[0] > 0


def _parts(url: Url) -> tuple[str, set[str]]:
    return url.path, set(url.query[1:].split("&"))
