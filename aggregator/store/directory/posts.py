"""The posts of listed sites."""

import json
from collections.abc import Iterator, Sequence

from aggregator.models.post import Post
from aggregator.store.db.database import Database, Row
from aggregator.store.directory.curation import SHOWN

POSTS = (
    "posts JOIN listings ON listings.site = posts.site JOIN sites ON sites.id = posts.site"
    " LEFT JOIN curation ON curation.site = posts.site"
)
COLUMNS = "sites.domain, posts.url, posts.title, posts.date, posts.summary, posts.tags"


def from_row(row: Row) -> Post:
    """`row` has the `COLUMNS`."""
    domain, url, title, date, summary, tags = row
    return Post(
        domain=domain, url=url, title=title, date=date, summary=summary, tags=json.loads(tags)
    )


def save(db: Database, site: int, found: Sequence[Post], most: int) -> None:
    """Add `found`, which is newest first, to what is stored, and keep the newest `most`."""
    known = {post["url"]: post for post in of_site(db, site)}
    merged = {post["url"]: post for post in found}
    merged |= {url: post for url, post in known.items() if url not in merged}
    kept = sorted(merged.values(), key=lambda post: post["date"] or "", reverse=True)[:most]
    db.run("DELETE FROM posts WHERE site = ?", site)
    db.run_many(
        "INSERT INTO posts (site, place, url, title, date, summary, tags)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (site, place, p["url"], p["title"], p["date"], p["summary"], json.dumps(p["tags"]))
            for place, p in enumerate(kept)
        ],
    )


def of_site(db: Database, site: int) -> list[Post]:
    """Newest first."""
    query = f"SELECT {COLUMNS} FROM posts JOIN sites ON sites.id = site WHERE site = ?"
    return list(map(from_row, db.rows(f"{query} ORDER BY place", site)))


def shown(db: Database) -> Iterator[Post]:
    """Site by site, each site's newest first."""
    query = f"SELECT {COLUMNS} FROM {POSTS} WHERE {SHOWN} ORDER BY posts.site, place"
    return map(from_row, db.stream(query))
