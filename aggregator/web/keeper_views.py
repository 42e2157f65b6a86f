"""What only those who may write are shown."""

from aggregator.store.db.database import Database
from aggregator.store.directory import browse, candidates, curation, health, members
from aggregator.store.directory.lookup import NotListed, listed_site, standing
from aggregator.store.directory.neighbours import Neighbours
from aggregator.store.status import status
from aggregator.web import views
from aggregator.web.site_form import own_words
from aggregator.web.views import Asked, Data


def site(db: Database, asked: Asked) -> Data:
    data = views.site(db, asked)
    site, domain = listed_site(db, asked["domain"])
    said = curation.load(db, site)
    return data | {
        "hidden": said.hidden,
        "shown": domain in browse.shown_among(db, [domain]),
        "approved": said.approved,
        "own_words": own_words(said),
        "health": health.load(db, site)._asdict(),
        "is_accepted": health.is_accepted(db, site),
        "posts": [] if said.hidden else data["posts"],
        "chain": standing(db, domain).chain,
        "links_unlisted": Neighbours(db).unlisted_from(site, data["most_links"]),
    }


def curated(db: Database, asked: Asked) -> Data:
    """A site can be hidden before it is listed, and then has no page."""
    try:
        return site(db, asked)
    except NotListed:
        return {"site": None}


def hidden(db: Database, asked: Asked) -> Data:
    return {"list": "hidden", **views.site_list(db, asked, browse.marked("hidden"))}


def starred(db: Database, asked: Asked) -> Data:
    return {"list": "starred", **views.site_list(db, asked, browse.STARRED_AND_KEPT)}


def best_candidates(db: Database, asked: Asked) -> Data:
    def fetch(limit: int, offset: int) -> list[Data]:
        return [candidate._asdict() for candidate in candidates.best(db, limit, offset)]

    return {
        "total": candidates.count(db),
        "has_members": members.exist(db),
        **views.paged(asked, "candidates", fetch),
    }


def trouble(db: Database, asked: Asked) -> Data:
    def fetch(limit: int, offset: int) -> list[Data]:
        return [site._asdict() for site in browse.in_trouble(db, limit, offset)]

    return {"total": browse.count_in_trouble(db), **views.paged(asked, "sites", fetch)}


def progress(db: Database, asked: Asked) -> Data:
    return {**status(db), "last_read": views.last_read(db)}
