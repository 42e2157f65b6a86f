"""The default ranking: where a word stands, times how good a topic it makes."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import mul

from aggregator import limits
from aggregator.text.compounds import Wording
from aggregator.text.document import Zone
from aggregator.text.keywords import TOP, Keyword, Ranked
from aggregator.text.lexicon import topic_key
from aggregator.text.phrases import Phrases
from aggregator.text.topic_names import packaged_names
from aggregator.text.vocabulary import Term, TopicVocabulary
from aggregator.text.words import Tokenizer, Tokens

# Navigation, footers, code and hidden text count for nothing.
_WEIGHTS = {
    Zone.LABEL: 10.0,
    Zone.POST_TAG: 10.0,
    Zone.TITLE: 2.0,
    Zone.DESCRIPTION: 2.0,
    Zone.HEADING: 2.0,
    Zone.POST_TITLE: 2.0,
    Zone.BODY: 1.0,
    Zone.POST_SUMMARY: 1.0,
    Zone.META_KEYWORDS: 0.5,
}
_WRITTEN = (
    Zone.TITLE,
    Zone.DESCRIPTION,
    Zone.HEADING,
    Zone.BODY,
    Zone.POST_TITLE,
    Zone.POST_SUMMARY,
)
_PLACES = {
    Zone.LABEL: "tag or category links",
    Zone.TITLE: "the title",
    Zone.DESCRIPTION: "the description",
    Zone.HEADING: "headings",
    Zone.BODY: "the text",
    Zone.POST_TAG: "the tags of posts",
    Zone.POST_TITLE: "the titles of posts",
    Zone.POST_SUMMARY: "the summaries of posts",
    Zone.META_KEYWORDS: "meta keywords",
}
# Repeating a word helps less and less, and then not at all. In the head it never does.
_MOST_REPEATS = {Zone.TITLE: 1, Zone.DESCRIPTION: 1, Zone.META_KEYWORDS: 1}
_MOST_REPEATS_ELSEWHERE = 30
_GAIN = [math.log2(1 + times) for times in range(_MOST_REPEATS_ELSEWHERE + 1)]
_MOST_HONEST_META_WORDS = 12
_LEAST_WORTH_OF_A_LABEL = 1.4  # the author chose it, however common the word
_WORTH_OF_A_COMPOUND = 1.1
_LEAST_WORTH_OF_A_NAME = 0.6
_WORTH_OF_A_FOREIGN_NAME = 1.0
_LEAST_SCORE = 0.4
# A place on the tag page adds to the score, whatever the word is worth.
_ON_THE_TAG_PAGE = 15.0
_FIRST_ON_THE_TAG_PAGE = 100.0
_PLACES_TO_HALVE = 6
_MOST_MENTIONS = 20_000

_Mention = tuple[float, str, Keyword]
"""A word that stands once in a text: its negated score and its key, to sort by, and its keyword."""


class _ZoneCounts:
    """How often each topic stands in each zone."""

    def __init__(self) -> None:
        self.worth: dict[str, float] = {}
        self.times: dict[Zone, dict[str, int]] = {zone: {} for zone in _WEIGHTS}
        self.places: dict[str, float] = {}
        """On the tag page, from 0."""
        self._mentions: list[Term] = []

    def add(self, zone: Zone, text: Iterable[Term]) -> None:
        """Each zone is added once."""
        mentions, worths = [term for term in text if term.worth], self.worth
        self._mentions += mentions
        self.times[zone] = Counter([term.key for term in mentions])
        for term in mentions:
            if term.worth > worths.get(term.key, 0.0):
                worths[term.key] = term.worth

    def best(self) -> list[tuple[str, float]]:
        standing: dict[str, float] = dict.fromkeys(self.worth, 0.0)
        for zone, weight in _WEIGHTS.items():
            most = _MOST_REPEATS.get(zone, _MOST_REPEATS_ELSEWHERE)
            for key, times in self.times[zone].items():
                standing[key] += weight * _GAIN[times if times < most else most]
        scores = dict(zip(standing, map(mul, self.worth.values(), standing.values()), strict=True))
        for key, place in self.places.items():
            bonus = _ON_THE_TAG_PAGE + _FIRST_ON_THE_TAG_PAGE * 0.5 ** (place / _PLACES_TO_HALVE)
            scores[key] = scores.get(key, 0.0) + bonus
        least = max([_LEAST_SCORE, *sorted(scores.values())[-TOP : 1 - TOP]])
        best = [pair for pair in scores.items() if pair[1] >= least]
        return sorted(best, key=lambda pair: (-pair[1], pair[0]))[:TOP]

    def spellings(self, keys: Iterable[str]) -> dict[str, dict[str, int]]:
        """How often each was spelt in each way."""
        found: dict[str, dict[str, int]] = {key: {} for key in keys}
        spelt = Counter([(term.key, term.spelling) for term in self._mentions if term.key in found])
        for (key, spelling), times in spelt.items():
            found[key][spelling] = times
        return found

    def is_only_in_the_title(self, key: str) -> bool:
        zones = [zone for zone, times in self.times.items() if key in times]
        return zones == [Zone.TITLE] and key not in self.places

    def why(self, key: str) -> str:
        places = [f"{n} in {name}" for z, name in _PLACES.items() if (n := self.times[z].get(key))]
        if key in self.places:
            places.insert(0, f"number {int(self.places[key]) + 1} on the tag page")
        return f"{', '.join(places)}; worth {self.worth[key]:.2f} as a word"


class TopicRanking:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.vocabulary = TopicVocabulary(tokenizer)
        self._mentions: dict[str, _Mention | None] = {}
        self._mentioned_terms: Mapping[str, Term] | None = None

    @cached_property
    def _names(self) -> Phrases:
        """Joined here and not by the tokenizer, whose words the classic rule counts."""
        names = [name for names in packaged_names().values() for name in names]
        return self._tokenizer.phrases([*names, *(f"{name}s" for name in names if " " in name)])

    def rank(self, words: Tokens, language: str) -> list[Ranked]:
        terms = self.vocabulary.terms(language)
        counts = _ZoneCounts()
        runs = words.by_zone
        written = {zone: self._names.rejoin(runs[zone]) for zone in _WRITTEN if zone in runs}
        _count_written(written, terms, counts)
        if language in ("zh", "ja"):
            _favour_foreign_words(counts)
        as_tagged = self._count_tags(words, terms, counts)
        if Zone.META_KEYWORDS in runs:
            _count_meta_keywords(words, terms, counts)
        if Zone.TITLE in written:
            sure = self._topics_in_title(written[Zone.TITLE], language)
            for key in counts.times[Zone.TITLE].keys() - sure:
                if counts.is_only_in_the_title(key):
                    del counts.times[Zone.TITLE][key], counts.worth[key]
        best = counts.best()
        spellings = counts.spellings(key for key, _ in best)
        return [
            Ranked(
                self._spelt(key, as_tagged.get(key) or _commonest(spellings[key])),
                max(sum(spellings[key].values()), 1),
                score,
                counts.why(key),
            )
            for key, score in best
        ]

    def keywords(self, words: Tokens, language: str) -> list[Keyword]:
        """Those of `rank`. Bare text, such as a plan's row, has no zones to weigh."""
        if words.is_bare_text:
            terms = self.vocabulary.terms(language)
            tokens = self._names.rejoin(words.by_zone[Zone.BODY])
            if (found := self._keywords_without_repeats(tokens, terms)) is not None:
                return found
            wording = Wording()
            wording.add(map(terms.__getitem__, self.vocabulary.without_figures(tokens)))
            if not wording.join_compounds(terms):
                return self._keywords_of_text(wording.terms)
        return [word.as_keyword() for word in self.rank(words, language)]

    def _keywords_without_repeats(
        self, tokens: list[str], terms: Mapping[str, Term]
    ) -> list[Keyword] | None:
        """Where no topic is repeated, each word's score is its own. Otherwise None."""
        if terms is not self._mentioned_terms or len(self._mentions) > _MOST_MENTIONS:
            self._mentioned_terms, self._mentions = terms, {}
        known, is_figure = self._mentions, self.vocabulary.is_figure
        by_key: dict[str, _Mention] = {}
        for token in tokens:
            if token in known:
                mention = known[token]
            elif is_figure(token):
                continue
            else:
                mention = self._mention(token, terms[token])
                if len(token) <= limits.WORD_CHARS:
                    known[token] = mention
            if mention:
                if mention[1] in by_key:
                    return None
                by_key[mention[1]] = mention
        return [
            keyword.copy()
            for score, _, keyword in sorted(by_key.values())[:TOP]
            if -score >= _LEAST_SCORE
        ]

    def _mention(self, token: str, term: Term) -> _Mention | None:
        """None if it is neither a topic nor a possible part of one."""
        if not (term.worth or term.may_close):
            return None
        score = term.worth * (_WEIGHTS[Zone.BODY] * _GAIN[1])
        word = self._spelt(term.key, token)
        return -score, term.key, Keyword(word=word, count=1, score=round(score, 2))

    def _keywords_of_text(self, text: list[Term]) -> list[Keyword]:
        uses: dict[str, list[str]] = {}
        worths: dict[str, float] = {}
        for term in text:
            if worth := term.worth:
                if (key := term.key) in uses:
                    uses[key].append(term.spelling)
                    worths[key] = max(worth, worths[key])
                else:
                    uses[key], worths[key] = [term.spelling], worth
        weight, most = _WEIGHTS[Zone.BODY], _MOST_REPEATS_ELSEWHERE
        scores = [
            (-worths[key] * (weight * _GAIN[min(len(used), most)]), key, used)
            for key, used in uses.items()
        ]
        return [
            {
                "word": self._spelt(key, _commonest(Counter(used)) if used[1:] else used[0]),
                "count": len(used),
                "score": _rounded(-score),
            }
            for score, key, used in sorted(scores)[:TOP]
            if -score >= _LEAST_SCORE
        ]

    def _count_tags(
        self, words: Tokens, terms: Mapping[str, Term], counts: _ZoneCounts
    ) -> dict[str, str]:
        """Returns each topic's commonest tag, which says best what the author calls it."""
        if not (words.labels or words.post_tags or words.listed_tags):
            return {}
        tagged = Counter([*words.labels, *words.post_tags, *words.listed_tags])
        tags = self._tag_terms(tagged, terms)
        counts.add(Zone.LABEL, filter(None, map(tags.get, words.labels)))
        counts.add(Zone.POST_TAG, filter(None, map(tags.get, words.post_tags)))
        _place_listed_tags(words.listed_tags, tags, counts)
        return {tags[tag].key: tag for tag, _ in tagged.most_common()[::-1] if tag in tags}

    def title_words(self, title: list[str], ranked: list[Ranked], language: str) -> list[str]:
        """Those tokens of a title that make a topic, or that are keywords anyway."""
        terms = self.vocabulary.terms(language)
        title = self._names.rejoin(title)
        topics = self._topics_in_title(title, language) | {terms[word.word].key for word in ranked}
        found: dict[str, str] = {}
        for term in map(terms.__getitem__, title):
            if term.worth and term.key in topics:
                found.setdefault(term.key, self._spelt(term.key, term.spelling))
        return list(found.values())

    def _topics_in_title(self, title: list[str], language: str) -> set[str]:
        vocabulary, terms = self.vocabulary, self.vocabulary.terms(language)
        return {
            terms[token].key
            for token, after in pairwise([*title, ""])
            if terms[token].worth
            and vocabulary.names_a_topic(token, language)
            and (after not in ("'", "’") or vocabulary.is_listed(token))  # or it is the owner
        }

    def _spelt(self, key: str, word: str) -> str:
        listed = self._tokenizer.lexicon.terms.get(topic_key(word), word)
        return self.vocabulary.own_names.get(key, listed)

    def _tag_terms(self, tags: Iterable[str], terms: Mapping[str, Term]) -> dict[str, Term]:
        def says_something(tag: str) -> bool:
            return not self.vocabulary.is_stop_word(tag) and (
                self.vocabulary.is_listed(tag)
                or any(terms[token].worth for token in self._tokenizer.tokens(tag))
            )

        return {
            tag: Term(tag, term.key, max(term.worth, _LEAST_WORTH_OF_A_LABEL))
            for tag in tags
            if (term := terms[tag]).worth or says_something(tag)
        }


def _favour_foreign_words(counts: _ZoneCounts) -> None:
    """Amid Chinese, a word in Latin letters is mostly the name of something."""
    for zone in (Zone.HEADING, Zone.POST_TITLE):
        for key in filter(str.isascii, counts.times[zone]):
            if _LEAST_WORTH_OF_A_NAME <= counts.worth[key] < _WORTH_OF_A_FOREIGN_NAME:
                counts.worth[key] = _WORTH_OF_A_FOREIGN_NAME


@lru_cache(maxsize=4096)  # rounding goes through decimal digits, which is slow
def _rounded(score: float) -> float:
    return round(score, 2)


def _commonest(spellings: Mapping[str, int]) -> str:
    if len(spellings) == 1:
        return next(iter(spellings))
    return max(spellings, key=lambda word: (spellings[word], word))


def _place_listed_tags(
    listed: Mapping[str, int], tags: Mapping[str, Term], counts: _ZoneCounts
) -> None:
    """Tags that are used equally often share the middle one of their places."""
    uses: Counter[str] = Counter()
    for tag, times in listed.items():
        if term := tags.get(tag):
            uses[term.key] += times
            counts.worth[term.key] = max(term.worth, counts.worth.get(term.key, 0.0))
    ordered = sorted(uses.values(), reverse=True)
    for key, times in uses.items():
        counts.places[key] = ordered.index(times) + (ordered.count(times) - 1) / 2


def _count_written(
    written: Mapping[Zone, list[str]], terms: Mapping[str, Term], counts: _ZoneCounts
) -> None:
    wording = Wording()
    spans = {zone: wording.add(map(terms.__getitem__, run)) for zone, run in written.items()}
    compounds = wording.join_compounds(terms)
    for zone, span in spans.items():
        counts.add(zone, wording.terms[span])
    for term in compounds:
        counts.worth[term.key] = max(term.worth, _WORTH_OF_A_COMPOUND)


def _count_meta_keywords(words: Tokens, terms: Mapping[str, Term], counts: _ZoneCounts) -> None:
    """They only add to words that the reader is shown, unless the head is all there is."""
    tokens = dict.fromkeys(words.by_zone[Zone.META_KEYWORDS])
    meta = [term for term in map(terms.__getitem__, tokens) if term.worth]
    if len(meta) <= _MOST_HONEST_META_WORDS:
        shown = [term for term in meta if term.key in counts.worth]
        worth = dict(counts.worth)
        counts.add(Zone.META_KEYWORDS, shown if words.has_words else meta)
        counts.worth |= worth
