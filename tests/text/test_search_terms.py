"""Cutting text into the terms of the search indexes."""

from aggregator.text.search_terms import row_of, rows_of, terms_of

TERMS = {
    "": "",
    "機器學習，Ｐｙｔｈｏｎ3爬虫": "机 器 学 习 | python3 爬 虫",
    "甲 乙“丙”丁": "甲 | 乙 | 丙 | 丁",
    "a,,b, ;c_d\0e\ud800f😀Я": "a | b | | c d e f я",
    "C++ + ++ c#++ F# a#": "c++ c# f# a",
    ".NET ASP.NET film.net .network": ".net asp .net film net network",
    "R T D P H": "r t d p h",
    "я" * 61 + " " + "a" * 60 + "++": f"{'я' * 60} я {'a' * 60}++",
}


def test_terms():
    assert {text: " ".join(terms_of(text)) for text in TERMS} == TERMS


def test_texts_that_are_cut_together_stay_apart():
    texts = [*TERMS, "c", "#", "甲", "乙", "film", ".net"]
    assert rows_of([(text, []) for text in texts]) == list(map(row_of, texts))
    assert rows_of([("甲", ["Node.js"]), ("", ["甲"])]) == [" 甲 | node js =nodejs ", " | 甲 =甲 "]
    assert rows_of([]) == []
