"""The date in a text, in ISO 8601. One that could be misread is not read."""

import re
import unicodedata
from datetime import UTC, date, datetime, time

from dateutil import parser
from dateutil.relativedelta import relativedelta

from aggregator import limits
from aggregator.text.dates import Written, find_dates

_CONTEXT = 30
# CST, IST and BST are each the name of several zones.
_ZONES = {
    name: hours * 3600
    for names, hours in (
        ("PST", -8), ("PDT", -7), ("EST CDT", -5), ("EDT", -4),
        ("CET", 1), ("CEST", 2), ("HKT SGT", 8), ("JST KST", 9),
    )
    for name in names.split()
}  # fmt: skip
_PERIODS = "凌晨|早上|上午|中午|下午|傍晚|晚上"
_CLOCK = re.compile(
    rf"(?:(?P<period>{_PERIODS}) ?|(?<=\d)(?P<iso>T)|(?<![\d:]))"
    r"(?P<hour>\d\d?)(?:[:时時点](?P<minute>\d\d)(?:[:分](?P<second>\d\d)(?P<part>\.\d+)?秒?|分)?(?!\d)"
    r"|(?= ?(?i:[ap]\.?m)\b))"
    r"(?: ?(?P<half>(?i:[ap]))\.?[mM]\b\.?)?"
    rf"(?: ?(?P<zone>Z|UTC|GMT|{'|'.join(_ZONES)})(?![a-zA-Z]))?"
    r"(?: ?(?P<offset>[-+]\d\d:?\d\d|(?:(?<! )|(?<=UTC |GMT ))[-+]\d\d?(?::\d\d)?)"
    r"(?![\d:/.-]))?"
)
# What follows a time and changes its meaning.
_AFTER_CLOCK = re.compile(
    rf" ?(?:{_PERIODS}|midnight|tonight|at night|in the (?:afternoon|evening))"
    r"|(?<=UTC|GMT) ?[-+–]",
    re.IGNORECASE,
)
_LUNAR = re.compile("[农農阴陰][历曆][ :]?\\Z")
_BESIDE = re.compile(
    r"(?:[\s,.·|@()-]|\bat\b|\bon\b|(?:星期|周|週)\w|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)*+",
    re.IGNORECASE,
)
_THROUGH = "(?:[-–—~〜至到、&]|to|and)"
_RANGE_BEFORE = re.compile(
    r"(?:(?<![\d:])\d\d?(?:st|nd|rd|th)?|\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*)"
    rf" ?{_THROUGH} ?\Z"
)
_RANGE_AFTER = re.compile(rf"[-–—~〜至到、]\d| ?{_THROUGH} ?\d\d?[日号月]")
_IN_CHINESE = re.compile(
    "[〇○零一二三四五六七八九]{4}年[一二三四五六七八九十]{1,2}月(?:.{1,3}?日)?"
)
_NUMERALS = str.maketrans("〇○零一二两三四五六七八九", "0001223456789")

_UNITS = {
    "seconds": "秒[钟鐘]?|seconds?|secs?|s",
    "minutes": "分[钟鐘]?|minutes?|mins?",
    "hours": "[个個]?小[时時]|hours?|hrs?|h",
    "days": "天|日|days?|d",
    "weeks": "[周週]|[个個]?星期|weeks?|w",
    "months": "[个個]月|months?|mos?",
    "years": "年|years?|yrs?|y",
}
_AGO = re.compile(
    r"(?<![\d.月一二两三四五六七八九十百])(?<!\d,)(?<!ty[ -])"
    r"(?P<count>\d{1,3}|[一二两三四五六七八九十]{1,3}|\ban?|\bone) ?"
    f"(?:{'|'.join(f'(?P<{unit}>{names})' for unit, names in _UNITS.items())})"
    r"(?:[以之]?前| ago\b)",
    re.IGNORECASE,
)
_COMPOUND = re.compile(
    rf"\d ?(?:{'|'.join(_UNITS.values())})(?:,| and|零)? ?\Z|\d ?{_THROUGH} ?\Z|half \Z"
)
_DAYS = {
    "大前天": -3, "前天": -2, "day before yesterday": -2, "昨天": -1, "昨日": -1, "yesterday": -1,
    "今天": 0, "今日": 0, "today": 0, "明天": 1, "tomorrow": 1, "后天": 2, "day after tomorrow": 2,
    "大后天": 3,
}  # fmt: skip
# Not the 今日 of 今日头条, nor today's.
_NAMED_DAY = re.compile(
    rf"(?<![a-z])(?<!USA )(?:{'|'.join(_DAYS)})(?={_PERIODS}|发布|发表|更新|(?![^\W\d]|['’]))",
    re.IGNORECASE,
)
_JUST_NOW = re.compile(r"(?:刚刚|剛剛|just now)(?!\w)", re.IGNORECASE)


def from_epoch(number: float) -> str | None:
    """From seconds or milliseconds since 1970."""
    for seconds in (number, number // 1000):
        if limits.EPOCH_SECONDS.start <= seconds < limits.EPOCH_SECONDS.stop:
            return datetime.fromtimestamp(int(seconds), UTC).isoformat()
    return None


def only_date(text: str, now: datetime | None = None) -> str | None:
    """As exact as the text: a month, a day, or a time with its offset if that is given.

    None for two dates, one without its year, and one like 03/04/2024.
    """
    text = _IN_CHINESE.sub(_in_figures, " ".join(unicodedata.normalize("NFKC", text).split()))
    text = text.replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"\A((?:19|20)\d\d)(\d\d)(\d\d)(?=\Z|[T ]\d)", r"\1-\2-\3", text)
    if year := re.fullmatch(r"((?:19|20)\d\d)年?", text):
        return year[1]
    clocks = list(_CLOCK.finditer(text))
    # Or the end of 10:10:10-05:00 would pass for a date.
    rest = _CLOCK.sub(lambda clock: " " * len(clock[0]), text)
    found = _written_dates(rest) + _relative_dates(rest, now or datetime.now().astimezone())
    if not found:
        return None
    value, start, end = found[0]
    if not value or not all(other and value.startswith(other[:10]) for other, _, _ in found):
        return None
    if len(value) == len("2024-05-01") and len(clocks) == 1:
        clock = clocks[0]
        between = text[end : clock.start()] + text[clock.end() : start]
        if _BESIDE.fullmatch(between) and not _AFTER_CLOCK.match(text, clock.end()):
            return _with_time(date.fromisoformat(value), clock) or value
    return value


Found = tuple[str | None, int, int]
"""A date, or None if it can't be told which, with its start and end in the text."""


def _written_dates(text: str) -> list[Found]:
    capitalized = re.sub(r"\b[a-z]{3,9}\b", lambda word: word[0].title(), text)
    found: list[Found] = []
    for written in find_dates(capitalized):
        start, end = written.start, written.end
        is_decimal = re.fullmatch(r"\d+\.\d+ *", text[start:end]) and end - start < len(text)
        if is_decimal or not written.month:
            continue
        is_range = _RANGE_BEFORE.search(
            text, max(start - _CONTEXT, 0), start
        ) or _RANGE_AFTER.match(text, end)
        has_year = written.year >= 1000 and str(written.year) in text[start:end]
        is_sure = has_year and not is_range and not _LUNAR.search(text, max(start - 3, 0), start)
        found.append((_day_or_month(written) if is_sure else None, start, end))
    return found


def _day_or_month(written: Written) -> str | None:
    year, month, day = written.year, written.month, written.day
    if written.is_ambiguous:
        if month != day and max(month, day) <= 12:
            return None
        month, day = sorted((month, day))
    try:
        found = date(year, month, day or 1).isoformat()
    except ValueError:
        return None
    if not day:
        return found[:7] if 1900 <= year < 2100 else None
    return found if year < 2200 else None


def _relative_dates(text: str, now: datetime) -> list[Found]:
    found: list[Found] = [(_ago(one, now), *one.span()) for one in _AGO.finditer(text)]
    for one in _NAMED_DAY.finditer(text):
        day = now.date() + relativedelta(days=_DAYS[one[0].casefold()])
        found.append((day.isoformat(), *one.span()))
    found += [(now.isoformat(timespec="seconds"), *one.span()) for one in _JUST_NOW.finditer(text)]
    return found


def _ago(found: re.Match[str], now: datetime) -> str | None:
    count = "1" if found["count"].isascii() and found["count"].isalpha() else found["count"]
    before = found.string[max(found.start() - _CONTEXT, 0) : found.start()]
    if _COMPOUND.search(before) or re.search(r"[^\d十]{2}", count):
        return None  # 1 year, 2 months ago, or 两三天前
    unit = str(found.lastgroup)
    moment = now - relativedelta(**{unit: int(_figures(count))})  # type: ignore[arg-type]
    length = {"years": 4, "months": 7, "weeks": 10, "days": 10}.get(unit)
    return moment.isoformat(timespec="seconds")[:length]


def _with_time(day: date, clock: re.Match[str]) -> str | None:
    hour, period, offset = int(clock["hour"]), clock["period"], clock["offset"] or ""
    if period == "晚上" and not 5 <= hour % 12 <= 11:  # of that day, or of the next
        return None
    if period == "上午" and hour == 12:  # midnight to a program, and noon to a person
        return None
    if period == "凌晨":
        hour %= 12
    elif period and period not in ("早上", "上午") and hour < (11 if period == "中午" else 12):
        hour += 12
    if offset.startswith("-") and not (clock["iso"] or clock["second"] or clock["zone"]):
        return None  # 10:00-12:00
    written = f"{hour}:{clock['minute'] or '00'}:{clock['second'] or '00'}{clock['part'] or ''}"
    half = f"{clock['half']}m" if clock["half"] else ""
    # Not both, for dateutil reads GMT+8 as POSIX does, with the sign turned round.
    zone = offset or clock["zone"] or ""
    try:
        moment = parser.parse(
            f"{written} {half} {zone}", default=datetime.combine(day, time()), tzinfos=_ZONES
        )
        return moment.isoformat()
    except ValueError:
        return None


def _in_figures(found: re.Match[str]) -> str:
    return re.sub("[〇○零一二三四五六七八九十]+", lambda number: _figures(number[0]), found[0])


def _figures(numerals: str) -> str:
    """二十一 is 21, and 二〇二四 is 2024."""
    tens, ten, ones = numerals.translate(_NUMERALS).partition("十")
    return f"{tens or 1}{ones.replace('十', '') or 0}" if ten else tens
