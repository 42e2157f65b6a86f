"""How good a topic a word would make, whatever page it is on."""

import re
from functools import cache
from typing import NamedTuple

from aggregator.lists import numbered_lines, packaged_text
from aggregator.text.language import RAREST, zipf
from aggregator.text.words import Memo, Tokenizer, is_chinese, is_word

_FUNCTION_WORD_ZIPF = 5.7
_CHINESE_NUMBER = re.compile(
    "第?[零〇一二两三四五六七八九十百千万亿几多半]+[个次种年月日天号点期章节篇条件位份岁周些步]?"
)
_CODE_OR_QUANTITY = re.compile(r"\d|v\d|.*\d{4}|.*_|[a-f\d]{7,}$(?<=\d)|.*\.(?!js$)[a-z\d]+$")
# By the first letter of jieba's tag: nouns name topics, verbs and adjectives seldom do.
_BY_PART_OF_SPEECH = {
    "n": 1.0,
    "j": 1.0,
    "x": 0.8,
    "l": 0.6,
    "v": 0.5,
    "i": 0.4,
    "b": 0.4,
    "a": 0.3,
    "s": 0.3,
}
_VERBAL_NOUN = 0.9
_LISTED_TERM = 1.6
_OWN_TERM = 2.0


class Term(NamedTuple):
    key: str
    worth: float
    """Rarity, word class and commonness on the web in one factor. Zero if never a topic."""


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._lexicon = tokenizer.lexicon
        self._engine = tokenizer.engine
        self._by_language: dict[str, Memo[Term]] = {}

    def terms(self, language: str) -> Memo[Term]:
        if language in ("zh", "und"):
            language = "en"  # Chinese words are told by their script, and the rest is English
        if language not in self._by_language:
            size = 50_000 if language == "en" else 5000
            self._by_language[language] = Memo(lambda token: self._term(token, language), size)
        return self._by_language[language]

    def _term(self, token: str, language: str) -> Term:
        key = self._lexicon.key(token)
        return Term(key, self._worth(token, key, language))

    def _worth(self, token: str, key: str, language: str) -> float:
        lexicon = self._lexicon
        if key in lexicon.stop_words:
            return 0.0
        if key in lexicon.own_terms:
            return _OWN_TERM
        if not is_word(token):
            return 0.0
        on_the_web = _common_words().get(key, 1.0)
        if key in lexicon.terms:
            return _LISTED_TERM * on_the_web
        if is_chinese(token) and language != "ja":
            frequency, word_class = zipf(token, "zh"), self._word_class(token)
        else:
            folded = token.casefold()
            frequency = max(zipf(folded, language), zipf(folded, "en"))
            word_class = 0.0 if _CODE_OR_QUANTITY.match(folded) else _alphabetic_class(folded)
        if frequency >= _FUNCTION_WORD_ZIPF and not is_chinese(token):
            return 0.0
        rarity = min(1.0, (7.0 - frequency) / (7.0 - RAREST - 1))
        return max(rarity, 0.0) * word_class * on_the_web

    def _word_class(self, word: str) -> float:
        if _CHINESE_NUMBER.fullmatch(word) or len(set(word)) == 1 < len(word) - 1:
            return 0.0
        tag = self._engine.part_of_speech(word)
        return _VERBAL_NOUN if tag in ("vn", "an") else _BY_PART_OF_SPEECH.get(tag[0], 0.0)


def _alphabetic_class(word: str) -> float:
    if not word.isascii():
        return 0.8
    if len(word) <= 2:
        return 0.3
    return 0.4 if word.endswith(("ly", "ed")) else 0.8


@cache
def _common_words() -> dict[str, float]:
    rows = (line.split() for _, line in numbered_lines(packaged_text("common_words.txt")))
    return {word: float(row[0]) for row in rows for word in row[1:]}
