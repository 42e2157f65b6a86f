"""The default ranking: where a word stands, times how good a topic it makes."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import mul

from aggregator.text.compounds import join_compounds
from aggregator.text.document import Zone
from aggregator.text.keywords import TOP, Ranked, usual_spelling
from aggregator.text.vocabulary import Term, Vocabulary
from aggregator.text.words import Tokenizer, Tokens

# Navigation, footers, code and hidden text count for nothing.
_WEIGHTS = {
    Zone.LABEL: 10.0,
    Zone.TITLE: 2.0,
    Zone.DESCRIPTION: 2.0,
    Zone.HEADING: 2.0,
    Zone.BODY: 1.0,
    Zone.META_KEYWORDS: 0.5,
}
_WRITTEN = (Zone.TITLE, Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
_PLACES = {
    Zone.LABEL: "tag or category links",
    Zone.TITLE: "the title",
    Zone.DESCRIPTION: "the description",
    Zone.HEADING: "headings",
    Zone.BODY: "the text",
    Zone.META_KEYWORDS: "meta keywords",
}
# Repeating a word helps less and less, and then not at all. In the head it never does.
_MOST_REPEATS = {Zone.TITLE: 1, Zone.DESCRIPTION: 1, Zone.META_KEYWORDS: 1}
_MOST_REPEATS_ELSEWHERE = 30
_GAIN = [math.log2(1 + times) for times in range(_MOST_REPEATS_ELSEWHERE + 1)]
_MOST_HONEST_META_WORDS = 12
_LEAST_WORTH_OF_A_LABEL = 1.0  # the author chose it, however common the word
_WORTH_OF_A_COMPOUND = 1.3
_LEAST_SCORE = 0.4


class _ZoneCounts:
    """How often each topic stands in each zone."""

    def __init__(self) -> None:
        self.worth: dict[str, float] = {}
        self.times: dict[Zone, dict[str, int]] = {zone: {} for zone in _WEIGHTS}
        self._variants: list[tuple[str, str, int]] = []

    def add(self, zone: Zone, spellings: Mapping[str, int], terms: Mapping[str, Term]) -> None:
        times, worths = self.times[zone], self.worth
        for spelling, count in spellings.items():
            term = terms[spelling]
            if worth := term.worth:
                key = term.key
                times[key] = times[key] + count if key in times else count
                worths[key] = worth
                if key != spelling:
                    self._variants.append((key, spelling, count))

    def best(self) -> list[tuple[str, float]]:
        standing: dict[str, float] = dict.fromkeys(self.worth, 0.0)
        for zone, weight in _WEIGHTS.items():
            most = _MOST_REPEATS.get(zone, _MOST_REPEATS_ELSEWHERE)
            for key, times in self.times[zone].items():
                standing[key] += weight * _GAIN[times if times < most else most]
        scores = list(map(mul, self.worth.values(), standing.values()))
        least = max([_LEAST_SCORE, *sorted(scores)[-TOP : 1 - TOP]])
        best = [pair for pair in zip(standing, scores, strict=True) if pair[1] >= least]
        return sorted(best, key=lambda pair: (-pair[1], pair[0]))[:TOP]

    def spellings(self, keys: Iterable[str]) -> dict[str, dict[str, int]]:
        """How often each was spelt in each way."""
        found = {key: {key: sum(t.get(key, 0) for t in self.times.values())} for key in keys}
        for key, spelling, count in self._variants:
            if ways := found.get(key):
                ways[key] -= count
                ways[spelling] = ways.get(spelling, 0) + count
        return found

    def why(self, key: str) -> str:
        places = (f"{n} in {name}" for z, name in _PLACES.items() if (n := self.times[z].get(key)))
        return f"{', '.join(places)}; worth {self.worth[key]:.2f} as a word"


class TopicRanking:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.vocabulary = Vocabulary(tokenizer)

    def rank(self, words: Tokens, language: str) -> list[Ranked]:
        terms = self.vocabulary.terms(language)
        counts = _ZoneCounts()
        _count_written(words, terms, counts)
        labels = self._label_terms(words, terms)
        counts.add(Zone.LABEL, Counter(filter(labels.__contains__, words.labels)), labels)
        _count_meta_keywords(words, terms, counts)
        best = counts.best()
        spellings = counts.spellings(key for key, _ in best)
        lexicon = self._tokenizer.lexicon
        return [
            Ranked(
                usual_spelling(key, spellings[key], lexicon),
                sum(spellings[key].values()),
                score,
                counts.why(key),
            )
            for key, score in best
        ]

    def _label_terms(self, words: Tokens, terms: Mapping[str, Term]) -> dict[str, Term]:
        def says_something(label: str) -> bool:
            return terms[label].key not in self._tokenizer.lexicon.stop_words and any(
                terms[token].worth for token in self._tokenizer.tokens(label)
            )

        return {
            label: Term(terms[label].key, max(terms[label].worth, _LEAST_WORTH_OF_A_LABEL))
            for label in set(words.labels)
            if terms[label].worth or says_something(label)
        }


def _count_written(words: Tokens, terms: Mapping[str, Term], counts: _ZoneCounts) -> None:
    tokens: list[str] = []
    ends = []
    for zone in _WRITTEN:
        tokens += [*words.by_zone.get(zone, ()), "\n"]
        ends.append(len(tokens))
    compounds = join_compounds(tokens, terms)
    for zone, start, end in zip(_WRITTEN, [0, *ends], ends, strict=False):
        counts.add(zone, Counter(tokens[start:end]), terms)
    for term in map(terms.__getitem__, compounds):
        counts.worth[term.key] = max(term.worth, _WORTH_OF_A_COMPOUND)


def _count_meta_keywords(words: Tokens, terms: Mapping[str, Term], counts: _ZoneCounts) -> None:
    """They only add to words that the reader is shown, unless the head is all there is."""
    meta = {token: 1 for token in words.by_zone.get(Zone.META_KEYWORDS, ()) if terms[token].worth}
    if len(meta) <= _MOST_HONEST_META_WORDS:
        shown = {token: 1 for token in meta if terms[token].key in counts.worth}
        worth = dict(counts.worth)
        counts.add(Zone.META_KEYWORDS, shown if words.words else meta, terms)
        counts.worth |= worth
