"""What the static site reads of the whole directory, a row at a time."""

from collections.abc import Iterator

from aggregator.models.post import Post
from aggregator.store.db.database import Database
from aggregator.store.directory import posts
from aggregator.store.directory.visibility import SHOWN


def ids_by_domain(db: Database) -> dict[str, int]:
    return dict(db.stream("SELECT domain, site FROM listings JOIN sites ON id = site"))


def posts_by_date(db: Database) -> Iterator[tuple[int, Post]]:
    """Those of shown sites, newest first, each after its place among its site's posts."""
    rows = db.stream(
        f"SELECT place, {posts.COLUMNS} FROM {posts.POSTS} WHERE {SHOWN}"
        " ORDER BY coalesce(posts.date, '') DESC, sites.domain, place"
    )
    return ((row[0], posts.from_row(row[1:])) for row in rows)
