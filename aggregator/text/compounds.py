"""Terms that no dictionary has, found where a page keeps putting the same words together."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import compress
from operator import attrgetter

from aggregator.text.vocabulary import Term
from aggregator.text.words import is_chinese, join

Phrase = tuple[str, ...]

_MOST_PARTS = 3
_LONGEST_IN_CHINESE = 7
_LEAST_REPEATS = 3
_LEAST_REPEATS_OF_A_FRAGMENT = 2  # a lone character is no word, so two sightings are enough
_LEAST_COHESION = 0.6


def join_compounds(tokens: list[str], terms: Mapping[str, Term]) -> set[str]:
    """Put each compound in the place of its parts, longest first. Returns them as spelt."""
    made: set[str] = set()
    compounds = _find(tokens, terms)
    for phrase in sorted(compounds, key=lambda phrase: (-len(phrase), -len(compounds[phrase]))):
        for start in compounds[phrase]:
            parts = tokens[start : start + len(phrase)]
            if all(parts) and made.isdisjoint(parts) and terms[compound := join(parts)].worth:
                made.add(compound)
                tokens[start : start + len(phrase)] = [compound] + [""] * (len(phrase) - 1)
    return made


def _find(tokens: list[str], terms: Mapping[str, Term]) -> dict[Phrase, list[int]]:
    """Each compound, by the keys of its parts, with the positions at which it starts."""
    parts = list(map(terms.__getitem__, tokens))
    opens = compress(range(len(parts) - 1), map(attrgetter("may_open"), parts))
    pairs = {i: (parts[i].key, parts[i + 1].key) for i in opens if parts[i + 1].may_close}
    repeats = Counter(pairs.values())
    starts = [i for i, pair in pairs.items() if repeats[pair] >= _LEAST_REPEATS_OF_A_FRAGMENT]
    if not starts:
        return {}
    keys = list(map(attrgetter("key"), parts))
    sightings: dict[Phrase, list[int]] = defaultdict(list)
    for start in starts:
        for end in range(start + 2, min(start + _MOST_PARTS, len(keys)) + 1):
            if not _joins(parts[end - 2], parts[end - 1]):
                break
            sightings[tuple(keys[start:end])].append(start)
    totals = Counter(keys)
    return {
        phrase: starts
        for phrase, starts in sightings.items()
        if _holds_together(phrase, len(starts), totals) and _stands_alone(phrase, starts, parts)
    }


def _joins(left: Term, right: Term) -> bool:
    return left.may_open and right.may_close and left.is_chinese == right.is_chinese


def _holds_together(phrase: Phrase, times: int, totals: Mapping[str, int]) -> bool:
    has_fragment = min(map(len, phrase)) == 1
    return (
        times >= (_LEAST_REPEATS_OF_A_FRAGMENT if has_fragment else _LEAST_REPEATS)
        and len(set(phrase)) == len(phrase)
        and not (is_chinese(phrase[0]) and sum(map(len, phrase)) > _LONGEST_IN_CHINESE)
        and times >= _LEAST_COHESION * min(totals[key] for key in phrase)
    )


def _stands_alone(phrase: Phrase, starts: list[int], parts: list[Term]) -> bool:
    """Whether it is more than a piece of something longer that the page repeats."""
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for start in starts:
        end = start + len(phrase)
        if start and _joins(parts[start - 1], parts[start]):
            before[parts[start - 1].key] += 1
        if end < len(parts) and _joins(parts[end - 1], parts[end]):
            after[parts[end].key] += 1
    return max([0, *before.values(), *after.values()]) <= len(starts) * _LEAST_COHESION
