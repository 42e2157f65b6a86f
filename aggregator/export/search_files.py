"""The data of the static site's search, which `website.js` loads when a reader first searches.

The script expects a page at the top of the site to have:

- `input[name=q]` in a form;
- anywhere, each optional: controls named `subject` (values: keys), `kind`, `language` and
  `active` (values: days), where "" narrows nothing, and a checkbox named `posts` (value 1);
- `#front`, which it hides during a search, and `#results`, which it then shows;
- in `#results`: `#count` for the number found, `.results` for the cards, and a button `#more`.
  Elements with `data-for="sites"` or `data-for="posts"` are shown in that kind of search alone,
  those with "nothing" when nothing is found, and with "failure" when a file did not load.

It fills the controls from the address's parameters of the same names. A site is shown as its
`card`, with topics added to `.chips`. A post is `article.card.post`, holding `h3 > a`, then
`p.domain` with a link to the site's page and a `time`, then `p.about`.

The files are scripts and not JSON, which a page opened from file:// may not fetch. There are two
indexes, each cut into shards by term, and cards in files of a few, so that a search loads little:

- `sites` has each site's topics, title, domain and description, its posts' titles, and
  the words that `page_words` keeps of its text;
- `posts` has each post's title, tags and summary.

A term has one list of numbers. For each document it gives how far that is from the one before,
how often it has the term, and where: four times the place, plus the number of the field.
Terms that start with a colon are for narrowing, and `:posted` has a day in place of a place.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import groupby

from aggregator.export.ownership import MARK
from aggregator.export.page_words import PageWords
from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.pages.labels import topic_words, web_address
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, posts, synonyms
from aggregator.store.directory.search_index import head_of, post_rows
from aggregator.text.document import visible_text
from aggregator.text.search_query import ambiguous_phrases, names_by_label, not_plurals
from aggregator.text.search_terms import (
    BREAK,
    LABEL,
    is_character,
    row_of,
    simplified_characters,
    terms_of,
)

FOLDER = "search"
"""Has every file but `search-index.js`. Its `*.js` of an earlier export are to be removed."""

_FIELDS = 4
_NUMBERS_IN_A_SHARD = 8000
_CARDS_IN_A_FILE = 16

File = tuple[str, Iterable[str]]
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def search_files(
    db: Database,
    sites: Mapping[str, Site],
    card: Callable[[Site], str],
    site_page: Callable[[str], str],
) -> Iterator[File]:
    """The name and content of each file, all with `MARK`.

    `sites` are by domain. `card` gives a site's markup without topics, and `site_page` the link to
    a domain's page, both as seen from the top of the site.
    """
    written = [post for post in posts.shown(db) if post["domain"] in sites]
    written.sort(key=lambda post: post["domain"])
    titles = defaultdict(list)
    for post in written:
        titles[post["domain"]].append(post["title"])
    written.sort(key=lambda post: post["date"] or "", reverse=True)

    names = names_by_label(synonyms.in_use(db))
    filed = {" ".join(terms_of(word)) for site in sites.values() for word in topic_words(site)}
    page_words = PageWords(filed.union(*names.values()))
    of_sites, of_posts = _Index("sites"), _Index("posts")
    for domain, site in sites.items():
        head = head_of(0, site)
        text = page_words.row_of(visible_text(listings.passages_at(db, domain)))
        rest = " ".join([row_of("\n".join(titles[domain])), BREAK, text])
        of_sites.add([head.topics, head.title, head.about, rest], site)
    for post in written:
        of_posts.add(post_rows(post), sites[post["domain"]])

    def post_card(post: Post) -> dict[str, object]:
        domain = post["domain"]
        source = {"site": sites[domain]["title"] or domain, "page": site_page(domain)}
        shown = {"title": post["title"], "date": post["date"], "summary": post["summary"]}
        return {"url": web_address(post["url"]), **shown, **source}

    site_cards = ({"card": card(site), "words": topic_words(site)} for site in sites.values())
    version = sha256()
    for name, content in _parts({of_sites: site_cards, of_posts: map(post_card, written)}):
        call = f"searchPart({_to_json(name)},{_to_json(content)});\n"
        version.update(call.encode(errors="replace"))
        yield f"{FOLDER}/{name}.js", [f"/* {MARK} */\n", call]
    manifest = {
        "version": version.hexdigest()[:8],
        "shards": {index.name: index.shard_count() for index in (of_sites, of_posts)},
        "cardsInAFile": _CARDS_IN_A_FILE,
        "simplified": simplified_characters(),
        "names": names,
        "ambiguous": sorted(ambiguous_phrases()),
        "notPlurals": sorted(not_plurals()),
    }
    yield "search-index.js", [f"/* {MARK} */\nwindow.searchIndex = {_to_json(manifest)};\n"]


class _Index:
    def __init__(self, name: str) -> None:
        self.name = name
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._last: dict[str, int] = {}
        self._documents = 0

    def add(self, rows: Sequence[str], site: Site) -> None:
        """The next document, by its row of terms for each field."""
        places = defaultdict(list, _narrowing_terms(site))
        for field, row in enumerate(rows):
            for place, term in enumerate(row.split()):
                places[term].append(place * _FIELDS + field)
        places.pop(BREAK, None)
        for term, where in places.items():
            step = self._documents - self._last.get(term, 0)
            self._postings[term].extend([step, len(where), *where])
            self._last[term] = self._documents
        self._documents += 1

    def shard_count(self) -> int:
        return sum(map(len, self._postings.values())) // _NUMBERS_IN_A_SHARD + 1

    def shards(self) -> Iterator[dict[str, list[int]]]:
        shards: list[list[str]] = [[] for _ in range(self.shard_count())]
        for term in self._postings:
            shards[_shard_of(term, len(shards))].append(term)
        return ({term: self._postings[term].tolist() for term in terms} for terms in shards)


def _parts(cards_by_index: dict[_Index, Iterator[object]]) -> Iterator[tuple[str, object]]:
    for index, cards in cards_by_index.items():
        for number, shard in enumerate(index.shards()):
            yield f"{index.name}-terms-{number}", shard
        for number, some in groupby(enumerate(cards), lambda one: one[0] // _CARDS_IN_A_FILE):
            yield f"{index.name}-cards-{number}", [card for _, card in some]


def _narrowing_terms(site: Site) -> dict[str, list[int]]:
    names = [f":subject:{key}" for key in site["subjects"]]
    names += [f":kind:{site['kind']}", f":language:{site['language']}"]
    if site["starred"]:
        names.append(":starred")
    terms: dict[str, list[int]] = {name: [] for name in names}
    if day := site["last_posted"]:
        terms[":posted"] = [int(day[:10].replace("-", ""))]
    return terms


def _shard_of(term: str, count: int) -> int:
    """By its start, so that a word, its plural and the topics that begin with it load as one."""
    start = term.removeprefix(LABEL)
    if not term.startswith(":"):
        start = start[: 1 if is_character(start) else 3]
    number = 0
    for character in start:
        number = (number * 65599 + ord(character)) % 1_000_003
    return number % count
