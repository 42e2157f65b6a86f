"""Words to topics, by whichever ranking was chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from aggregator.errors import InputError, suggest
from aggregator.text.document import Document, PageText, Zone, prose
from aggregator.text.keywords import Keyword, Ranked, rank_by_frequency
from aggregator.text.language import detect_language, is_japanese
from aggregator.text.ranking import TopicRanking
from aggregator.text.words import Tokenizer, Words

RANKINGS = ("topics", "frequency")


class Analysis(NamedTuple):
    language: str
    ranked: list[Ranked]
    title_words: list[str]

    @property
    def keywords(self) -> list[Keyword]:
        return [word.as_keyword() for word in self.ranked]


class Analyzer:
    def __init__(
        self, tokenizer: Tokenizer, ranking: str = "topics", min_count: int = 1, max_count: int = 50
    ) -> None:
        self._ranking = ranking.strip().lower()
        if self._ranking not in RANKINGS:
            raise InputError(
                f"AGGREGATOR_RANKING: no ranking {ranking!r}; {suggest(ranking, RANKINGS)}"
            )
        if min_count >= max_count:
            raise InputError("AGGREGATOR_MIN_COUNT must be less than AGGREGATOR_MAX_COUNT")
        self.tokenizer = tokenizer
        tokenizer.reads_everything = self._ranking == "frequency"
        self._topics = TopicRanking(tokenizer)
        self._counts = (min_count, max_count)

    def __reduce__(self) -> tuple[object, ...]:
        """For another process, which fills its own caches."""
        return type(self), (self.tokenizer, self._ranking, *self._counts)

    def prepare(self, document: Document) -> None:
        """Do the pipelines' work on a page ahead of them."""
        words = document.words = self.tokenizer.words(document.text)
        words.analysis = (document.title, self.analyze(document.title, document.text, words))

    def analyze(self, title: str, text: str, words: Sequence[str] | None = None) -> Analysis:
        if words is None:
            words = self.tokenizer.words(text)
        if isinstance(words, Words) and words.analysis:
            if words.analysis[0] == title:
                return words.analysis[1]
            words = self.tokenizer.words(PageText.of(PageText.from_text(text).passages))
        language = detect_language(f"{title}\n{prose(text) or ' '.join(words)}")
        return Analysis(language, self._rank(words, language), self._title_words(title, language))

    def _rank(self, words: Sequence[str], language: str) -> list[Ranked]:
        if self._ranking == "frequency":
            return rank_by_frequency(words, self.tokenizer.lexicon, *self._counts)
        if not isinstance(words, Words):
            words = Words.of(list(words), {Zone.BODY: list(words)})
        return self._topics.rank(words, language)

    def _title_words(self, title: str, language: str) -> list[str]:
        terms = self._topics.vocabulary.terms(language)
        found: dict[str, str] = {}
        for token in self.tokenizer.tokens(title, simplify=not is_japanese(title)):
            key, worth = terms[token][:2]
            if worth:
                found.setdefault(key, self.tokenizer.lexicon.terms.get(key, token))
        return list(found.values())
