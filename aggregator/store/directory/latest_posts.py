"""The latest posts of the whole directory, with only a few of any one site."""

from datetime import date, timedelta

from aggregator import limits
from aggregator.models.narrowing import Narrowing
from aggregator.models.post import Post
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, posts
from aggregator.store.directory.narrowing import condition
from aggregator.store.directory.visibility import SHOWN


class LatestPost(Post):
    site_title: str


def _query(columns: str, narrowing: Narrowing, per_site: int) -> tuple[str, list[object]]:
    parts = ["posts.date IS NOT NULL", f"place < {per_site:d}", SHOWN]
    values: list[object] = []
    if narrowing != Narrowing():
        # The sites are found once. Asking of each post in turn takes long when few match.
        # With the +, SQLite goes through the posts by date, and stops when it has enough.
        where, values = condition(narrowing)
        parts.append(f"+posts.site IN (SELECT site FROM listings WHERE {where})")
    if narrowing.active_days is not None:
        parts.append("posts.date >= ?")
        values.append((date.today() - timedelta(days=narrowing.active_days)).isoformat())
    order = "ORDER BY posts.date DESC, sites.domain, place LIMIT ? OFFSET ?"
    return f"SELECT {columns} FROM {posts.POSTS} WHERE {' AND '.join(parts)} {order}", values


def latest(
    db: Database,
    narrowing: Narrowing,
    limit: int,
    offset: int = 0,
    per_site: int = limits.LATEST_POSTS_PER_SITE,
) -> list[LatestPost]:
    """Newest first. A post with no date is not among them."""
    query, values = _query(f"posts.site, {posts.COLUMNS}", narrowing, per_site)
    rows = db.rows(query, *values, limit, offset)
    records = listings.records_of(db, list({row[0] for row in rows}))
    return [
        {**posts.from_row(row[1:]), "site_title": records[row[0]]["title"]}
        for row in rows
        if row[0] in records
    ]


def for_feed(db: Database) -> list[LatestPost]:
    """All of the last week, however busy, and older ones to fill the feed."""
    found = latest(db, Narrowing(), limits.WEBSITE_LATEST_POSTS, 0, limits.FEED_POSTS_PER_SITE)
    days = [date.fromisoformat(post["date"] or "") for post in found]
    recent = sum((days[0] - day).days <= limits.FEED_DAYS for day in days)
    return found[: max(recent, limits.FEED_POSTS)]


def count(db: Database, narrowing: Narrowing, most: int) -> int:
    query, values = _query("1", narrowing, limits.LATEST_POSTS_PER_SITE)
    return int(db.value(f"SELECT count(*) FROM ({query}) AS latest", *values, most, 0))


def headlines(db: Database, narrowing: Narrowing, limit: int) -> list[LatestPost]:
    """The newest post of each site, unless too few sites have one."""
    newest = latest(db, narrowing, limit, per_site=1)
    return newest if len(newest) > limit // 2 or not newest else latest(db, narrowing, limit)
