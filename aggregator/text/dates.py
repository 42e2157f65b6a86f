"""Dates as they are written in Chinese, Japanese and English text, and in addresses."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from aggregator import limits

_ENGLISH = (
    "January February March April May June July August September October November December".split()
)
_CHINESE = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()
_MONTHS = {
    spelling: number
    for number, (english, chinese) in enumerate(zip(_ENGLISH, _CHINESE, strict=True), 1)
    for name in (english, english[:3], f"{chinese}月")
    for spelling in (name, name.upper())
} | {"Sept": 9}
_MONTH = "|".join(sorted(_MONTHS, key=len, reverse=True))
_YEAR = r"(?:19|20)[0-9][0-9]"
_THEN_A_YEAR = rf"(?:[\s,，/-]*+(?P<year>{_YEAR})(?![0-9]))?"
_ORDINAL = r"(?:\s*+(?:st|nd|rd|th)\b|日)?"

# Each starts with a plain set of characters, which a search skips to quickly.
_NUMBER_FIRST = re.compile(
    r"(?P<a>[0-9](?<![0-9][0-9])[0-9]{0,3}+)(?![0-9])(?:"
    rf"{_ORDINAL}[\s./,-]*+(?:of )?(?P<name>{_MONTH}|(?<=\s)[01]?[0-9]月)(?![a-zA-Z])\.?"
    rf"(?:[\s/-]*+(?P<day>[0-3]?[0-9])(?![0-9:]){_ORDINAL})?{_THEN_A_YEAR}"
    r"|\s*+(?P<sign>[-/.年月])\s*+(?P<b>[0-9][0-9]?)(?![0-9])"
    r"(?:\s*+(?:(?P=sign)|月)\s*+(?P<c>[0-9]{1,4})(?![0-9])(?:\s*+日)?"
    rf"|(?:\s*+[日月])?{_THEN_A_YEAR.replace('<year>', '<last>')})"
    rf"|(?<={_YEAR})(?:\s?年)?)"
)
_NAME_FIRST = re.compile(
    rf"(?P<name>{_MONTH})\.?[\s,/-]*+(?=[0-9])"
    rf"(?:(?P<day>[0-3]?[0-9])(?![0-9:]){_ORDINAL})?{_THEN_A_YEAR}"
)
_FOLDERS = re.compile(rf"(?:^|/)({_YEAR})/([01]?[0-9])/([0-3]?[0-9])/.")
_IN_A_NAME = re.compile(rf"(?:^|/)({_YEAR})([-_/]?)([01][0-9])[-_]?([0-3][0-9])(?![0-9])")
_FIRST_YEAR = 1990


class Written(NamedTuple):
    """A date in a text, or a part of one. What is not given is 0."""

    start: int
    end: int
    year: int
    month: int
    day: int
    is_ambiguous: bool = False
    """Whether the month and the day may be the other way round, as in 03/05/2024."""


def find_dates(text: str) -> Iterator[Written]:
    """Each date, year and month of a year, in order. They may not exist, as 2024-02-31 doesn't."""
    found = [
        *filter(
            None, map(_number_first, islice(_NUMBER_FIRST.finditer(text), limits.DATES_PER_PAGE))
        ),
        *map(_name_first, islice(_NAME_FIRST.finditer(text), limits.DATES_PER_PAGE)),
    ]
    last = None
    for written in sorted(found):
        if last is None or written.start >= last.end:
            if last:
                yield last
            last = written
        elif written.end > last.end and written.day:  # "5 May 3, 2024", after a count of 5
            last = written
    if last:
        yield last


def _number_first(match: re.Match[str]) -> Written | None:
    a, name, day, year, sign, b, c, last = match.groups("")
    start, end = match.span()
    if name:
        month = _MONTHS.get(name) or int(name[:-1])
        if len(a) == 4:
            return Written(start, end, int(a), month, int(day or 0))
        if day and not year and match.string[match.start("day") - 1] in "/-":
            # 03-May-24 could start with its year.
            return None
        if day:  # the first number was something else
            return Written(match.start("name"), end, int(year or 0), month, int(day))
        return Written(start, end, int(year or 0), month, int(a))
    if len(a) == 4:
        return Written(start, end, int(a), int(b or 0), int(c or 0))
    if sign == "年":
        return Written(start, end, 2000 + int(a), int(b), int(c)) if c and len(a) == 2 else None
    if len(c) == 4:
        return Written(start, end, int(c), int(a), int(b), sign != "月")
    if c or len(a) > 2 or (sign == "." and len(a + b) < 4):  # a version or a decimal
        return None
    return Written(start, end, int(last or 0), int(a), int(b), sign != "月")


def _name_first(match: re.Match[str]) -> Written:
    name, day, year = match.groups("0")
    return Written(*match.span(), int(year), _MONTHS[name], int(day))


def past_day(year: int, month: int, day: int) -> date | None:
    """None for a day that doesn't exist, or has not yet come in any time zone."""
    try:
        found = date(year, month, day)
    except ValueError:
        return None
    return found if year >= _FIRST_YEAR and (found - date.today()).days <= 1 else None


def date_in_folders(path: str) -> date | None:
    """That of /2024/05/03/name, where a blog's engine puts the day of publication."""
    match = _FOLDERS.search(path)
    return past_day(*map(int, match.groups())) if match else None


def date_in_name(path: str) -> date | None:
    """That of /2024-05-03-name or /20240503.html, which the author may have typed."""
    match = _IN_A_NAME.search(path)
    return past_day(*map(int, match.group(1, 3, 4))) if match else None
