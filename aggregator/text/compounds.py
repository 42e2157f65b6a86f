"""Terms that no dictionary has, found where a page keeps putting the same words together."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from aggregator.text.vocabulary import Term
from aggregator.text.words import is_chinese, join

Phrase = tuple[str, ...]

_LONGEST_IN_CHINESE = 7
_LEAST_REPEATS = 3
_LEAST_REPEATS_OF_A_FRAGMENT = 2  # a lone character is no word, so two sightings are enough
_LEAST_COHESION = 0.6


def join_compounds(text: list[Term], terms: Mapping[str, Term]) -> list[Term]:
    """Put each compound in the place of its parts, longest first. Returns them."""
    made: dict[str, Term] = {}
    compounds = _find(text)
    for phrase in sorted(compounds, key=lambda phrase: (-len(phrase), -len(compounds[phrase]))):
        for start in compounds[phrase]:
            end = start + len(phrase)
            parts = [term.spelling for term in text[start:end]]
            if all(parts) and made.keys().isdisjoint(parts) and (term := terms[join(parts)]).worth:
                made[term.spelling] = term
                text[start:end] = [term] + [terms[""]] * (len(phrase) - 1)
    return list(made.values())


def _find(text: list[Term]) -> dict[Phrase, list[int]]:
    """Each compound, by the keys of its parts, with the positions at which it starts."""
    pairs = {
        start: (left.key, right.key)
        for start, left in enumerate(text[:-1])
        if left.may_open
        and (right := text[start + 1]).may_close
        and left.is_chinese == right.is_chinese
    }
    repeats = Counter(pairs.values())
    if len(repeats) == len(pairs):
        return {}
    sightings: dict[Phrase, list[int]] = defaultdict(list)
    for start, pair in pairs.items():
        if repeats[pair] > 1:
            sightings[pair].append(start)
            if following := pairs.get(start + 1):
                sightings[(*pair, following[1])].append(start)
    totals = Counter([term.key for term in text if term.may_close])
    return {
        phrase: starts
        for phrase, starts in sightings.items()
        if len(starts) > 1
        and _holds_together(phrase, len(starts), totals)
        and _stands_alone(phrase, starts, pairs)
    }


def _holds_together(phrase: Phrase, times: int, totals: Mapping[str, int]) -> bool:
    has_fragment = min(map(len, phrase)) == 1
    return (
        times >= (_LEAST_REPEATS_OF_A_FRAGMENT if has_fragment else _LEAST_REPEATS)
        and len(set(phrase)) == len(phrase)
        and not (is_chinese(phrase[0]) and sum(map(len, phrase)) > _LONGEST_IN_CHINESE)
        and times >= _LEAST_COHESION * min(totals[key] for key in phrase)
    )


def _stands_alone(phrase: Phrase, starts: list[int], pairs: Mapping[int, Phrase]) -> bool:
    """Whether it is more than a piece of something longer that the page repeats."""
    for offset in (-1, len(phrase) - 1):
        beside = [pairs[start + offset] for start in starts if start + offset in pairs]
        if beside and max(Counter(beside).values()) > len(starts) * _LEAST_COHESION:
            return False
    return True
