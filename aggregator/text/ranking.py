"""The default ranking: where a word stands, times how good a topic it makes."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from aggregator.text.compounds import find_compounds
from aggregator.text.document import Zone
from aggregator.text.keywords import TOP, Ranked, usual_spelling
from aggregator.text.vocabulary import Term, Vocabulary
from aggregator.text.words import Tokenizer, Words, join

# Navigation, footers and hidden text count for nothing.
_WEIGHTS = {
    Zone.LABEL: 10.0,
    Zone.TITLE: 2.0,
    Zone.DESCRIPTION: 2.0,
    Zone.HEADING: 2.0,
    Zone.BODY: 1.0,
    Zone.META_KEYWORDS: 0.5,
    Zone.CODE: 0.2,
}
_WRITTEN = (Zone.TITLE, Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
_PLACES = {
    Zone.LABEL: "tag or category links",
    Zone.TITLE: "the title",
    Zone.DESCRIPTION: "the description",
    Zone.HEADING: "headings",
    Zone.BODY: "the text",
    Zone.META_KEYWORDS: "meta keywords",
    Zone.CODE: "code",
}
# Repeating a word helps less and less, and then not at all. In the head it never does.
_MOST_REPEATS = {Zone.TITLE: 1, Zone.DESCRIPTION: 1, Zone.META_KEYWORDS: 1}
_MOST_REPEATS_ELSEWHERE = 30
_MOST_HONEST_META_WORDS = 12
_LEAST_WORTH_OF_A_LABEL = 1.0  # the author chose it, however common the word
_WORTH_OF_A_COMPOUND = 1.3
_LEAST_SCORE = 0.4


@dataclass(slots=True)
class _Candidate:
    worth: float
    places: dict[Zone, int] = field(default_factory=dict)
    spellings: dict[str, int] = field(default_factory=dict)

    def add(self, zone: Zone, spelling: str, times: int) -> None:
        self.places[zone] = self.places.get(zone, 0) + times
        self.spellings[spelling] = self.spellings.get(spelling, 0) + times

    @property
    def score(self) -> float:
        standing = 0.0
        for zone, times in self.places.items():
            times = min(times, _MOST_REPEATS.get(zone, _MOST_REPEATS_ELSEWHERE))
            standing += _WEIGHTS[zone] * math.log2(1 + times)
        return self.worth * standing

    @property
    def why(self) -> str:
        places = (f"{self.places[z]} in {name}" for z, name in _PLACES.items() if z in self.places)
        return f"{', '.join(places)}; worth {self.worth:.2f} as a word"


class TopicRanking:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.vocabulary = Vocabulary(tokenizer)

    def rank(self, words: Words, language: str) -> list[Ranked]:
        terms = self.vocabulary.terms(language)
        found: dict[str, _Candidate] = {}
        _count_written(words, terms, found)
        self._count_labels(words, terms, found)
        _count_supporting(words, terms, found)
        scores = ((-candidate.score, key) for key, candidate in found.items())
        ranked = []
        for negated, key in heapq.nsmallest(TOP, scores):
            if -negated >= _LEAST_SCORE:
                best = found[key]
                word = usual_spelling(key, best.spellings, self._tokenizer.lexicon)
                ranked.append(Ranked(word, sum(best.places.values()), -negated, best.why))
        return ranked

    def _count_labels(
        self, words: Words, terms: Mapping[str, Term], found: dict[str, _Candidate]
    ) -> None:
        lexicon = self._tokenizer.lexicon
        for label, times in Counter(words.labels).items():
            key, worth = terms[label][:2]
            if not worth and (
                key in lexicon.stop_words
                or not any(terms[token].worth for token in self._tokenizer.tokens(label))
            ):
                continue
            candidate = found.setdefault(key, _Candidate(worth))
            candidate.worth = max(candidate.worth, _LEAST_WORTH_OF_A_LABEL)
            candidate.add(Zone.LABEL, label, times)


def _count_written(words: Words, terms: Mapping[str, Term], found: dict[str, _Candidate]) -> None:
    tokens: list[str] = []
    ends = []
    for zone in _WRITTEN:
        tokens += [*words.tokens.get(zone, ()), "\n"]
        ends.append(len(tokens))
    compounds = _join_compounds(tokens, terms)
    for zone, start, end in zip(_WRITTEN, [0, *ends], ends, strict=False):
        for token, times in Counter(tokens[start:end]).items():
            term = terms[token]
            if worth := max(term.worth, _WORTH_OF_A_COMPOUND) if token in compounds else term.worth:
                if (candidate := found.get(term.key)) is None:
                    candidate = found[term.key] = _Candidate(worth)
                candidate.add(zone, token, times)


def _join_compounds(tokens: list[str], terms: Mapping[str, Term]) -> set[str]:
    """Put each compound in the place of its parts, longest first. Returns them as spelt."""
    made: set[str] = set()
    compounds = find_compounds(tokens, terms)
    for phrase in sorted(compounds, key=lambda phrase: (-len(phrase), -len(compounds[phrase]))):
        for start in compounds[phrase]:
            parts = tokens[start : start + len(phrase)]
            if all(parts) and made.isdisjoint(parts):
                made.add(compound := join(parts))
                tokens[start : start + len(phrase)] = [compound] + [""] * (len(phrase) - 1)
    return made


def _count_supporting(
    words: Words, terms: Mapping[str, Term], found: dict[str, _Candidate]
) -> None:
    """Code and meta keywords only add to words that the reader is shown."""
    meta = {token: 1 for token in words.tokens.get(Zone.META_KEYWORDS, ()) if terms[token].worth}
    if len(meta) > _MOST_HONEST_META_WORDS:
        meta = {}
    if not words:  # a page that only scripts fill has nothing but its head
        for token in meta:
            found.setdefault(terms[token].key, _Candidate(terms[token].worth))
    code = Counter(words.tokens.get(Zone.CODE, ()))
    for zone, counts in ((Zone.META_KEYWORDS, meta), (Zone.CODE, code)):
        for token, times in counts.items():
            if candidate := found.get(terms[token].key):
                candidate.add(zone, token, times)
