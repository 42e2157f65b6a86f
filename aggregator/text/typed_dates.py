"""The start of a period, as a person types it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from string import capwords

from aggregator.errors import InputError
from aggregator.text.dates import find_dates

_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_UNITS = {
    unit: days
    for days, units in {1: "d day 天", 7: "w week 周", 30: "month 个月", 365: "y year 年"}.items()
    for unit in units.split()
}
_PERIOD = re.compile(rf"(?:last )?(\d{{1,3}}|an?)? ?({'|'.join(_UNITS)})s?(?: ago|前)?")


def parse_since(text: str, what: str) -> datetime:
    """In UTC, as is a time that names no zone. A day counts from its start. Raises InputError."""
    typed = " ".join(text.split())
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    if (days := _days_ago(typed.lower())) is not None:
        return today - timedelta(days=days)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(typed)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    written = next(find_dates(typed := capwords(typed)), None)
    if written and typed[written.start : written.end] == typed and not written.is_ambiguous:
        with suppress(ValueError):
            day = datetime(
                written.year or today.year, written.month or 1, written.day or 1, tzinfo=UTC
            )
            return day if written.year or day <= today else day.replace(year=day.year - 1)
    raise InputError(
        f"{what}: {text!r} is not a clear date. Try 2025-03-31, yesterday or '2 weeks'"
    )


def _days_ago(typed: str) -> int | None:
    if period := _PERIOD.fullmatch(typed):
        count = period[1] or ""
        return (int(count) if count.isdigit() else 1) * _UNITS[period[2]]
    return _DAYS_AGO.get(typed)
