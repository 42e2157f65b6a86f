"""The indexes of the static site's search, which `website.js` reads. Each is a table by term.

- `sites-terms` has each site's topics, title, domain and description, and its posts' titles. Of a
  site in full it also has the words that `page_words` keeps of its text.
- `posts-terms` has each post's title and tags, and its summary if its site is in full.

A term has two lists, with a number in each for every time that it occurs: how far the document is
from the one before, and four times the place plus the number of the field.
Terms that start with a colon are for narrowing, and `:posted` has a day in place of a place.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from operator import sub

from aggregator.export.catalogue import Catalogue, Listed
from aggregator.export.data_files import DataFiles, batches, key_order
from aggregator.export.page_words import PageWords
from aggregator.pages.labels import topic_words
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, synonyms
from aggregator.store.directory.search_index import head_of
from aggregator.text.document import visible_text
from aggregator.text.search_query import Names, ambiguous_phrases, names_by_label, not_plurals
from aggregator.text.search_terms import BREAK, row_of, rows_of, simplified_characters, terms_of

_FIELDS = 4
_PLACES = 2**32
_CHARS_IN_A_FILE = 40_000
_BATCH = 200
_FIRST_DAY = date(1970, 1, 1)


def add_search(db: Database, catalogue: Catalogue, data: DataFiles) -> None:
    names = names_by_label(synonyms.in_use(db))
    vocabulary = {
        "simplified": simplified_characters(),
        "names": names,
        "ambiguous": sorted(ambiguous_phrases()),
        "notPlurals": sorted(not_plurals()),
    }
    data.add("vocabulary", vocabulary)
    data.add_table("sites-terms", _of_sites(db, catalogue, names).rows(), _CHARS_IN_A_FILE)
    data.add_table("posts-terms", _of_posts(catalogue).rows(), _CHARS_IN_A_FILE)


class _Index:
    def __init__(self) -> None:
        # A document and a place share one number, which takes the least time and memory.
        self._postings: defaultdict[str, array[int]] = defaultdict(partial(array, "Q"))
        self._start = 0

    def add(self, rows: Sequence[str], site: Listed) -> None:
        """The next document, by its row of terms for each field."""
        postings = self._postings
        for term, place in _narrowing_terms(site).items():
            postings[term].append(self._start + place)
        for field, row in enumerate(rows, self._start):
            for place, term in enumerate(row.split()):
                if term != BREAK:
                    postings[term].append(place * _FIELDS + field)
        self._start += _PLACES

    def rows(self) -> Iterator[tuple[str, object]]:
        for term in sorted(self._postings, key=key_order):
            postings = self._postings.pop(term)
            documents = [posting // _PLACES for posting in postings]
            steps = list(map(sub, documents, [0, *documents]))
            yield term, [steps, [posting % _PLACES for posting in postings]]


def _of_sites(db: Database, catalogue: Catalogue, names: Names) -> _Index:
    words = {word for site in catalogue.records(catalogue.in_full) for word in topic_words(site)}
    page_words = PageWords({" ".join(terms_of(word)) for word in words}.union(*names.values()))
    index = _Index()
    for site in catalogue.records(catalogue.sites):
        domain, head = site["domain"], head_of(0, site)
        rest = row_of("\n".join(post["title"] for post in catalogue.posts_of(domain)))
        if domain in catalogue.in_full:
            rest += f" {BREAK} {page_words.row_of(visible_text(listings.passages_at(db, domain)))}"
        index.add([head.topics, head.title, head.about, rest], catalogue.sites[domain])
    return index


def _of_posts(catalogue: Catalogue) -> _Index:
    index = _Index()
    for some in batches(catalogue.posts(), _BATCH):
        texts: list[tuple[str, Sequence[str]]] = []
        for post in some:
            summary = post["summary"] if post["domain"] in catalogue.in_full else ""
            texts += [(post["title"], []), ("", post["tags"]), (summary, [])]
        for post, rows in zip(some, batches(rows_of(texts), 3), strict=True):
            index.add(rows, catalogue.sites[post["domain"]])
    return index


def _narrowing_terms(site: Listed) -> dict[str, int]:
    subjects, kind, language, day = site.traits
    terms = {f":subject:{key}": 0 for key in subjects}
    terms |= {f":kind:{kind}": 0, f":language:{language}": 0}
    if site.is_starred:
        terms[":starred"] = 0
    if day:
        terms[":posted"] = max((date.fromisoformat(day[:10]) - _FIRST_DAY).days, 0)
    return terms
