"""What a ranking gives, and the classic one: most frequent first."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypedDict

from aggregator.text.lexicon import Lexicon

TOP = 10


class Keyword(TypedDict):
    word: str
    count: int
    score: float


class Ranked(NamedTuple):
    word: str
    occurrences: int
    score: float
    why: str

    def as_keyword(self) -> Keyword:
        return Keyword(word=self.word, count=self.occurrences, score=round(self.score, 2))


def usual_spelling(key: str, spellings: Mapping[str, int], lexicon: Lexicon) -> str:
    return lexicon.terms.get(key) or max(spellings, key=lambda word: (spellings[word], word))


def rank_by_frequency(
    words: Iterable[str], lexicon: Lexicon, min_count: int, max_count: int
) -> list[Ranked]:
    spellings: dict[str, Counter[str]] = {}
    for word, times in Counter(words).items():
        spellings.setdefault(lexicon.key(word), Counter())[word] = times
    counted = [
        (key, times)
        for key, forms in spellings.items()
        if min_count <= (times := forms.total()) < max_count and key not in lexicon.own_stop_words
    ]
    counted.sort(key=lambda pair: -pair[1])  # stable, so ties keep the order of the text
    return [
        Ranked(usual_spelling(key, spellings[key], lexicon), times, times, f"{times} in the text")
        for key, times in counted[:TOP]
    ]
