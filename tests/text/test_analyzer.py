"""What the analyzer loads, and how it cuts for another process."""

import pickle
import subprocess
import sys

import pytest

from aggregator.errors import InputError
from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Zone
from aggregator.text.words import Tokenizer


def test_the_dictionary_is_loaded_only_to_cut():
    program = """
import pickle, sys
from aggregator.text.analyzer import Analyzer
from aggregator.text.words import Tokenizer
analyzer = Analyzer(Tokenizer())
pickle.dumps(analyzer)
assert "rjieba" not in sys.modules
assert analyzer.words("\\u6444\\u5f71") and "rjieba" in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_unknown_engine_is_refused_before_it_is_needed():
    with pytest.raises(InputError, match="no engine 'jeba'"):
        Tokenizer(engine="jeba")


@pytest.mark.parametrize("engine", ["rjieba", "jieba"])
def test_clauses_are_cut_together_as_they_are_alone(engine):
    tokenizer = Tokenizer(engine=engine)
    clauses = ["我喜欢胶片摄影", "茶", "南京市长江大桥", "围棋" * 150, "天文"]
    for gap in ("，", " ", "\n", "。\n“"):
        alone = [token for clause in clauses for token in (*gap, *tokenizer.tokens(clause))]
        assert tokenizer.tokens(gap.join(clauses)) == alone[len(gap) :]


def test_words_and_analysis_at_once_are_those_of_two_calls():
    analyzer = Analyzer(Tokenizer())
    page = [(Zone.BODY, "胶片摄影 machine learning"), (Zone.POST_TITLE, "围棋\n入门")]
    lines, analysis = pickle.loads(pickle.dumps(analyzer.words_and_analysis("小站", page)))
    assert lines.splitlines() == ["胶片", "摄影", "machine learning", "围棋", "入门"]
    assert analysis == analyzer.analyze("小站", page, analyzer.words(page))
