"""The short cuts for a plan's rows give what the long way does."""

import random
from html import escape

import pytest

from aggregator.text.analyzer import Analyzer
from aggregator.text.boilerplate import text_by_zone
from aggregator.text.document import Zone
from aggregator.text.lexicon import Lexicon
from aggregator.text.markup import parse_html
from aggregator.text.words import Tokenizer

PIECES = [
    *"茶叶 Python kettle © <b> &amp; ' \" https://a.example/ 12.5".split(),
    *" \n\t\r\0\x1e\x1f\xa0\u200b\ufeff\u3000\ud800",
]


def rows():
    chance = random.Random(16)
    for _ in range(300):
        cells = ("".join(chance.choices(PIECES, k=chance.randrange(4))) for _ in range(3))
        yield "<p>".join(map(escape, cells))


def test_paragraphs_are_read_as_by_the_parser():
    for markup in rows():
        assert parse_html(markup, with_entries=False).passages == parse_html(markup).passages


def test_one_passage_is_cleaned_and_ranked_as_several_are():
    analyzer = Analyzer(Tokenizer())
    for markup in rows():
        passages = parse_html(markup).passages
        lines = [(Zone.BODY, line) for _, text in passages for line in text.split("\n")]
        assert text_by_zone(passages) == text_by_zone(lines)
        assert analyzer.keywords("", passages) == analyzer.analyze("", lines).keywords


@pytest.mark.parametrize("own_words", [[], ["1984"]])
def test_bare_text_has_the_keywords_of_the_full_ranking(own_words):
    words = (
        "Python python algorithms algorithm 旅行 travel kettle camera lens garden bicycle the"
        " 茶叶 相机 und Fahrrad keyboard ceramic 1984 12.5 https://a.example/kettle"
    ).split()
    analyzer, chance = Analyzer(Tokenizer(Lexicon(own_words))), random.Random(16)
    for _ in range(300):
        some = chance.sample(words, chance.randint(1, len(words)))
        text = " ".join(chance.choices(some, k=chance.choice((3, 20, 120))))
        assert analyzer.keywords("", text) == analyzer.analyze("", text).keywords
