from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aggregator.seeker.numbers import first_number

READ = {
    "净利润-200万": -2_000_000, "同比增长-3.5%": -3.5, "–4.2": -4.2, "− 7": -7, "－５": -5,
    "-¥5": -5, "¥-5": -5, "-US$5": -5, "USD-200": -200, "零下5度": -5, "COVID-19": 19, "+3": 3,
    "1.2 million": 1_200_000, "3bn": 3 * 10**9, "$5m": 5_000_000, "£1.1B": 1_100_000_000,
    "2 hundred thousand": 200_000, "1.1万亿": 11 * 10**11, "1亿2000万": 120_000_000, "3 万": 30_000,
    "3万米": 30_000, "5万千瓦": 50_000, "5千克": 5, "10万+": 100_000, "8.2k": 8200, "5 km": 5,
    "1.234.567": 1_234_567, "1.234,56 €": 1234.56, "12,99 €": 12.99, "1\u202f234,5": 1234.5,
    "1,23,456": 123_456, "1,234": 1234, "1.234": 1.234, "0.125": 0.125, "0": 0, "007": 7,
    "$(1,234)": -1234, "评论(12)": 12, "4.5/5": 4.5, "3室2厅": 3, "2024年": 2024, "512MB": 512,
    "¥1,299.50": 1299.5, "4.5 1234 reviews": 4.5,
    "1.2M views": 1_200_000, "1.2 K followers": 1200, "1.5W+": 15_000, "1920x1080": 1920,
    "1. 5 ways": 1, "markdown 3": 3,
    "5 m/s": 5, "12345678901234567890123456789012": 12345678901234567890123456789012,
}  # fmt: skip
UNSURE = [
    "1-1.5万", "15-20K", "3千-5千", "10元~20元", "$10 - $20", "5 to 7", "10%-20%", "3至5年",
    "同比下降3.5%", "亏损200万", "▼1.5", "down $5", "$ 12 . 99", "12. 5", "1, 234", "$12 99",
    "1小时30分", "2h 30m", "6 ft 2 in", "3 万 5 千", "5仟", "2.3 bil", "₹2.5L", "3分之1", "3 百度",
    "[1] 1,234", "0x1F",
    "$5 T-shirt", "2 quadrillion",
    "5m", "3M", "1.2B", "60W", "3兆", "10多万", "1万5", "1万五", "1千2百万", "两万5千", "3块5",
    "1,2 Mio", "3,5", "1.234 €", "1.2.3", "192.168.100.200", "1e5", "1/2", "1 1/2", "±3",
    "(1,234)", "(12)", "Net ($5)", "- 5", "——5", "EPS-0.5", "200-", "三百", "", "9" * 5000,
    "2024-05-01", "2024年5月1日", "5月1日", "May 2, 2024", "2 May 2024", "03/04/2024", "12:30",
    "555-0101", "(555) 123-4567", "138 1234 5678", "+86 138 1234 5678", "01012345678",
]  # fmt: skip


def test_what_is_read():
    assert {text: first_number(text) for text in READ} == READ


def test_what_could_be_misread_is_not_read():
    assert {text: n for text in UNSURE if (n := first_number(text)) is not None} == {}


@pytest.mark.parametrize(("text", "number"), [("3,5", 3.5), ("1.234", None), ("1,234", None)])
def test_a_page_in_a_language_with_decimal_commas(text, number):
    assert first_number(text, "de-AT") == number


@seed(16)
@settings(max_examples=300, deadline=None, database=None)
@given(
    cents=st.integers(0, 10**11),
    separators=st.sampled_from([("", "."), (",", "."), ("'", "."), ("\xa0", "."), (".", ",")]),
    sign=st.sampled_from(["", "-", "−", "–", "－"]),
    label=st.sampled_from(["", "净利润", "Total: ", "$"]),
    unit=st.sampled_from([("", 1), ("元", 1), ("万", 10**4), ("亿", 10**8), (" million", 10**6)]),
)
def test_a_written_number_is_read_exactly(cents, separators, sign, label, unit):
    number = Decimal(cents) / 100
    digits = f"{number:,.2f}".translate({ord(","): separators[0], ord("."): separators[1]})
    found = first_number(f"{label}{sign}{digits}{unit[0]}")
    may_be_a_list = separators[1] == "," and number < 1000
    assert found == float((-number if sign else number) * unit[1]) or (
        may_be_a_list and found is None
    )


@seed(16)
@settings(max_examples=100, deadline=None, database=None)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["", "万", "k", "元", "%", " kg"]),
    st.sampled_from(["-", " - ", "–", "~", "～", "至", " to "]),
    st.integers(0, 10**6),
)
def test_a_range_is_no_number(low, unit, dash, high):
    assert first_number(f"{low:,}{unit}{dash}{high:,}{unit}") is None


@seed(16)
@settings(max_examples=300, deadline=None, database=None)
@given(st.text("0123456789٣.,' -()$万千十km½e/"))
def test_any_text_gives_a_number_or_none(text):
    assert isinstance(first_number(text), int | float | None)
