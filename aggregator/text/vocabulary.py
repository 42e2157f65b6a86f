"""How good a topic a word would make, whatever page it is on."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain

from aggregator.lists import numbered_lines, packaged_text
from aggregator.text.language import RAREST, zipf
from aggregator.text.lexicon import topic_key
from aggregator.text.memo import Memo
from aggregator.text.topic_names import ambiguous_names, names_of, packaged_names, topic_of
from aggregator.text.words import Tokenizer, is_chinese, is_word

_FUNCTION_WORD_ZIPF = 5.9
_COMMONEST_ZIPF = 7.0
_RARE_ENOUGH_ZIPF = 4.0  # past this, rarer is no better: it is more often a name or a typo
_CHINESE_NUMBER = re.compile(
    "第?[零〇一二两三四五六七八九十百千万亿几多半]+[个次种年月日天号点期章节篇条件位份岁周些步]?[前后]?"
)
_FUNCTION_CHARACTERS = frozenset(
    "的了着过在是有和与及或也就都还又很不没我你他她它这那个把被给让到从对为之吗呢吧啊们暨"
    "上下中里来去说要会能可年月日时篇次第"
)
_CODE_OR_QUANTITY = re.compile(
    r"\d|[vx]\d|.*\d{4}|.*_|(?=.*\d)[a-f\d]{7,}$|.*\.(?!js$)[a-z\d]+$|(.)\1+$"
)
_FIGURE = re.compile(r"[0-9.]*|https?://[!-~]*")
# By the first letter of jieba's tag: nouns name topics, verbs and adjectives seldom do.
_BY_PART_OF_SPEECH = {
    "n": 1.0,
    "j": 1.0,
    "l": 0.6,
    "v": 0.5,
    "i": 0.3,
    "b": 0.3,
    "a": 0.2,
    "s": 0.3,
}
_BY_FULL_TAG = {"vn": 0.9, "an": 0.9, "nr": 0.6, "nrfg": 0.6}  # verbal nouns; people's names
_UNKNOWN_WORD = 0.6
_NAMED_TOPIC = 1.8
_LISTED_TERM = 2.0
_OWN_TERM = 2.5
_NOUNS = frozenset(("n", "ns", "nt", "nz", "vn", "j"))
_NO_NOUN = re.compile(r"^[a-z]{,3}$|(?:ed|ful|less|ous|ish|est|able|ive|(?<![rgm])(?<!ph)y)$")


@dataclass(slots=True, eq=False)
class Term:
    spelling: str
    key: str
    worth: float = 0.0
    """Rarity, word class and commonness on the web in one factor. Zero if never a topic."""
    is_chinese: bool = False
    may_open: bool = False
    """Whether a compound may go on after it."""
    may_close: bool = False


class Vocabulary:
    """Words as the classic rule knows them: a spelling, or a user's synonym, is a topic."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._lexicon = tokenizer.lexicon
        self._tokenizer = tokenizer
        self._by_language: dict[str, Memo[Term]] = {}

    def terms(self, language: str) -> Memo[Term]:
        if language in ("zh", "und"):
            language = "en"  # Chinese words are told by their script, and the rest is English
        if language not in self._by_language:
            size = 50_000 if language == "en" else 5000
            self._by_language[language] = Memo(lambda token: self._term(token, language), size)
        return self._by_language[language]

    def _term(self, token: str, language: str) -> Term:
        lexicon = self._lexicon
        key, chinese = lexicon.key(token), is_chinese(token)
        if key in lexicon.stop_words or topic_key(token) in lexicon.own_stop_words:
            return Term(token, key)
        if key in lexicon.own_terms:
            return Term(token, key, _OWN_TERM)
        if chinese and len(token) == 1:
            fragment = (
                token not in _FUNCTION_CHARACTERS
                and self._tokenizer.engine.part_of_speech(token)[0] in "nabx"
            )
            return Term(token, key, 0.0, True, fragment, fragment)
        if not is_word(token):
            return Term(token, key)
        on_the_web = _common_words().get(key, 1.0)
        if key in lexicon.terms:
            return Term(token, key, _LISTED_TERM * on_the_web, chinese, chinese, chinese)
        if chinese and language != "ja":
            frequency, word_class = zipf(token, "zh"), self._chinese_class(token)
        else:
            folded = token.casefold()
            frequency = max(zipf(folded, language), zipf(folded, "en"))
            word_class = _alphabetic_class(folded) if frequency < _FUNCTION_WORD_ZIPF else 0.0
        rarity = (_COMMONEST_ZIPF - frequency) / (_COMMONEST_ZIPF - _RARE_ENOUGH_ZIPF)
        worth = min(max(rarity, 0.0), 1.0) * word_class * on_the_web
        is_plain = word_class >= 0.5 and on_the_web >= 0.5
        return Term(token, key, worth, chinese, is_plain and word_class > 0.5, is_plain)

    def _chinese_class(self, word: str) -> float:
        if _CHINESE_NUMBER.fullmatch(word) or len(set(word)) == 1 < len(word) - 1:
            return 0.0
        tag = self._tokenizer.engine.part_of_speech(word)
        if tag == "x":  # a short one is jieba's guess, which often glues a word to its grammar
            is_sound = len(word) > 3 or _FUNCTION_CHARACTERS.isdisjoint(word)
            return _UNKNOWN_WORD if is_sound else 0.0
        return _BY_FULL_TAG.get(tag) or _BY_PART_OF_SPEECH.get(tag[0], 0.0)


class TopicVocabulary(Vocabulary):
    """Words as names of topics: all the names of one have its key."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        lexicon = self._lexicon
        self.own_names = {topic_of(key): lexicon.terms[key] for key in sorted(lexicon.own_names)}
        """What the user's synonyms call a topic."""
        self._synonyms = {
            topic_of(word): topic_of(name)
            for word, name in lexicon.synonyms.items()
            if topic_of(word) not in self.own_names
        }
        self._banned = set(map(topic_of, lexicon.own_stop_words))
        listed = chain(lexicon.own_terms, map(topic_key, chain(*packaged_names().values())))
        self._lists_a_figure = any(map(_FIGURE.fullmatch, listed))

    def is_figure(self, token: str) -> bool:
        """Whether it is a number or a URL that is sure to be no topic."""
        return not self._lists_a_figure and bool(_FIGURE.fullmatch(token))

    def without_figures(self, tokens: list[str]) -> list[str]:
        """With a gap for each number and URL: nearly all are new, and so slow to look up."""
        if self._lists_a_figure:
            return tokens
        is_figure = _FIGURE.fullmatch
        return ["\n" if is_figure(token) else token for token in tokens]

    def is_stop_word(self, word: str) -> bool:
        key = self._lexicon.key(word)
        return (
            key in self._lexicon.stop_words
            or topic_key(word) in self._lexicon.own_stop_words
            or (key not in self._lexicon.own_terms and topic_of(key) in self._banned)
        )

    def is_listed(self, word: str) -> bool:
        return self._lexicon.key(word) in self._lexicon.terms or bool(names_of(word))

    def names_a_topic(self, word: str, language: str) -> bool:
        """Whether it is sure to, with no more to go by than that it stands in a title."""
        if self.is_listed(word) and not self._is_ambiguous(word):
            return True
        if topic_key(word) in _common_words():
            return False
        if is_chinese(word):
            return self._tokenizer.engine.part_of_speech(word) in _NOUNS
        # With no parts of speech to go by: a word of the language, but not an everyday one.
        folded = word.casefold()
        frequency = max(zipf(folded, language), zipf(folded, "en"))
        return RAREST < frequency < _RARE_ENOUGH_ZIPF and not _NO_NOUN.search(folded)

    def _is_ambiguous(self, word: str) -> bool:
        return word.lower() in ambiguous_names() and topic_key(word) not in self._lexicon.terms

    def _term(self, token: str, language: str) -> Term:
        term = super()._term(token, language)
        topic = topic_of(term.key)
        topic = self._synonyms.get(topic, topic)
        if self.is_stop_word(token):
            return Term(token, topic)
        # The shortest names are other words too, such as "go". As tags they still count.
        is_long = len(token) > 2 or (term.worth and term.is_chinese)
        if is_long and names_of(token) and not self._is_ambiguous(token):
            term.worth = max(term.worth, _NAMED_TOPIC * _common_words().get(term.key, 1.0))
        term.key = topic
        return term


def _alphabetic_class(word: str) -> float:
    if _CODE_OR_QUANTITY.match(word):
        return 0.0
    if not word.isascii():
        return 0.8
    return 0.4 if len(word) <= 2 or word.endswith(("ly", "ed")) else 0.8


@cache
def _common_words() -> dict[str, float]:
    rows = (line.split() for _, line in numbered_lines(packaged_text("common_words.txt")))
    return {word: float(row[0]) for row in rows for word in row[1:]}
