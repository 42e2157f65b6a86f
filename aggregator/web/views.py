"""What each page shows, as plain data, so that the API gives exactly the same."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from aggregator.arguments import as_integer
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, curation, topics
from aggregator.store.directory.listings import count_shown
from aggregator.store.directory.lookup import NotListed, listed_site, standing
from aggregator.store.directory.neighbours import Neighbours
from aggregator.store.directory.search import search as find
from aggregator.store.directory.similar import similar_sites
from aggregator.store.status import status
from aggregator.text.lexicon import topic_key

Data = dict[str, Any]
Asked = Mapping[str, str]
"""The query, and the variable parts of the path."""

_PAGE = 20
_MAIN_TOPICS = 36
_RELATED_TOPICS = 20
_FEW = 6
_MOST_LINKS = 200


def _paged(asked: Asked, name: str, fetch: Callable[[int, int], Sequence[object]]) -> Data:
    page = as_integer("page", asked.get("page", "1"), least=1)
    found = fetch(_PAGE + 1, (page - 1) * _PAGE)
    return {name: found[:_PAGE], "page": page, "has_more": len(found) > _PAGE}


def _counted(some: list[topics.Topic]) -> list[Data]:
    return [{"word": topic.word, "sites": topic.sites} for topic in some]


def front(db: Database, asked: Asked) -> Data:
    return {
        "site_count": count_shown(db),
        "topic_count": topics.total(db),
        "topics": _counted(topics.largest(db, _MAIN_TOPICS)),
        "random": browse.random_site(db),
        "starred": browse.marked(db, "starred", _FEW, 0),
        "first": browse.in_found_order(db, _FEW),
    }


def search(db: Database, asked: Asked) -> Data:
    query = asked.get("q", "").strip()

    def hits(limit: int, offset: int) -> list[Data]:
        return [hit._asdict() for hit in find(db, query, limit, offset)]

    return {"query": query, **_paged(asked, "hits", hits)}


def topic(db: Database, asked: Asked) -> Data:
    key = topic_key(asked["word"])
    found = topics.count(db, key)
    if not found.sites:
        raise NotListed(f"no site has the topic {asked['word']!r}")

    def under(limit: int, offset: int) -> list[Site]:
        return browse.in_order(db, [site for site, _ in topics.sites_under(db, key, limit, offset)])

    return {
        "word": found.word,
        "site_count": found.sites,
        "related": _counted(browse.related_topics(db, key, _RELATED_TOPICS)),
        **_paged(asked, "sites", under),
    }


def site(db: Database, asked: Asked) -> Data:
    site, domain = listed_site(db, asked["domain"])
    neighbours = Neighbours(db)
    return {
        "site": browse.in_order(db, [site])[0],
        "hidden": curation.load(db, site).hidden,
        "chain": standing(db, domain).chain,
        "links_in": browse.in_order(db, neighbours.linking_to(site, _MOST_LINKS)),
        "links_out": browse.in_order(db, neighbours.linked_from(site, _MOST_LINKS)),
        "links_unlisted": neighbours.unlisted_from(site, _MOST_LINKS),
        "most_links": _MOST_LINKS,
        "similar": [other._asdict() for other in similar_sites(db, site, _FEW)],
    }


def sites(db: Database, asked: Asked) -> Data:
    return {"list": "all", **_paged(asked, "sites", lambda *part: browse.in_found_order(db, *part))}


def marked(db: Database, asked: Asked) -> Data:
    mark: Literal["starred", "hidden"] = "hidden" if asked["mark"] == "hidden" else "starred"
    return {"list": mark, **_paged(asked, "sites", lambda *part: browse.marked(db, mark, *part))}


def progress(db: Database, asked: Asked) -> Data:
    return {**status(db), "last_read": browse.last_read(db, _FEW)}
