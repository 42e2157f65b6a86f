from datetime import date, datetime, timedelta, timezone

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aggregator.seeker.dates import from_epoch, only_date

NOW = datetime.fromisoformat("2024-03-01T09:00:00+08:00")
READ = {
    "发表于 May 2, 2024 阅读 35": "2024-05-02", "2nd of may 2024": "2024-05-02",
    "二〇二四年十二月二十一日": "2024-12-21", "20240501": "2024-05-01", "13/04/2024": "2024-04-13",
    "04/13/2024": "2024-04-13", "05.05.2024": "2024-05-05", "May 2024": "2024-05",
    "2024.05": "2024-05", "2024年": "2024", "2024-05-01 评分 4.50": "2024-05-01",
    "2024年5月1日 星期三 下午3:05": "2024-05-01T15:05:00", "2024/5/1 8时05分": "2024-05-01T08:05:00",
    "12:30 a.m. · May 2, 2024": "2024-05-02T00:30:00", "May 2, 2024 at 3pm": "2024-05-02T15:00:00",
    "Wed, 01 May 2024 10:00:00 GMT": "2024-05-01T10:00:00+00:00",
    "Wed May 01 10:00:00 +0800 2024": "2024-05-01T10:00:00+08:00",
    "2024-05-01 10:00 GMT+8": "2024-05-01T10:00:00+08:00",
    "2024-05-01 10:00 PDT": "2024-05-01T10:00:00-07:00", "2024-05-01 10:00 CST": "2024-05-01T10:00:00",
    "2024-05-01T10:00:00.250Z": "2024-05-01T10:00:00.250000+00:00",
    "2024-05-01 10:00-12:00": "2024-05-01", "2024-05-01 时长 03:45": "2024-05-01",
    "3天前": "2024-02-27", "十二天前": "2024-02-18", "昨天 12:30": "2024-02-29T12:30:00",
    "昨天晚上8:00": "2024-02-29T20:00:00", "Yesterday at 3:00 PM": "2024-02-29T15:00:00",
    "2 hours ago": "2024-03-01T07:00:00+08:00", "an hour ago": "2024-03-01T08:00:00+08:00",
    "刚刚": "2024-03-01T09:00:00+08:00", "3个月前": "2023-12", "2 years ago": "2022",
    "2024-02-27 (3 days ago)": "2024-02-27", "今日头条 2023-01-05": "2023-01-05",
    "2024-05-01 10:00 +5 赞": "2024-05-01T10:00:00", "昨天下午": "2024-02-29",
    "2024-05-01 10:30 GMT +8": "2024-05-01T10:30:00+08:00", "2024-05-01 3:05 下午": "2024-05-01",
    "2024-05-01 10:30 UTC−5": "2024-05-01T10:30:00-05:00", "May 1, 2024 12:00 midnight": "2024-05-01",
    "May 1, 2024 8:30 in the evening": "2024-05-01", "2024-05-01 10:30 GMT+5.5": "2024-05-01",
    "请于2024年5月1日前报名": "2024-05-01",
}  # fmt: skip
UNSURE = [
    "May - June 2024", "1,000 days ago", "twenty one days ago", "农历2024年5月1日", "USA Today",
    "03/04/2024", "03/04/24", "95年5月1日", "5月1日", "05-01", "May 2", "12:30", "2024-02-31",
    "2024-05-01 至 2024-05-03", "2024年5月1日-3日", "1-3 May 2024", "May 1-3, 2024", "2023-24",
    "2024-05-01 ~ 05-03", "发表于 2023-05-01 更新于 3天前", "两三天前", "2-3 days ago", "1.5 hours ago",
    "1 year, 2 months ago", "half an hour ago", "5m ago", "1234.5", "v1.2.3", "© 2024 Someone", "",
]  # fmt: skip
FORMS = [
    "{0:%Y-%m-%d}", "{0:%Y/%m/%d}", "{0.year}.{0.month}.{0.day}", "{0.year}年{0.month}月{0.day}日",
    "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b %Y}", "{0:%A, %d %B %Y}",
]  # fmt: skip
days = st.dates(date(1900, 1, 1), date(2099, 12, 31))
quick = settings(max_examples=200, deadline=None, database=None)


def test_what_is_read():
    assert {text: only_date(text, NOW) for text in READ} == READ


def test_what_could_be_misread_is_not_read():
    assert {text: day for text in UNSURE if (day := only_date(text, NOW))} == {}


def test_seconds_and_milliseconds():
    assert from_epoch(1714557600) == from_epoch(1714557600123) == "2024-05-01T10:00:00+00:00"
    assert from_epoch(0) is from_epoch(13812345678) is None


@seed(16)
@quick
@given(days, st.sampled_from(FORMS), st.sampled_from(["{}", "发表于{} 阅读 12", "Posted {} by A"]))
def test_a_written_day_is_read(day, form, words):
    assert only_date(words.format(form.format(day))) == day.isoformat()


@seed(16)
@quick
@given(days, st.times(), st.integers(-48, 56))
def test_a_time_keeps_its_offset(day, clock, quarters):
    moment = datetime.combine(day, clock, timezone(timedelta(minutes=15 * quarters)))
    assert only_date(moment.isoformat()) == moment.isoformat()


@seed(16)
@quick
@given(days, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m-%d-%Y"]))
def test_the_order_of_day_and_month_is_never_guessed(day, form):
    is_clear = day.day > 12 or day.day == day.month
    assert only_date(day.strftime(form)) == (day.isoformat() if is_clear else None)


@seed(16)
@quick
@given(
    st.lists(st.sampled_from([*"0139:-+/.T 年月日十前天", "2024-05-01", "99", "pm", "May", "下午"]))
)
def test_any_text_gives_a_date_or_none(parts):
    if found := only_date("".join(parts), NOW):
        assert datetime.fromisoformat(found + "-01-01"[len(found) - 4 :])
