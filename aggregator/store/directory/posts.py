"""The posts of listed sites."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from aggregator.models.post import Post, newest_first
from aggregator.store.db.database import Database, Row, marks
from aggregator.store.directory.visibility import SHOWN
from aggregator.text.document import POST_ZONES, Passage, Zone

POSTS = (
    "posts JOIN listings ON listings.site = posts.site JOIN sites ON sites.id = posts.site"
    " LEFT JOIN curation ON curation.site = posts.site"
)
COLUMNS = "sites.domain, posts.url, posts.title, posts.date, posts.summary, posts.tags"


@dataclass(frozen=True, slots=True)
class Known:
    """What earlier visits have found of a site's writing."""

    feeds: list[str] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    feed_trouble: str = ""


def from_row(row: Row) -> Post:
    """`row` has the `COLUMNS`."""
    domain, url, title, date, summary, tags = row
    return Post(
        domain=domain, url=url, title=title, date=date, summary=summary, tags=json.loads(tags)
    )


def save(db: Database, site: int, found: Sequence[Post], most: int) -> None:
    """Replace a site's posts by the newest `most` of `found`."""
    replace(db, {site: newest_first(found)[:most]})


def replace(db: Database, written: Mapping[int, Sequence[Post]]) -> None:
    """Store these, which are newest first, as all the posts of their sites."""
    if sites := list(written):
        db.run(f"DELETE FROM posts WHERE site IN ({marks(sites)})", *sites)
    rows = [
        (site, place, p["url"], p["title"], p["date"], p["summary"], _tags_column(p["tags"]))
        for site, its in written.items()
        for place, p in enumerate(its)
    ]
    db.insert_many("posts", ("site", "place", "url", "title", "date", "summary", "tags"), rows)


def _tags_column(tags: list[str]) -> str:
    return "[]" if tags == [] else json.dumps(tags)


def of_site(db: Database, site: int) -> list[Post]:
    """Newest first."""
    query = f"SELECT {COLUMNS} FROM posts JOIN sites ON sites.id = site WHERE site = ?"
    return list(map(from_row, db.rows(f"{query} ORDER BY place", site)))


def recall(db: Database, site: int) -> Known:
    """The posts are as they were found, since they will pass the pipelines again."""
    for feeds, packed, unedited, feed_trouble in db.rows(
        "SELECT feeds, passages, unedited_posts, feed_trouble"
        " FROM listings JOIN readings USING (site) WHERE site = ?",
        site,
    ):
        stored = json.loads(zlib.decompress(packed))
        passages = [(Zone(zone), text) for zone, text in stored if zone in POST_ZONES]
        found = json.loads(unedited) if unedited else of_site(db, site)
        return Known(json.loads(feeds), found, passages, feed_trouble)
    return Known()


def shown(db: Database) -> Iterator[Post]:
    """Site by site, each site's newest first."""
    query = f"SELECT {COLUMNS} FROM {POSTS} WHERE {SHOWN} ORDER BY posts.site, place"
    return map(from_row, db.stream(query))
