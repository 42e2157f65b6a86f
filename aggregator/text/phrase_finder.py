"""Finding listed words and phrases among tokens, however the tokenizer has cut them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count

from aggregator.text.lexicon import topic_key
from aggregator.text.memo import Memo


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
        plurals = {plural_of(key): key for key in self._whole if key.isascii() and len(key) > 2}
        self._whole = plurals | self._whole
        self._openings = Memo(self._opening)

    def by_line(self, tokens: Sequence[str]) -> Iterator[tuple[int, dict[str, None]]]:
        """For each line that has any: its length, and their topic keys. The longest one wins."""
        whole, starts = self._whole, self._starts
        tokens = [*tokens, "\n"]
        openings = list(map(self._openings.__getitem__, tokens))
        in_line: dict[str, None] = {}
        line_start = done = 0
        for start in compress(count(), openings):
            if (key := openings[start]) == "\n":
                if in_line:
                    yield start - line_start, in_line
                    in_line = {}
                line_start = start + 1
            elif start >= done:
                found, end = whole.get(key), start + 1
                while key in starts and tokens[end] != "\n":
                    key += topic_key(tokens[end])
                    end += 1
                    if key in whole:
                        found, done = whole[key], end
                if found:
                    in_line[found] = None

    def _opening(self, token: str) -> str:
        """Its key if a phrase may start with it. A line's end stands for itself."""
        if token == "\n":
            return token
        key = topic_key(token)
        return key if key in self._whole or key in self._starts else ""


def _starts_of(phrase: str, key: str) -> set[str]:
    if not key.isascii():  # Chinese may be cut anywhere
        return {key[:end] for end in range(1, len(key))}
    return {topic_key(phrase[: gap.start()]) for gap in re.finditer(r"\W", phrase)} - {""}


def plural_of(key: str) -> str:
    if re.search("[^aeiou]y$", key):
        return f"{key[:-1]}ies"
    return f"{key}es" if key.endswith(("s", "x", "ch", "sh")) else f"{key}s"
