"""The start of a period, as people type it."""

from datetime import UTC, datetime, timedelta

import pytest

from aggregator.errors import InputError
from aggregator.text.typed_dates import parse_since


@pytest.mark.parametrize(
    "typed",
    [
        *"2024-03-01 2024/3/1 20240301 2024年3月1日 2024-03 2024-03-01T08:00+08:00".split(),
        *("1 march 2024", "Mar 1, 2024", "1st March 2024"),
    ],
)
def test_dates(typed):
    assert parse_since(typed, "it") == datetime(2024, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "days"),
    {"Yesterday": 1, "7d": 7, "2 weeks ago": 14, "last week": 7, "3天前": 3}.items(),
)
def test_periods(typed, days):
    assert parse_since(typed, "it").date() == datetime.now(UTC).date() - timedelta(days)


@pytest.mark.parametrize("typed", ["", "soon", "2024-02-31", "03/05/2024", "2024-03-01 or so"])
def test_what_is_no_clear_date(typed):
    with pytest.raises(InputError, match="is not a clear date"):
        parse_since(typed, "it")
