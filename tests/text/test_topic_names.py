"""One key for all the names of a topic."""

from collections import Counter

import pytest

from aggregator.text.lexicon import topic_key
from aggregator.text.topic_names import names_of, packaged_names, topic_of


@pytest.mark.parametrize(
    "names",
    [
        "Golang|go|Go 语言|Go語言",
        "js|JavaScript",
        "旅行|旅遊|Travels|旅行 / Travel|旅行（travel）",
        "演算法|算法|Algorithms",
        "LLMs|大模型|large language models",
        "library|libraries",
        "sandbox|sandboxes",
        "cache|caches",
        "orchid|Orchids",
    ],
)
def test_names_of_one_topic(names):
    assert len(set(map(topic_of, names.split("|")))) == 1


@pytest.mark.parametrize(
    "word", "Windows Redis iOS news Kubernetes HTTPS Rails pandas class virus Vue.js AWS".split()
)
def test_what_only_looks_like_a_plural(word):
    assert topic_of(word) != topic_of(word[:-1])


def test_two_topics_in_one_tag_are_neither():
    assert topic_of("C/C++") not in (topic_of("C"), topic_of("C++"))


def test_a_name_has_one_topic_and_a_key_is_its_own_key():
    keys = Counter(key for names in packaged_names().values() for key in set(map(topic_key, names)))
    assert [key for key in keys if keys[key] > 1] == []
    assert all(topic_of(key) == key for key in packaged_names())
    assert names_of("go") == ("Golang", "Go", "Go语言")
    assert names_of("猫又") == ()
