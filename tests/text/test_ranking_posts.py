"""What posts, tag pages and the names of topics add to the ranking."""

import pytest

from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Zone
from aggregator.text.edits import with_text
from aggregator.text.lexicon import Lexicon
from aggregator.text.words import Tokenizer

PAGE = [(Zone.TITLE, "甲"), (Zone.BODY, "围棋，陶艺，蜂蜜，js，JavaScript，JavaScript")]
POSTS = [
    (Zone.POST_TITLE, "天文，蜂蜜"),
    (Zone.POST_SUMMARY, "吉他，钢琴，足球，篮球"),
    *((Zone.POST_TAG, tag) for tag in ("露营", "未分类", "Uncategorized", "默认分类", "诗")),
]


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(Tokenizer())


def words(analyzer, content, edited=None):
    return [keyword.word for keyword in analyzer.analyze("", content, edited).ranked]


def test_posts_count_and_their_tags_most(analyzer):
    found = words(analyzer, POSTS)
    assert found[:3] == ["露营", "诗", "天文"] and len(found) == 8


def test_the_tag_page_gives_the_order(analyzer):
    tags = "虾塔 Python 摄影 几维鸟 Rust 蜂蜜 咖啡 陶瓷 Java 神社 Linux Docker".split()
    listed = "\n".join(f"{tag} ({50 - place})" for place, tag in enumerate(tags))
    assert words(analyzer, [(Zone.TAG_PAGE, listed)]) == tags[:10]


def test_a_topic_has_one_place_under_the_sites_own_name(analyzer):
    content = [(Zone.BODY, "Golang，Golang，旅游，旅游，travel，程式設計"), (Zone.POST_TAG, "Go")]
    ranked = analyzer.analyze("", content).ranked
    assert {word.word: word.occurrences for word in ranked} == {"Go": 3, "旅游": 3, "程式设计": 1}


def test_the_verb_go_is_no_language(analyzer):
    assert words(analyzer, "Go on. We go and go, for pottery.") == ["pottery"]


def test_the_users_lists_reach_all_names():
    lexicon = Lexicon(stop_words=["travel"], synonyms={"js": "ES", "gopher": "Go"})
    found = words(Analyzer(Tokenizer(lexicon)), "旅行，JavaScript，js，gopher，Golang")
    assert sorted(found) == ["ES", "Go"]


@pytest.mark.parametrize(
    ("title", "topics"),
    [
        ("Truth hurts, no regret", []),
        ("Fat Bob on Rust and Photography", ["Rust", "Photography"]),
        ("最黑的摄影", ["摄影"]),
        ("Marcel's Orchids", ["Orchids"]),
    ],
)
def test_title_words_that_make_a_topic(analyzer, title, topics):
    analysis = analyzer.analyze(title, [(Zone.TITLE, title)])
    assert analysis.title_words == topics
    assert {keyword.word for keyword in analysis.ranked} == set(topics)


def test_the_classic_rule_knows_no_posts_and_no_names():
    classic = Analyzer(Tokenizer(), "frequency")
    analysis = classic.analyze("Truth hurts", PAGE + POSTS)
    assert [word.word for word in analysis.ranked] == ["JavaScript", "围棋", "陶艺", "蜂蜜", "js"]
    assert analysis.title_words == ["Truth", "hurts"]
    assert words(classic, with_text(PAGE + POSTS, "围棋\n陶艺 © 陶艺\n围棋")) == ["围棋", "陶艺"]


def test_posts_tell_the_language_of_a_bare_theme(analyzer):
    content = [
        (Zone.BODY, "Read the latest of all the posts"),
        (Zone.POST_TITLE, "山里的天文台和它的猫"),
    ]
    assert analyzer.analyze("", content).language == "zh"


def test_a_pipeline_that_edits_words(analyzer):
    content = PAGE + POSTS
    found = words(analyzer, content, [w for w in analyzer.words(content) if w not in "天文，围棋"])
    assert "露营" in found and not {"天文", "围棋"} & set(found)
    assert words(analyzer, content, ["围棋"]) == ["围棋"]
    cut_from_the_text = words(analyzer, content, ["围棋", "陶艺", "js"])
    assert {"露营", "天文"} <= set(cut_from_the_text) and "蜂蜜" not in cut_from_the_text


def test_a_pipeline_that_edits_text(analyzer):
    content = [*PAGE, *POSTS, (Zone.POST_TAG, "蜂蜜")]
    found = words(analyzer, with_text(content, "围棋，书法"))
    assert {"书法", "露营", "天文"} <= set(found) and not {"蜂蜜", "陶艺"} & set(found)
