"""Which of the dates on a page say when a post came out, and of which post each speaks."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from aggregator.text.dates import Written, find_dates, past_day
from aggregator.text.outline import BLOCK_GAP, SOFT_GAP, Outline, Span

_EDIT = (
    r"更新|修改|修[订訂]|[编編][辑輯集]|回[复覆]|updat|modif|edited|revised|lastmod|repl(?:y|ied)"
)
_EDIT_NAME = re.compile(_EDIT)
_EDIT_LABEL = re.compile(
    rf"(?:{_EDIT}|©|copyright)[a-z]*+\s*+(?:[于於自]|[时時][间間]|日[期時]?|on|at|date)?[^\w.。!！?？]*+$"
)
_PUBLICATION = re.compile(r"[发發][表布佈]|[创創]建|投稿|公開|publish|creat|posted")
_LABEL_AFTER = re.compile(r"[\s\d:)]*+(?:更新|修改|[编編][辑輯]|updated|edited)\W*$")
_TIME_NAMES = ("class", "itemprop", "title", "aria-label")
# What may stand beside a date that is not part of a sentence or a title.
_LEADS_IN = re.compile(
    r"(?:^|[^\w，、“《]|[于於间間期日表布]|\d)\s*$(?<![a-z] )"
    r"|\b(?:on|at|posted|published|created|written|date|by .*) $"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)? $"
)
_LEADS_OUT = re.compile(
    r"\s*+(?:$|[^\w，。、”》,.]|t?\d|[,.]\s*+(?:$|\d|by|in)|(?:by|in|at|on|from|under|posted)\b"
    r"|[发發][表布佈]|星期|[周週][一二三四五六日天]|[上下]午|凌晨|早上|晚上|中午|作者|分[类類]|[阅閱][读讀]|投稿|公開|by)"
)
_ONLY_A_COUNT = re.compile(r"[\W\d]*+(?:篇|posts?|articles?)?\W*+")
_GAP = re.compile(f"[{BLOCK_GAP}{SOFT_GAP}]")
_CONTEXT_CHARS = 300
_MOST_BESIDE_BYTES = 70
_LABEL_CHARS = 24
_MOST_PER_ITEM = 8
_LEAST_IN_ORDER = 5
_CLOSE_CHARS = 40


class Datelines:
    """The dates that stand by themselves on a page, outside its sentences."""

    def __init__(self, outline: Outline) -> None:
        self._text = outline.text
        self._days: list[Written] = []
        self._years: list[Written] = []
        self._edits: set[Written] = set()
        self._accompanied: set[Written] = set()
        found = list(find_dates(self._text))
        marked = sorted(self._marked(outline, found))
        for written in found:
            at = bisect_left(marked, (written.end,)) - 1
            if at < 0 or marked[at].end <= written.start:
                for reading in self._readings(written):
                    self._take(reading)
        self._years.sort()
        self._days = sorted([*self._days, *marked])

    def __bool__(self) -> bool:
        return bool(self._days)

    def within(self, span: Span) -> list[Written]:
        first = bisect_left(self._days, (span[0],))
        return [day for day in self._days[first : first + _MOST_PER_ITEM] if day.end <= span[1]]

    def stands_alone(self, day: Written) -> bool:
        """Whether it has an element to itself, so that it is no part of a title."""
        return day not in self._accompanied

    def of_items(self, items: Sequence[tuple[Span, Span]]) -> list[date | None]:
        """The day on which each item of a list came out, given its box and its title."""
        own = [self._publication_dates(box, title) for box, title in items]
        is_day_first = _is_day_first([day for days in own for day in days if day.is_ambiguous])
        found = []
        for days, year in zip(own, self._years_of(items), strict=True):
            read = (_read(day, year, is_day_first) for day in days)
            # Of two dates that have only icons for labels, the later is an edit's.
            found.append(min(filter(None, read), default=None))
        return found

    def _publication_dates(self, box: Span, title: Span) -> list[Written]:
        days = []
        for day in self.within(box):
            since = title[1] if day.start >= title[1] else box[0]
            is_in_title = title[0] <= day.start < title[1]
            if not (is_in_title or day in self._edits or self._follows_an_edit_label(day, since)):
                days.append(day)
        days = [day for day in days if day.year] or days
        if len(days) < 2:
            return days
        # Any far from the byline is in the post's own text.
        byline = min(days, key=lambda day: abs(day.start - title[0]))
        return [day for day in days if self._are_close(*_between(day, byline))]

    def _follows_an_edit_label(self, day: Written, since: int) -> bool:
        before = self._text[max(day.start - _CONTEXT_CHARS, since) : day.start].rstrip()
        return bool(_EDIT_LABEL.search(before[-_LABEL_CHARS:].lower()))

    def _readings(self, written: Written) -> Iterator[Written]:
        """A date over several lines may be a calendar leaf, or a row and the next heading."""
        yield written
        at = written.start
        if BLOCK_GAP in (text := self._text[at : written.end]):
            for line in text.split(BLOCK_GAP):
                for part in find_dates(line) if line.strip() else ():
                    yield part._replace(start=at + part.start, end=at + part.end)
                at += len(line) + 1

    def _marked(self, outline: Outline, found: list[Written]) -> Iterator[Written]:
        """The date of each <time>. What it shows goes first, as `datetime` is often in UTC."""
        for node, attrs in outline.times:
            start, end = outline.span(node)
            at = bisect_left(found, (start,))
            day = found[at] if at < len(found) and found[at].end <= end else None
            if not (day and day.year and day.day) or day.is_ambiguous:
                day = next(find_dates(attrs.get("datetime", "")[:_CONTEXT_CHARS]), None)
            if day and day.year and day.day and not day.is_ambiguous:
                written = Written(start, end, day.year, day.month, day.day)
                shown = self._text[start : min(end, start + _CONTEXT_CHARS)]
                names = " ".join([shown, *(attrs.get(name, "") for name in _TIME_NAMES)])
                if _names_an_edit(names[: 2 * _CONTEXT_CHARS].lower()):
                    self._edits.add(written)
                yield written

    def _take(self, written: Written) -> None:
        before = self._text[max(written.start - _CONTEXT_CHARS, 0) : written.start]
        before = before[max(before.rfind(BLOCK_GAP), before.rfind(SOFT_GAP)) + 1 :].lstrip()
        after = _GAP.split(self._text[written.end : written.end + _CONTEXT_CHARS], 1)[0].rstrip()
        beside = " ".join((before + after).lower().split())
        if not written.day:
            if written.year and _ONLY_A_COUNT.fullmatch(beside) and "©" not in beside:
                self._years.append(written)
        elif not beside or (
            len(beside.encode()) <= _MOST_BESIDE_BYTES
            and _LEADS_IN.search(before.lower())
            and _LEADS_OUT.match(after.lower())
        ):
            self._days.append(written)
            if not _ONLY_A_COUNT.fullmatch(beside):
                self._accompanied.add(written)
            if _LABEL_AFTER.match(after.lower()):
                self._edits.add(written)

    def _years_of(self, items: Sequence[tuple[Span, Span]]) -> Iterator[int]:
        """The year that each row stands under, or else has beside it, or 0."""
        heading = since = 0
        for (start, end), title in items:
            if years := self._years_in(since, title[0]):
                heading = self._heading_among(years, start)
            beside = [] if heading else self._years_in(title[1], end)
            since = end
            yield beside[0].year if beside else heading

    def _years_in(self, start: int, end: int) -> list[Written]:
        """The last two."""
        first, last = bisect_left(self._years, (start,)), bisect_left(self._years, (end,))
        return self._years[max(first, last - 2) : last]

    def _heading_among(self, years: list[Written], row: int) -> int:
        """The last of them, unless it is far from the row or ends a menu of years."""
        first, last = years[0], years[-1]
        is_a_menu = first.year > last.year and self._are_close(first.end, last.start)
        return last.year if self._are_close(last.end, row) and not is_a_menu else 0

    def _are_close(self, end: int, start: int) -> bool:
        if start - end > _CONTEXT_CHARS * 10:
            return False
        return len("".join(self._text[end:start].split())) <= _CLOSE_CHARS


def _between(one: Written, other: Written) -> Span:
    return min(one.end, other.end), max(one.start, other.start)


def _names_an_edit(names: str) -> bool:
    """A post that was never edited may have one date, which is named both ways."""
    return bool(_EDIT_NAME.search(names)) and not _PUBLICATION.search(names)


def _is_day_first(days: list[Written]) -> bool | None:
    """How a list writes 03/05, or None where nothing settles that."""
    day_first = any(day.month > 12 for day in days)
    month_first = any(day.day > 12 for day in days)
    if day_first or month_first:
        return None if day_first and month_first else day_first
    if not any(day.year for day in days):
        return False  # rows under a year go on from it: 2024, 05-03
    if len(days) < _LEAST_IN_ORDER:
        return None
    day_first = _is_falling([(day.year, day.day, day.month) for day in days])
    month_first = _is_falling([(day.year, day.month, day.day) for day in days])
    return None if day_first == month_first else day_first


def _is_falling(days: list[tuple[int, int, int]]) -> bool:
    return all(one >= other for one, other in pairwise(days))


def _read(written: Written, year: int, is_day_first: bool | None) -> date | None:
    month, day = written.month, written.day
    if written.is_ambiguous and month != day:
        if is_day_first is None:
            return None
        if is_day_first:
            month, day = day, month
    return past_day(written.year or year, month, day)
