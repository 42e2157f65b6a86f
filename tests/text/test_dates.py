from datetime import date, timedelta

import pytest

from aggregator.text.dates import date_in_folders, date_in_name, find_dates, past_day


def found(text):
    return [(day.year, day.month, day.day) for day in find_dates(text)]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-05-03", "2024/5/3 10:20", "2024.05.03", "2024-05-03T10:20:30+08:00"),
        *(
            "2024年5月3日",
            "2024 年 05 月 03 日（金）",
            "24年5月3日",
            "五月 03, 2024",
            "5月 3, 2024",
        ),
        *("03 5月 2024", "May 3, 2024", "Friday, May 3rd, 2024", "3 May 2024", "3rd of May, 2024"),
        *("03-MAY-2024", "2024 May 3", "5 May 3, 2024", "2024-May-03"),
    ],
)
def test_a_date_is_read_however_it_is_written(text):
    assert found(text) == [(2024, 5, 3)]


def test_parts_of_a_date():
    assert found("2024 | May 2023 | 2022年5月 | 05-03 | 5月3日 | May 3") == [
        *((2024, 0, 0), (2023, 5, 0), (2022, 5, 0)),
        *[(0, 5, 3)] * 3,
    ]


def test_numbers_are_no_dates():
    assert found("v1.2.3, 3.5 stars, 120240503, 10:20, 24-05-03, 3天前, 12 Mayors") == []


def test_only_figures_are_ambiguous():
    days = find_dates("03/05/2024, 2024/05/03, 5月3日")
    assert [day.is_ambiguous for day in days] == [True, False, False]


def test_a_day_must_exist_and_have_come():
    later = date.today() + timedelta(days=3)
    assert past_day(2024, 2, 29) == date(2024, 2, 29)
    assert past_day(2023, 2, 29) is past_day(1970, 1, 1) is past_day(*later.timetuple()[:3]) is None


def test_dates_in_addresses():
    day = date(2024, 5, 3)
    assert date_in_folders("/2024/05/03/a/") == day
    assert date_in_name("/p/2024-05-03-a") == date_in_name("/20240503.html") == day
    assert date_in_folders("/2024/05/03/") is date_in_folders("/2024/05/10-tips") is None
    assert date_in_name("/2024/05/10-tips") is date_in_name("/p/2024050312345") is None
