"""Terms that no dictionary has, found where a page keeps putting the same words together."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import compress, repeat

from aggregator.text.vocabulary import Term
from aggregator.text.words import is_chinese, join

Phrase = tuple[str, ...]

_MOST_PARTS = 3
_FEW_TOKENS = 100  # as in a plan's row, where it pays to look for a repeat first
_LONGEST_IN_CHINESE = 7
_LEAST_REPEATS = 3
_LEAST_REPEATS_OF_A_FRAGMENT = 2  # a lone character is no word, so two sightings are enough
_LEAST_COHESION = 0.6


def join_compounds(tokens: list[str], terms: Mapping[str, Term]) -> set[str]:
    """Put each compound in the place of its parts, longest first. Returns them as spelt."""
    made: set[str] = set()
    if len(tokens) < _FEW_TOKENS and not _repeats_a_part(tokens, terms):
        return made
    compounds = _find(tokens, terms)
    for phrase in sorted(compounds, key=lambda phrase: (-len(phrase), -len(compounds[phrase]))):
        for start in compounds[phrase]:
            parts = tokens[start : start + len(phrase)]
            if all(parts) and made.isdisjoint(parts) and terms[compound := join(parts)].worth:
                made.add(compound)
                tokens[start : start + len(phrase)] = [compound] + [""] * (len(phrase) - 1)
    return made


def _repeats_a_part(tokens: list[str], terms: Mapping[str, Term]) -> bool:
    keys = [term.key for term in map(terms.__getitem__, tokens) if term.may_close]
    return len(set(keys)) < len(keys)


def _find(tokens: list[str], terms: Mapping[str, Term]) -> dict[Phrase, list[int]]:
    """Each compound, by the keys of its parts, with the positions at which it starts."""
    totals, keys = _repeated_parts(tokens, terms)
    pairs = {i: (keys[i], keys[i + 1]) for i in compress(range(len(keys) - 1), keys) if keys[i + 1]}
    repeats = Counter(pairs.values())
    sightings: dict[Phrase, list[int]] = defaultdict(list)
    for start in [i for i, pair in pairs.items() if repeats[pair] >= _LEAST_REPEATS_OF_A_FRAGMENT]:
        for end in range(start + 2, min(start + _MOST_PARTS, len(keys)) + 1):
            if not (keys[end - 1] and _joins(terms[tokens[end - 2]], terms[tokens[end - 1]])):
                break
            sightings[tuple(keys[start:end])].append(start)
    return {
        phrase: starts
        for phrase, starts in sightings.items()
        if _holds_together(phrase, len(starts), totals)
        and _stands_alone(phrase, starts, tokens, terms)
    }


def _repeated_parts(
    tokens: list[str], terms: Mapping[str, Term]
) -> tuple[dict[str, int], list[str]]:
    """How often each possible part occurs, and each token's key if it is a repeated part."""
    totals: dict[str, int] = {}
    keys = {}
    for token, times in Counter(tokens).items():
        if (term := terms[token]).may_close:
            key = keys[token] = term.key
            totals[key] = totals.get(key, 0) + times
    keys = {token: key for token, key in keys.items() if totals[key] > 1}
    return totals, list(map(keys.get, tokens, repeat("")))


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


def _stands_alone(
    phrase: Phrase, starts: list[int], tokens: list[str], terms: Mapping[str, Term]
) -> bool:
    """Whether it is more than a piece of something longer that the page repeats."""
    neighbours: dict[tuple[str, str], int] = defaultdict(int)
    for start in starts:
        end = start + len(phrase)
        if start and _joins(left := terms[tokens[start - 1]], terms[tokens[start]]):
            neighbours["before", left.key] += 1
        if end < len(tokens) and _joins(terms[tokens[end - 1]], right := terms[tokens[end]]):
            neighbours["after", right.key] += 1
    return max(neighbours.values(), default=0) <= len(starts) * _LEAST_COHESION
