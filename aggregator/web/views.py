"""What each page shows, as plain data, so that the API gives exactly the same."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aggregator import limits
from aggregator.arguments import as_flag, as_integer
from aggregator.errors import InputError, Message, suggest
from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, latest_posts, subjects, topics
from aggregator.store.directory.lookup import NotListed, listed_site, topic_meant
from aggregator.store.directory.neighbours import Neighbours
from aggregator.store.directory.post_search import best_posts, find_posts
from aggregator.store.directory.posts import of_site as posts_of
from aggregator.store.directory.search import find_sites
from aggregator.store.directory.similar import similar_sites
from aggregator.store.status import status
from aggregator.text.topic_names import topic_of

Data = dict[str, Any]
Asked = Mapping[str, str]
"""The query, and the variable parts of the path."""
View = Callable[[Database, Asked], Data]

_PAGE = 20
_MAIN_TOPICS = 36
_RELATED_TOPICS = 20
_FEW = 6
_HEADLINES = 10
_MOST_LINKS = 200


def with_subject_names(view: View) -> View:
    """The templates need them, and the API does not."""
    return lambda db, asked: {**view(db, asked), "subject_names": subjects.names(db)}


def _page(asked: Asked) -> tuple[int, int]:
    """Its number, and how many items come before it."""
    page = as_integer("page", asked.get("page", "1"), least=1)
    return page, (page - 1) * _PAGE


def paged(asked: Asked, name: str, fetch: Callable[[int, int], Sequence[object]]) -> Data:
    page, offset = _page(asked)
    found = fetch(_PAGE + 1, offset)
    return {name: found[:_PAGE], "page": page, "has_more": len(found) > _PAGE}


def _counted(some: list[topics.Topic]) -> list[Data]:
    return [{"word": topic.word, "sites": topic.sites} for topic in some]


def _narrowing(db: Database, asked: Asked) -> Narrowing:
    narrowing, known = Narrowing.parse(asked), subjects.names(db)
    if narrowing.subject and narrowing.subject not in known:
        key, hint = narrowing.subject, suggest(narrowing.subject, known)
        raise InputError(Message("unknown subject {key!r}; {hint}", key=key, hint=hint))
    return narrowing


def _offered(db: Database, whole: browse.SiteList, narrowing: Narrowing) -> Data:
    """How a list is narrowed, and how else it could be."""
    return {"narrowing": narrowing.parameters, "facets": whole.facets(db).as_data()}


def site_list(db: Database, asked: Asked, whole: browse.SiteList) -> Data:
    narrowing = _narrowing(db, asked)
    narrowed = whole.narrowed(narrowing)
    return {
        "total": narrowed.count(db),
        **_offered(db, whole, narrowing),
        **paged(asked, "sites", lambda *part: narrowed.sites(db, *part)),
    }


def front(db: Database, asked: Asked) -> Data:
    facets = browse.ALL.facets(db)
    return {
        "site_count": facets.sites,
        "topic_count": topics.total(db),
        "subjects": facets.of_subjects(subjects.names(db)),
        "posts": latest_posts.headlines(db, Narrowing(), _HEADLINES),
        "topics": _counted(browse.shared_topics(topics.largest(db, _MAIN_TOPICS))),
        "random": browse.random_site(db),
        "starred": browse.marked("starred").sites(db, _FEW),
        "first": browse.ALL.sites(db, _FEW),
    }


def search(db: Database, asked: Asked) -> Data:
    """Sites or posts. The first page of sites has the best few posts too."""
    query, narrowing = asked.get("q", "").strip(), _narrowing(db, asked)
    in_posts = as_flag("posts", asked.get("posts") or "0")
    page, offset = _page(asked)
    found = (find_posts if in_posts else find_sites)(db, query, narrowing, _PAGE + 1, offset)
    beside = [] if in_posts or page > 1 else best_posts(db, query, narrowing, _FEW)
    return {
        "query": query,
        "in_posts": in_posts,
        "total": found.total,
        "is_exact": found.is_exact,
        **_offered(db, browse.ALL, narrowing),
        "hits": [hit._asdict() for hit in found.hits[:_PAGE]],
        "post_hits": [hit._asdict() for hit in beside],
        "page": page,
        "has_more": len(found.hits) > _PAGE,
    }


def posts(db: Database, asked: Asked) -> Data:
    narrowing = _narrowing(db, asked)
    total = latest_posts.count(db, narrowing, limits.LATEST_POSTS_COUNTED + 1)
    return {
        "total": min(total, limits.LATEST_POSTS_COUNTED),
        "is_exact": total <= limits.LATEST_POSTS_COUNTED,
        "most_of_a_site": limits.LATEST_POSTS_PER_SITE,
        **_offered(db, browse.ALL, narrowing),
        **paged(asked, "posts", lambda *part: latest_posts.latest(db, narrowing, *part)),
    }


def subject(db: Database, asked: Asked) -> Data:
    if not (named := subjects.names(db).get(asked["subject"])):
        raise NotListed(Message("there is no subject {key!r}", key=asked["subject"]))
    return {
        "subject": named._asdict(),
        "posts": latest_posts.headlines(db, _narrowing(db, asked), _HEADLINES),
        **site_list(db, asked, browse.under_subject(named.key)),
    }


def topic(db: Database, asked: Asked) -> Data:
    found = topics.count(db, topic_of(asked["word"]))
    if not found.sites:  # only then, since the tags in a list of members are filed as they are
        found = topics.count(db, topic_of(topic_meant(db, asked["word"])))
    if not found.sites:
        raise NotListed(Message("no site has the topic {word!r}", word=asked["word"]))
    return {
        "word": found.word,
        "site_count": found.sites,
        "related": _counted(browse.related_topics(db, found.key, _RELATED_TOPICS)),
        **site_list(db, asked, browse.under_topic(found.key)),
    }


def site(db: Database, asked: Asked) -> Data:
    """For visitors. `keeper_views.site` fills in the rest."""
    site, _ = listed_site(db, asked["domain"])
    neighbours = Neighbours(db)
    return {
        "site": browse.in_order(db, [site])[0],
        "hidden": False,
        "posts": posts_of(db, site),
        "chain": [],
        "links_in": browse.in_order(db, neighbours.linking_to(site, _MOST_LINKS)),
        "links_out": browse.in_order(db, neighbours.linked_from(site, _MOST_LINKS)),
        "links_unlisted": [],
        "most_links": _MOST_LINKS,
        "similar": [other._asdict() for other in similar_sites(db, site, _FEW)],
    }


def sites(db: Database, asked: Asked) -> Data:
    return {"list": "all", **site_list(db, asked, browse.ALL)}


def starred(db: Database, asked: Asked) -> Data:
    return {"list": "starred", **site_list(db, asked, browse.marked("starred"))}


def last_read(db: Database) -> list[Site]:
    return browse.LAST_READ.sites(db, _FEW)


def progress(db: Database, asked: Asked) -> Data:
    """For visitors, so it counts only what is shown."""
    return {
        "crawl": status(db)["crawl"],
        "listed": browse.ALL.count(db),
        "starred": browse.marked("starred").count(db),
        "topics": topics.total(db),
        "last_read": last_read(db),
    }
