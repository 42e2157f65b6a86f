"""What the static site's search holds of a page's text, which is too long to hold whole."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from aggregator import limits
from aggregator.text.engines import load_engine
from aggregator.text.search_query import numbers_of
from aggregator.text.search_terms import BREAK, is_character, terms_of


class PageWords:
    """Each phrase that it keeps is in the text, so it finds no site that the server would not."""

    def __init__(self, topics: Iterable[str]) -> None:
        """`topics` are phrases of terms."""
        self._cut = load_engine("rjieba", private=False).cut
        cut = filter(None, map(str.split, topics))
        self._topics = {tuple(form) for terms in cut for form in numbers_of(terms)}
        self._starts = {topic[:end] for topic in self._topics for end in range(1, len(topic) + 1)}

    def row_of(self, text: str) -> str:
        """A short text whole. Of a longer one the topics, and then the commonest words."""
        terms = terms_of(text)
        if len(terms) - terms.count(BREAK) <= limits.WEBSITE_PAGE_TERMS:
            return " ".join(terms)
        kept: list[str] = []
        room = limits.WEBSITE_PAGE_TERMS
        topics, words = Counter(self._topics_in(terms)), Counter(self._words_in(terms))
        for phrase in dict(topics.most_common() + words.most_common()):
            if len(phrase) <= room:
                kept.append(" ".join(phrase))
                room -= len(phrase)
        return f" {BREAK} ".join(kept)

    def _topics_in(self, terms: list[str]) -> Iterator[tuple[str, ...]]:
        for start in range(len(terms)):
            end = start + 1
            while end <= len(terms) and (phrase := tuple(terms[start:end])) in self._starts:
                if phrase in self._topics:
                    yield phrase
                end += 1

    def _words_in(self, terms: list[str]) -> Iterator[tuple[str, ...]]:
        for is_unspaced, run in groupby(terms, is_character):
            if is_unspaced:
                yield from (tuple(word) for word in self._cut("".join(run)) if len(word) > 1)
            else:
                yield from ((term,) for term in run if term != BREAK and not term.isdigit())
