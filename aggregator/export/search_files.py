"""The indexes of the static site's search, which `website.js` reads. Each is a table.

- `sites-terms` has each site's topics, title, domain and description, and its posts' titles. Of a
  site in full it also has the words that `page_words` keeps of its text.
- `posts-terms` has each post's title and tags, and its summary if its site is in full.

A key is a term. That of a Chinese character has the next term too, as most texts have the common
ones. A key has two lists, with a number in each for every time that it occurs: how far the document
is from the one before, and four times the place plus the number of the field.

Keys that start with a colon are for narrowing. `:posted:START` has the documents whose sites last
posted on or after that day, with the day in place of a place. Days past its period count as the
next period's start, so that they pack into next to nothing. `*-periods` lists the starts.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import pairwise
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
from aggregator.text.search_terms import (
    BREAK,
    LABEL,
    UNSPACED,
    row_of,
    rows_of,
    simplified_characters,
    terms_of,
)

_FIELDS = 4
_PLACES = 2**32
_CHARS_IN_A_FILE = 40_000
_BATCH = 200
_FIRST_DAY = date(1970, 1, 1)
_PERIODS = 16
_KEY = re.compile(f"(?=([{UNSPACED}] [^ {BREAK}{LABEL}][^ ]*|[^ ]+))[^ ]+")


def add_search(db: Database, catalogue: Catalogue, data: DataFiles) -> None:
    names = names_by_label(synonyms.in_use(db))
    vocabulary = {
        "simplified": simplified_characters(),
        "names": names,
        "ambiguous": sorted(ambiguous_phrases()),
        "notPlurals": sorted(not_plurals()),
    }
    data.add("vocabulary", vocabulary)
    _of_sites(db, catalogue, names).write(data, "sites")
    _of_posts(catalogue).write(data, "posts")


class _Index:
    def __init__(self) -> None:
        # A document and a place share one number, which takes the least time and memory.
        self._postings: defaultdict[str, array[int]] = defaultdict(partial(array, "Q"))
        self._days = array("I")
        """On which each document's site last posted, or 0."""

    def add(self, rows: Sequence[str], site: Listed) -> None:
        """The next document, by its row of terms for each field."""
        postings, start = self._postings, len(self._days) * _PLACES
        for key in _narrowing_keys(site):
            postings[key].append(start)
        for field, row in enumerate(rows, start):
            for place, key in enumerate(_KEY.findall(row)):
                if key != BREAK:
                    postings[key].append(place * _FIELDS + field)
        self._days.append(_day_number(site.traits.date))

    def write(self, data: DataFiles, name: str) -> None:
        data.add(f"{name}-periods", self._add_periods())
        data.add_table(f"{name}-terms", self._rows(), _CHARS_IN_A_FILE)

    def _add_periods(self) -> list[int]:
        """Returns their starts. Each has about as many documents."""
        days = sorted(filter(None, self._days))
        starts = sorted(set(days[:: len(days) // _PERIODS + 1]))
        for start, end in pairwise([*starts, _PLACES]):
            self._postings[f":posted:{start}"].extend(
                document * _PLACES + min(day, end)
                for document, day in enumerate(self._days)
                if day >= start
            )
        return starts

    def _rows(self) -> Iterator[tuple[str, object]]:
        for key in sorted(self._postings, key=key_order):
            postings = self._postings.pop(key)
            documents = [posting // _PLACES for posting in postings]
            steps = list(map(sub, documents, [0, *documents]))
            yield key, [steps, [posting % _PLACES for posting in postings]]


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


def _narrowing_keys(site: Listed) -> list[str]:
    subjects, kind, language, _ = site.traits
    keys = [*(f":subject:{key}" for key in subjects), f":kind:{kind}", f":language:{language}"]
    return [*keys, ":starred"] if site.is_starred else keys


def _day_number(day: str | None) -> int:
    return max((date.fromisoformat(day[:10]) - _FIRST_DAY).days, 0) if day else 0
