"""Finding listed words and phrases among tokens, however the tokenizer has cut them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count

from aggregator.text.lexicon import topic_key
from aggregator.text.memo import Memo

_LONGEST = 8  # in tokens


class PhraseFinder:
    """Case, hyphens, an English plural and Traditional characters make no difference."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._whole: dict[str, str] = {}
        self._starts: set[str] = set()
        for phrase in phrases:
            key = topic_key(phrase)
            self._whole[key] = key
            if not (phrase.isascii() and phrase.isalnum()):
                self._starts.update(_starts_of(phrase, key))
        plurals = {_plural(key): key for key in self._whole if key.isascii() and len(key) > 2}
        self._whole = plurals | self._whole
        self._keys = Memo(topic_key, 50_000)
        self._may_start = Memo(self._is_start, 50_000)

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Where each starts, and its topic key. The longest wins, and none overlap."""
        keys, whole, starts, done = self._keys, self._whole, self._starts, 0
        for start in compress(count(), map(self._may_start.__getitem__, tokens)):
            if start < done:
                continue
            key = keys[tokens[start]]
            found, end = whole.get(key), start + 1
            while (
                key in starts and end < min(len(tokens), start + _LONGEST) and tokens[end] != "\n"
            ):
                key += keys[tokens[end]]
                end += 1
                if key in whole:
                    found, done = whole[key], end
            if found:
                yield start, found

    def _is_start(self, token: str) -> bool:
        key = self._keys[token]
        return key in self._whole or key in self._starts


def _starts_of(phrase: str, key: str) -> set[str]:
    if not key.isascii():  # Chinese may be cut anywhere
        return {key[:end] for end in range(1, len(key))}
    return {topic_key(phrase[: gap.start()]) for gap in re.finditer(r"\W", phrase)} - {""}


def _plural(key: str) -> str:
    if re.search("[^aeiou]y$", key):
        return f"{key[:-1]}ies"
    return f"{key}es" if key.endswith(("s", "x", "ch", "sh")) else f"{key}s"
