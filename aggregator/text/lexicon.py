"""Word lists: which words are one topic, how each is spelt, and which are never topics."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from opencc import OpenCC

from aggregator.lists import packaged_list
from aggregator.text.language import HAN
from aggregator.text.memo import Memo

_UNUSUAL = f"[^\x00-\x7f{HAN}，。、：；！？（）《》【】「」“”‘’…—·～©»«\U0001f300-\U0001faff]"
_UNUSUAL_RUN = re.compile(f"{_UNUSUAL}{_UNUSUAL}*")  # with a +, `re` can't skip through the text
_COMBINING = re.compile("[\u0300-\u036f]")  # the one kind that changes a plain letter before it
_WITHIN_A_TERM = re.compile(r"[\s_-]+")


def simplified(text: str) -> str:
    return text if text.isascii() else str(_converter().convert(text))


def plain_letters(text: str) -> str:
    """Letters and digits in their ordinary form. Chinese punctuation may stay as it is."""
    if text.isascii():
        return text
    # Normalising is slow, and most of any text would come out the same.
    unusual = "".join(_UNUSUAL_RUN.findall(text))
    if _COMBINING.search(unusual):
        return unicodedata.normalize("NFKC", text)
    if unicodedata.is_normalized("NFKC", unusual):
        return text
    return _UNUSUAL_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def normal_form(text: str) -> str:
    """Text in ordinary letters and Simplified characters."""
    return simplified(unicodedata.normalize("NFKC", text))


def _topic_key(word: str) -> str:
    if word.isascii():
        key = word.lower()
    else:
        # Through upper case, because file systems that ignore case compare that way.
        key = unicodedata.normalize("NFKC", normal_form(word).upper().casefold())
    if not key.isalnum():
        key = _WITHIN_A_TERM.sub("", key)
    return word if key == word else key  # one string where there would be two


topic_key: Callable[[str], str] = Memo(_topic_key).__getitem__
"""What all spellings of one topic share: Python, ｐｙｔｈｏｎ; 機器學習, 机器学习."""


class Lexicon:
    """The packaged lists together with a user's. Every lookup is by topic key."""

    def __init__(
        self,
        words: Iterable[str] = (),
        stop_words: Iterable[str] = (),
        synonyms: Mapping[str, str] | None = None,
    ) -> None:
        synonyms = synonyms or {}
        own = {
            topic_key(word): normal_form(word) for word in [*words, *synonyms, *synonyms.values()]
        }
        packaged = (term.replace("_", " ") for term in packaged_list("terms.txt"))
        self.terms = {topic_key(term): term for term in packaged} | own
        self.own_terms = frozenset(own)
        self.own_names = frozenset(map(topic_key, synonyms.values()))
        self.synonyms = {topic_key(word): topic_key(name) for word, name in synonyms.items()}
        self.spelt_synonyms = dict(synonyms)
        unwanted = {topic_key(word): normal_form(word) for word in stop_words}
        self.own_stop_words = frozenset(unwanted)
        self.stop_words = {
            key: word
            for word in packaged_list("stopwords.txt")
            if (key := topic_key(word)) not in own
        } | unwanted

    def key(self, word: str) -> str:
        key = topic_key(word)
        return self.synonyms.get(key, key)


@cache
def _converter() -> Any:
    return OpenCC("t2s")
