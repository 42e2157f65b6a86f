"""One topic for one thing: Golang and Go语言, 旅行 and travel, algorithm and algorithms."""

import re
from functools import cache, lru_cache
from hashlib import sha256
from itertools import chain

from aggregator.lists import numbered_lines, packaged_list, packaged_text
from aggregator.text.lexicon import topic_key

_NAMES, _TERMS = "topic_names.txt", "terms.txt"
_AMBIGUOUS = "?"
_TWO_NAMES = re.compile(r"([^/|(]+)[/|(]([^/|()]+)\)?")
_PLURALS = [
    (re.compile(r"(.*(?:cache|niche|movie|cookie|zombie|selfie|indie|rookie|newbie))s"), r"\1"),
    (re.compile(r"(.+[a-z][^aeiou])ies"), r"\1y"),
    (re.compile(r"(.+(?:ss|sh|ch|x))es"), r"\1"),
    # Not class, virus, analysis, chaos, physics or Vue.js.
    (re.compile(r"(.*[a-z]{2}(?:[a-bd-hk-np-rtv-z]|(?<!i)c))s"), r"\1"),
]


@lru_cache(maxsize=4096)
def topic_of(word: str) -> str:
    """The one key of a topic, under any of its names and spellings, or in the plural."""
    key, listed = topic_key(word), _listed()
    two = None if key.isalnum() else _TWO_NAMES.fullmatch(key)
    if two and topic_of(two[1]) == topic_of(two[2]):
        return topic_of(two[1])  # a tag in two languages, such as 旅行/Travel
    if key.endswith("s") and key not in listed:
        key = key[:-1] if len(key) > 3 and key[:-1] in listed else _singular(key)
    return listed.get(key, key)


def names_of(word: str) -> tuple[str, ...]:
    """The packaged names of a word's topic, the usual one first. Most words have none."""
    return packaged_names().get(topic_of(word), ())


@cache
def packaged_names() -> dict[str, tuple[str, ...]]:
    """The names of each packaged topic, by its key."""
    rows = ([name.removesuffix(_AMBIGUOUS) for name in row] for row in _rows())
    return {topic_key(row[0]): tuple(row) for row in rows}


@cache
def ambiguous_names() -> frozenset[str]:
    """Those that name their topic as a tag, but often something else in a sentence."""
    names = chain(*_rows())
    return frozenset(name.removesuffix(_AMBIGUOUS) for name in names if name.endswith(_AMBIGUOUS))


def _rows() -> list[list[str]]:
    lines = numbered_lines(packaged_text(_NAMES))
    return [[name.replace("_", " ") for name in line.split()] for _, line in lines]


@cache
def names_digest() -> str:
    """It changes whenever `topic_of` may give a word another key."""
    rules = [(pattern.pattern, singular) for pattern, singular in _PLURALS]
    rules.append((_TWO_NAMES.pattern, ""))
    return sha256(repr((sorted(_listed().items()), rules)).encode()).hexdigest()[:16]


@cache
def _listed() -> dict[str, str]:
    """The topic of each listed word. Being listed keeps Windows apart from window."""
    terms = {key: key for key in map(topic_key, packaged_list(_TERMS))}
    return terms | {
        topic_key(name): topic for topic, names in packaged_names().items() for name in names
    }


def _singular(key: str) -> str:
    for pattern, singular in _PLURALS:
        if found := pattern.fullmatch(key):
            return found.expand(singular)
    return key
