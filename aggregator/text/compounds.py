"""Terms that no dictionary has, found where a page keeps putting the same words together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from aggregator.text.vocabulary import Term
from aggregator.text.words import is_chinese, join

Phrase = tuple[str, ...]

_LONGEST_IN_CHINESE = 7
_LEAST_REPEATS = 3
_LEAST_REPEATS_OF_A_FRAGMENT = 2  # a lone character is no word, so two sightings are enough
_LEAST_COHESION = 0.6


class Wording:
    """Those terms of a text that may be a topic or a part of one, in their order."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self._pairs: dict[int, Phrase] = {}
        """The keys of each two that stood side by side and may be joined, by the first's place."""

    def add(self, run: Iterable[Term]) -> slice:
        """Returns where it is in `terms`. No compound reaches from one run into the next."""
        kept, pairs = self.terms, self._pairs
        start, opener = len(kept), None
        for term in run:
            if term.may_close:
                if opener and opener.is_chinese is term.is_chinese:
                    pairs[len(kept) - 1] = opener.key, term.key
                kept.append(term)
                opener = term if term.may_open else None
            else:
                opener = None
                if term.worth:
                    kept.append(term)
        return slice(start, len(kept))

    def join_compounds(self, terms: Mapping[str, Term]) -> list[Term]:
        """Put each compound in the place of its parts, longest first. Returns them."""
        text, compounds = self.terms, self._compounds()
        made: dict[str, Term] = {}
        for phrase in sorted(compounds, key=lambda phrase: (-len(phrase), -len(compounds[phrase]))):
            for start in compounds[phrase]:
                end = start + len(phrase)
                parts = [term.spelling for term in text[start:end]]
                is_free = all(parts) and made.keys().isdisjoint(parts)
                if is_free and (term := terms[join(parts)]).worth:
                    made[term.spelling] = term
                    text[start:end] = [term] + [terms[""]] * (len(phrase) - 1)
        return list(made.values())

    def _compounds(self) -> dict[Phrase, list[int]]:
        """Each compound, by the keys of its parts, with the places at which it starts."""
        repeats = Counter(self._pairs.values())
        if len(repeats) == len(self._pairs):
            return {}
        pairs = {start: pair for start, pair in self._pairs.items() if repeats[pair] > 1}
        sightings: dict[Phrase, list[int]] = defaultdict(list)
        for start, pair in pairs.items():
            sightings[pair].append(start)
            if following := pairs.get(start + 1):
                sightings[(*pair, following[1])].append(start)
        likely = {
            phrase: starts
            for phrase, starts in sightings.items()
            if _is_repeated(phrase, len(starts)) and _stands_alone(phrase, starts, pairs)
        }
        if not likely:
            return {}
        keys = set().union(*likely)
        totals = Counter([term.key for term in self.terms if term.key in keys and term.may_close])
        return {
            phrase: starts
            for phrase, starts in likely.items()
            if len(starts) >= _LEAST_COHESION * min(map(totals.__getitem__, phrase))
        }


def _is_repeated(phrase: Phrase, times: int) -> bool:
    has_fragment = 1 in map(len, phrase)
    return (
        times >= (_LEAST_REPEATS_OF_A_FRAGMENT if has_fragment else _LEAST_REPEATS)
        and len(set(phrase)) == len(phrase)
        and not (sum(map(len, phrase)) > _LONGEST_IN_CHINESE and is_chinese(phrase[0]))
    )


def _stands_alone(phrase: Phrase, starts: list[int], pairs: Mapping[int, Phrase]) -> bool:
    """Whether it is more than a piece of something longer that the page repeats."""
    most = len(starts) * _LEAST_COHESION
    for offset in (-1, len(phrase) - 1):
        beside = [pairs[start + offset] for start in starts if start + offset in pairs]
        if len(beside) > most and max(Counter(beside).values()) > most:
            return False
    return True
