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


@pytest.mark.parametrize("ranking", ["topics", "frequency"])
@pytest.mark.parametrize("own_words", [[], ["1984"]])
def test_a_body_alone_has_the_words_and_keywords_of_a_page(ranking, own_words):
    pieces = (
        "Python python machine learning algorithms C# C++11 .NET a_b.c me@a.example kettle the und"
        " der die Fahrrad café 茶叶 相机 機器學習 语言 的 ， ｐｈｐ © これはひらがなです 서울은 서울에"
        " чай 1984 12.5 https://a.example/de/kettle"
    ).split()
    analyzer, chance = Analyzer(Tokenizer(Lexicon(own_words)), ranking), random.Random(16)
    for _ in range(1000):
        some = chance.sample(pieces, chance.choice((2, 6, 15)))
        gaps = chance.choices(("", " ", " ", "\n"), k=chance.choice((2, 6, 30)))
        text = "".join(gap + chance.choice(some) for gap in gaps).strip()
        page = [(Zone.BODY, text)]
        words = analyzer.words(page)
        assert analyzer.tokenizer.tokenize_body(text) == analyzer.tokenizer.tokenize(page)
        for left in (words, words[1:]):
            assert analyzer.body_keywords(text, left) == analyzer.analyze("", page, left).keywords


def test_ascii_is_cut_as_it_is_beside_other_letters():
    tokenizer, chance = Tokenizer(), random.Random(16)
    pieces = [*"aCf1._-+#@/ \n\t", "++", "11", "net", "www.", "http://"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=8))
        assert [*tokenizer.tokens(text), "é"] == tokenizer.tokens(f"{text} é")


@pytest.mark.parametrize("body", ["", "12 + 3", "a camera"])
def test_ranking_without_words_is_ranking_with_all_of_them(body):
    analyzer = Analyzer(Tokenizer())
    page = [(Zone.TITLE, "Notes"), (Zone.META_KEYWORDS, "pottery"), (Zone.BODY, body)]
    analysis = analyzer.analyze("Notes", page)
    assert analysis == analyzer.analyze("Notes", page, analyzer.words(page))
    assert ("pottery" in [word.word for word in analysis.ranked]) == ("camera" not in body)
