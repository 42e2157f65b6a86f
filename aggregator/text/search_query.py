"""What a reader types, as the phrases to look for. `pages/static/website.js` does the same."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from aggregator import limits
from aggregator.lists import packaged_list
from aggregator.strings import one_line
from aggregator.text.phrase_finder import plural_of
from aggregator.text.search_terms import BREAK, LABEL, is_character, label, terms_of
from aggregator.text.topic_names import ambiguous_names, names_of, packaged_names, topic_of

_LONGEST_NAME = 8  # in terms
_LONGEST_TO_LOOK_UP = 20  # in terms: each stretch of a word costs a look into the index
_CONNECTIVES = ("的", "与", "和", "及")
_COUNTABLE = re.compile("[a-z]{3,}")
# As part of a text, "go" is seldom Golang, and 猫 may be a panda.
_TOO_SHORT = re.compile("[a-z]{1,2}|.")

Terms = list[str]
Needle = tuple[str, ...]
"""Phrases, any one of which will do. A phrase is terms with a space between each two."""
Names = Mapping[str, list[str]]
"""By the label of each name of a topic, all its names as phrases."""


class Query(NamedTuple):
    needles: list[Needle]
    """A match has them all."""
    together: list[Needle]
    """The best matches have these too: words that were taken apart, and names of several words."""
    pieces: list[str]
    """The words of `needles`, as they were typed."""

    @property
    def tiers(self) -> list[list[Needle]]:
        """What to look for, in turn."""
        return [self.needles + self.together, self.needles] if self.together else [self.needles]

    @property
    def phrases(self) -> set[str]:
        """Those that may stand in a text."""
        return {phrase for phrase in chain(*self.tiers[0]) if not phrase.startswith(LABEL)}


def occurrences(needle: Needle, row: str) -> int:
    return sum(map(row.count, _spaced(needle)))


def occurs(needle: Needle, row: str) -> bool:
    return any(map(row.__contains__, _spaced(needle)))


def weighed(needle: Needle, rows: list[str], weight: float) -> list[float]:
    """For each row, `weight` if it has the needle."""
    weights, all_rows = [0.0] * len(rows), "\n".join(rows)
    for phrase in filter(all_rows.__contains__, _spaced(needle)):  # most are in none
        weights = [weight if phrase in row else w for row, w in zip(rows, weights, strict=True)]
    return weights


@lru_cache(maxsize=256)  # a search looks for each in thousands of rows
def _spaced(needle: Needle) -> list[str]:
    return [f" {phrase} " for phrase in needle]


def labels_of(needle: Needle) -> Needle:
    """Its phrases that are the whole of a topic or tag."""
    return tuple(phrase for phrase in needle if phrase.startswith(LABEL))


def parse_query(text: str, names: Names, has_label: Callable[[str], bool]) -> Query:
    """`has_label` says whether some site has a topic, by which to take a word apart."""
    words = [
        list(terms)
        for word in one_line(text[: limits.QUERY_CHARS]).split()
        for is_break, terms in groupby(terms_of(word), BREAK.__eq__)
        if not is_break
    ][: limits.QUERY_WORDS]
    split = [_split(word, names, has_label) for word in words]
    together = [
        _needle(word, names) for word, some in zip(words, split, strict=True) if len(some) > 1
    ]
    pieces = list(chain(*split))[: 2 * limits.QUERY_WORDS]
    needles = [_needle(piece, names) for piece in pieces]
    for start, end in _names_among(pieces, names):
        together.append(name := _needle(list(chain(*pieces[start:end])), names))
        needles[start:end] = [needle + name for needle in needles[start:end]]
    return Query(needles, together, ["".join(piece) for piece in pieces])


def names_by_label(synonyms: Mapping[str, str]) -> Names:
    """The packaged names of topics, and a user's. `synonyms` has each word with its topic."""
    packaged = _packaged_names_by_label()
    own: dict[str, list[str]] = {}
    for word, name in synonyms.items():
        topic = own.setdefault(topic_of(name), [name, *names_of(name)])
        topic += [word, *names_of(word)]
    return packaged | _by_label(own.values())


@cache
def _packaged_names_by_label() -> dict[str, list[str]]:
    return _by_label(packaged_names().values())


def _by_label(topics: Iterable[Iterable[str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for names in topics:
        cut = [terms for terms in map(terms_of, names) if terms]
        phrases = list(dict.fromkeys(map(" ".join, cut)))
        found |= dict.fromkeys(map(label, cut), phrases)
    return found


@cache
def ambiguous_phrases() -> frozenset[str]:
    """Names that stand for their topic only as a whole topic or tag, such as "running"."""
    return frozenset(" ".join(terms_of(name)) for name in ambiguous_names())


@cache
def not_plurals() -> frozenset[str]:
    """Such as news, Windows and pandas."""
    listed = chain(packaged_list("terms.txt"), *packaged_names().values())
    return frozenset(word for word in map(str.lower, listed) if re.fullmatch("[a-z]+s", word))


def numbers_of(terms: Terms) -> list[Terms]:
    """As it is, and with its last word in the singular and the plural."""
    *start, word = terms
    forms = [word]
    if _COUNTABLE.fullmatch(word) and word not in not_plurals():
        stems = filter(_COUNTABLE.fullmatch, (word[:-1], word[:-2], f"{word[:-3]}y"))
        forms += [stem for stem in stems if plural_of(stem) == word]
        if plural_of(word) not in not_plurals():
            forms.append(plural_of(word))
    return [[*start, form] for form in forms]


def _names(terms: Terms, names: Names) -> list[str]:
    return next(filter(None, (names.get(label(form)) for form in numbers_of(terms))), [])


def _needle(terms: Terms, names: Names) -> Needle:
    def forms(phrases: Iterable[str]) -> list[Terms]:
        return numbers_of(terms) + [form for one in phrases for form in numbers_of(one.split())]

    others = _names(terms, names)
    sure = [one for one in others if not (_TOO_SHORT.fullmatch(one) or one in ambiguous_phrases())]
    return tuple(dict.fromkeys([*map(" ".join, forms(sure)), *map(label, forms(others))]))


def _names_among(pieces: Sequence[Terms], names: Names) -> Iterator[tuple[int, int]]:
    """The start and end of each row of pieces that is one name, as "machine learning" is."""
    start = 0
    while start < len(pieces):
        ends = range(min(start + _LONGEST_NAME, len(pieces)), start + 1, -1)
        named = (end for end in ends if _names(list(chain(*pieces[start:end])), names))
        if end := next(named, None):
            yield start, end
        start = end or start + 1


def _split(word: Terms, names: Names, has_label: Callable[[str], bool]) -> list[Terms]:
    """Before and after each topic in it, and where the script changes."""
    if _names(word, names):
        return [word]

    def is_topic(terms: Terms) -> bool:
        may_ask = len(word) <= _LONGEST_TO_LOOK_UP and all(map(is_character, terms))
        return bool(_names(terms, names)) or (may_ask and has_label(label(terms)))

    cuts, start = {0, len(word)}, 0
    while start < len(word):
        end = start
        while end < len(word) and not is_character(word[end]):
            end += 1
        ends = range(min(start + _LONGEST_NAME, len(word)), max(start + 1, end), -1)
        topics = (stop for stop in ends if stop - start < len(word) and is_topic(word[start:stop]))
        if (end := next(topics, end)) > start:
            cuts |= {start, end}
        start = max(end, start + 1)
    return _without_strays([word[start:end] for start, end in pairwise(sorted(cuts))])


def _without_strays(pieces: list[Terms]) -> list[Terms]:
    """A character that is left over belongs to its neighbour, as in 摄影师, unless it joins two."""

    def is_stray(piece: Terms) -> bool:
        return len(piece) == 1 and is_character(piece[0])

    kept = pieces[:1]
    for place, piece in enumerate(pieces[1:], 1):
        if is_stray(piece) and piece[0] in _CONNECTIVES and place < len(pieces) - 1:
            continue
        if is_stray(piece) or is_stray(kept[-1]):
            kept[-1] = kept[-1] + piece
        else:
            kept.append(piece)
    return kept
