"""Phrases of several tokens: listed ones, and those that a page repeats."""

import pytest

from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Zone
from aggregator.text.phrase_finder import PhraseFinder
from aggregator.text.words import Tokenizer


@pytest.mark.parametrize(
    ("tokens", "found"),
    [
        ("Green - teas", ["greentea"]),
        ("green green tea party", ["green", "greenteaparty"]),
        ("green \n tea", ["green", "tea"]),
        ("green , tea", ["green", "tea"]),
        ("機 器学 習", ["机器学习"]),
        ("机器 学", []),
    ],
)
def test_the_longest_phrase_is_found_however_it_is_cut(tokens, found):
    finder = PhraseFinder(["green", "tea", "green tea", "green tea party", "机器学习"])
    assert [key for _, keys in finder.by_line(tokens.split(" ")) for key in keys] == found


def test_a_text_may_end_with_the_start_of_a_term():
    assert Tokenizer().tokens("machine learning machine") == ["machine learning", "machine"]


@pytest.mark.parametrize(("gap", "is_joined"), [(" ", True), (" the ", False), (", ", False)])
def test_only_neighbours_make_a_compound(gap, is_joined):
    page = [(Zone.BODY, f"The ceramic{gap}kettle. " * 3)]
    ranked = Analyzer(Tokenizer()).analyze("", page).ranked
    assert ("ceramic kettle" in [word.word for word in ranked]) == is_joined
