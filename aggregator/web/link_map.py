"""The map's data: the sites around one, each under the topic that colours it."""

from collections import Counter
from contextlib import suppress

from aggregator.arguments import as_integer
from aggregator.errors import Message
from aggregator.models.site import Site
from aggregator.pages.templating import COLOURS
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, listings, topics
from aggregator.store.directory.lookup import NotListed, listed_site
from aggregator.store.directory.neighbours import Neighbours
from aggregator.store.directory.similar import similar_sites
from aggregator.web.views import Asked, Data

_USUAL_NODES, _MOST_NODES = 80, 300
_SPARSE = 12  # fewer linked sites say little about where a site belongs


def link_map(db: Database, asked: Asked) -> Data:
    most = as_integer("nodes", asked.get("nodes", str(_USUAL_NODES)), least=2, most=_MOST_NODES)
    centre, domain = _shown_site(db, asked.get("domain") or _first_domain(db))
    around = Neighbours(db).around(centre, most)
    linked = listings.records_of(db, list(around.distances))
    distances = {
        linked[site]["domain"]: n for site, n in around.distances.items() if site in linked
    }
    similar: list[Site] = []
    if (room := min(most, _SPARSE) - len(distances)) > 0:
        found = (other.site for other in similar_sites(db, centre, _SPARSE))
        similar = [site for site in found if site["domain"] not in distances][:room]
    records = [linked[site] for site in around.distances if site in linked] + similar
    legend, topic_of = _colouring(db, records)
    return {
        "centre": domain,
        "most_nodes": most,
        "more_nodes": next((size for size in (_USUAL_NODES, _MOST_NODES) if size > most), None),
        "is_cut": around.is_cut,
        "legend": legend,
        "nodes": [
            {
                "domain": site["domain"],
                "title": site["title"],
                "keywords": [keyword["word"] for keyword in site["keywords"]],
                "starred": site["starred"],
                "distance": distances.get(site["domain"]),
                "topic": topic_of.get(site["domain"]),
            }
            for site in records
        ],
        "links": [
            [linked[source]["domain"], linked[target]["domain"]]
            for source, target in around.links
            if source in linked and target in linked
        ],
        "similar": [site["domain"] for site in similar],
    }


def _first_domain(db: Database) -> str:
    if first := browse.ALL.sites(db, 1):
        return first[0]["domain"]
    raise NotListed("No site is listed yet.")


def _shown_site(db: Database, name: str) -> tuple[int, str]:
    """The error is the same whatever the cause, so that it gives no hidden site away."""
    with suppress(NotListed):
        site, domain = listed_site(db, name)
        if listings.records_of(db, [site], with_hidden=False):
            return site, domain
    raise NotListed(
        Message("The map shows only published sites, and {name!r} is not one.", name=name)
    )


def _colouring(db: Database, records: list[Site]) -> tuple[list[Data], dict[str, str]]:
    """Each colour goes to the topic that covers most of the sites still without one."""
    left = {site["domain"]: listings.filings({**site, "title_words": []}) for site in records}
    legend: list[Data] = []
    topic_of: dict[str, str] = {}
    while len(legend) < COLOURS and any(left.values()):
        ((key, _),) = Counter(key for filed in left.values() for key in filed).most_common(1)
        covered = [site for site, filed in left.items() if key in filed]
        topic = topics.count(db, key)
        legend.append({"word": topic.word, "sites": len(covered), "total": topic.sites})
        for site in covered:
            topic_of[site] = topic.word
            del left[site]
    return legend, topic_of
