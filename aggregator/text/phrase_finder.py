"""Finding listed words and phrases among tokens, however the tokenizer has cut them."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from aggregator.text.lexicon import topic_key
from aggregator.text.memo import Memo


@dataclass(slots=True)
class _Part:
    """A token that may be a phrase or a part of one."""

    key: str
    phrase: str | None = None
    """The one that it is on its own."""
    sequels: Container[str] = ()
    """The keys with which a longer one goes on."""


_END_OF_LINE = _Part("\n")


class PhraseFinder:
    """Case, hyphens, an English plural and Traditional characters make no difference."""

    def __init__(self, phrases: Iterable[str]) -> None:
        whole: dict[str, str] = {}
        starts: set[str] = set()
        for phrase in phrases:
            key = topic_key(phrase)
            whole[key] = key
            if not (phrase.isascii() and phrase.isalnum()):
                starts.update(_starts_of(phrase, key))
        plurals = {plural_of(key): key for key in whole if key.isascii() and len(key) > 2}
        self._whole = plurals | whole
        self._sequels = {start: {""} for start in starts}  # a hyphen's key is empty
        for key in chain(self._whole, starts):
            for cut in range(1, len(key)):
                if key[:cut] in starts:
                    self._sequels[key[:cut]].add(key[cut:])
        self._keys = starts.union(self._whole, *self._sequels.values())
        self._parts = Memo(self._part)

    def by_line(self, tokens: Sequence[str]) -> Iterator[tuple[int, dict[str, None]]]:
        """For each line that has any: its length, and their topic keys. The longest one wins."""
        parts = [*map(self._parts.__getitem__, tokens), _END_OF_LINE]
        in_line: dict[str, None] = {}
        line_start = done = 0
        for start, part in enumerate(parts):
            if part is None:
                continue
            if part is _END_OF_LINE:
                if in_line:
                    yield start - line_start, in_line
                    in_line = {}
                line_start = start + 1
            elif start >= done:
                key, found, sequels, end = part.key, part.phrase, part.sequels, start + 1
                while (sequel := parts[end]) and sequel.key in sequels:
                    key += sequel.key
                    sequels = self._sequels.get(key, ())
                    end += 1
                    if key in self._whole:
                        found, done = self._whole[key], end
                if found:
                    in_line[found] = None

    def _part(self, token: str) -> _Part | None:
        if token == "\n":
            return _END_OF_LINE
        if (key := topic_key(token)) not in self._keys:
            return None
        return _Part(key, self._whole.get(key), self._sequels.get(key, ()))


def _starts_of(phrase: str, key: str) -> set[str]:
    if not key.isascii():  # Chinese may be cut anywhere
        return {key[:end] for end in range(1, len(key))}
    return {topic_key(phrase[: gap.start()]) for gap in re.finditer(r"\W", phrase)} - {""}


def plural_of(key: str) -> str:
    if re.search("[^aeiou]y$", key):
        return f"{key[:-1]}ies"
    return f"{key}es" if key.endswith(("s", "x", "ch", "sh")) else f"{key}s"
