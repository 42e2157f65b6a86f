"""Words to topics, by whichever ranking was chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from aggregator.errors import InputError, suggest
from aggregator.text.document import Content, Zone, prose
from aggregator.text.keywords import Keyword, Ranked, rank_by_frequency
from aggregator.text.language import detect_language, is_japanese, is_plainly_english_or_chinese
from aggregator.text.ranking import TopicRanking
from aggregator.text.subjects import Subjects
from aggregator.text.vocabulary import Vocabulary
from aggregator.text.words import Tokenizer, Tokens

RANKINGS = ("topics", "frequency")


class Analysis(NamedTuple):
    language: str
    ranked: list[Ranked]
    title_words: list[str]
    subjects: list[str]

    @property
    def keywords(self) -> list[Keyword]:
        return [word.as_keyword() for word in self.ranked]


class Analyzer:
    def __init__(
        self,
        tokenizer: Tokenizer,
        ranking: str = "topics",
        min_count: int = 1,
        max_count: int = 50,
        subjects: Subjects | None = None,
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
        self._vocabulary = Vocabulary(tokenizer)
        self.subjects = Subjects() if subjects is None else subjects
        self._counts = (min_count, max_count)

    def __reduce__(self) -> tuple[object, ...]:
        """For another process, which fills its own caches."""
        return type(self), (self.tokenizer, self._ranking, *self._counts, self.subjects)

    def words(self, content: Content) -> list[str]:
        return self.tokenizer.words(content)

    def analyze(self, title: str, content: Content, words: Sequence[str] | None = None) -> Analysis:
        """Rank the topics of `content`, or of those of its `words` that a pipeline has left."""
        tokens, language = self._read(title, content, words)
        ranked = self._rank(tokens, language)
        in_title = self.tokenizer.tokens(title, simplify=not is_japanese(title))
        if self._ranking == "frequency":
            title_words = self._all_title_words(in_title, language)
        else:
            title_words = self._topics.title_words(in_title, ranked, language)
        return Analysis(language, ranked, title_words, self.subjects.of(title, content, tokens))

    def keywords(
        self, title: str, content: Content, words: Sequence[str] | None = None
    ) -> list[Keyword]:
        """Those of `analyze`, without the cost of the rest."""
        tokens, language = self._read(title, content, words)
        if self._ranking == "frequency":
            return [word.as_keyword() for word in self._rank(tokens, language)]
        return self._topics.keywords(tokens, language)

    def body_keywords(self, text: str, words: list[str] | None = None) -> list[Keyword]:
        """Those of a page that has only this body text, as a plan's row has."""
        tokens = self.tokenizer.tokenize_body(text)
        if self._ranking == "topics" and (words is None or words == tokens.words):
            # English and Chinese share their terms, and only zones are weighed differently.
            is_usual = tokens.is_bare_text and is_plainly_english_or_chinese(text)
            return self._topics.keywords(tokens, "en" if is_usual else detect_language(f"\n{text}"))
        return self.keywords("", [(Zone.BODY, text)], words)

    def _read(
        self, title: str, content: Content, words: Sequence[str] | None
    ) -> tuple[Tokens, str]:
        """The tokens to rank, and their language."""
        tokens = self.tokenizer.tokenize(content)
        if words is not None and list(words) != tokens.words:
            tokens = self.tokenizer.with_words(tokens, list(words))
        written = f"{title}\n{prose(content) or ' '.join(tokens.words)}"
        if self._ranking != "frequency":
            written = _post_titles(content) + written
        return tokens, detect_language(written)

    def _rank(self, tokens: Tokens, language: str) -> list[Ranked]:
        if self._ranking == "frequency":
            return rank_by_frequency(tokens.words, self.tokenizer.lexicon, *self._counts)
        return self._topics.rank(tokens, language)

    def _all_title_words(self, title: list[str], language: str) -> list[str]:
        terms = self._vocabulary.terms(language)
        found: dict[str, str] = {}
        for term in map(terms.__getitem__, title):
            if term.worth:
                found.setdefault(
                    term.key, self.tokenizer.lexicon.terms.get(term.key, term.spelling)
                )
        return list(found.values())


def _post_titles(content: Content) -> str:
    """They are the author's, where a home page may hold only its theme's English."""
    passages = () if isinstance(content, str) else content
    return "".join([f"{text}\n" for zone, text in passages if zone is Zone.POST_TITLE])
