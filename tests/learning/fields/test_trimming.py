"""A learnt pattern gives a value whole, or not at all."""

import random
import re

import pytest

from aggregator.learning.fields.trimming import trimming_pattern

BEFORE = ["", "Share: ", "{n} ", "No. {n}, ", "{n}. ", "{n} votes · ", "{w} ", "第{n}名", "{n}年 "]
AFTER = ["", " {n}", ", {w}", ". {n} left", " ({n})", " of {n}", " 次", " {w}"]
UNITS = [("", ""), ("", "%"), ("$", ""), ("", " kg")]


def number(chance):
    whole = chance.randrange(10 ** chance.randint(1, 7))
    return chance.choice([f"{whole}", f"{whole:,}"]) + chance.choice(["", "", ".5", ".24"])


def cut(pattern, text):
    found = re.search(pattern, text)
    return found and found[1]


@pytest.mark.parametrize("seed", range(5))
def test_no_row_is_cut_wrongly_on_this_page_or_the_next(seed):
    chance = random.Random(seed)
    for _ in range(100):
        before, after = chance.choice(BEFORE), chance.choice(AFTER)
        prefix, suffix = chance.choice(UNITS)
        rows = []
        for _ in range(12):
            value = chance.choice(["", "", "", "-"]) + prefix + number(chance) + suffix
            start, end = (
                one.format(n=number(chance), w=chance.choice(["Ash", "Red Oak", "青山"]))
                for one in (before, after)
            )
            rows.append((value, start + value + end))
        value, text = rows[0]
        if text.count(value) > 1:
            continue
        pattern = trimming_pattern(value, text, [text for _, text in rows[:4]])
        assert pattern, rows
        assert [cut(pattern, text) for _, text in rows[:4]] == [value for value, _ in rows[:4]]
        assert all(cut(pattern, text) in (value, None) for value, text in rows), (pattern, rows)


@pytest.mark.parametrize(
    "rows",
    [
        {"Ann - design": "Ann", "Anne-Marie - sales": "Anne-Marie"},
        {"Dune by Frank": "Dune", "Moby Dick by Herman": "Moby Dick"},
        {"5 条 · 2025年": "5", "17 条 · 2024年": "17", "2023年": None},
        {"阅读 400": "400", "阅读 1.2万": "1.2万", "阅读 3k": "3k"},
        {"Pay: 10": "10", "Pay: 10-20": "10-20"},
        {"2024-05-01": "05", "2023-11-30": "11"},
    ],
)
def test_what_looks_like_the_edge_of_a_value_is_not(rows):
    text, value = next(iter(rows.items()))
    pattern = trimming_pattern(value, text, list(rows))
    assert {text: cut(pattern, text) for text in rows} == rows


def test_a_value_is_never_cut_out_of_a_number():
    assert trimming_pattern("2.74%", "700012.74%", ["700012.74%", "7000014.24%"]) is None
