"""The default ranking: where a word stands, times how good a topic it makes."""

import math
from collections import Counter

from aggregator.text.document import Zone
from aggregator.text.keywords import TOP, Ranked, usual_spelling
from aggregator.text.vocabulary import Vocabulary
from aggregator.text.words import Tokenizer, Words

_WEIGHTS = {
    Zone.TITLE: 2.0,
    Zone.DESCRIPTION: 2.0,
    Zone.HEADING: 2.0,
    Zone.LABEL: 4.0,
    Zone.BODY: 1.0,
}


class TopicRanking:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._lexicon = tokenizer.lexicon
        self.vocabulary = Vocabulary(tokenizer)

    def rank(self, words: Words, language: str) -> list[Ranked]:
        terms = self.vocabulary.terms(language)
        scores: dict[str, float] = {}
        spellings: dict[str, Counter[str]] = {}
        for zone, weight in _WEIGHTS.items():
            for token, times in Counter(words.tokens.get(zone, ())).items():
                key, worth = terms[token]
                if worth:
                    scores[key] = scores.get(key, 0.0) + worth * weight * math.log2(1 + times)
                    spellings.setdefault(key, Counter())[token] += times
        best = sorted(scores, key=lambda key: (-scores[key], key))[:TOP]
        return [
            Ranked(
                usual_spelling(key, spellings[key], self._lexicon),
                spellings[key].total(),
                scores[key],
                "",
            )
            for key in best
        ]
