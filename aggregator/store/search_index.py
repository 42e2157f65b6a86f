"""Keeping the full-text index in step with the listings.

A crawl only marks a site as unindexed: indexing many at once costs a fraction of doing it in
each site's own transaction. Every search catches up first.
"""

from aggregator.store import listings
from aggregator.store.database import Database, marks
from aggregator.text.search_terms import fold, index_terms

_BATCH = 500


def catch_up(db: Database) -> None:
    while marked := db.rows("SELECT id, site FROM unindexed ORDER BY id LIMIT ?", _BATCH):
        sites = list(dict.fromkeys(site for _, site in marked))
        entries = [
            _entry(db, *pair) for pair in listings.records_of(db, sites, with_hidden=False).items()
        ]
        ids = [mark for mark, _ in marked]
        with db.transaction():
            if db.run(f"DELETE FROM unindexed WHERE id IN ({marks(ids)})", *ids) < len(ids):
                # Another process is at it too, and may have indexed something newer.
                db.run_many("INSERT INTO unindexed (site) VALUES (?)", [(site,) for site in sites])
                continue
            db.run(f"DELETE FROM searchable WHERE site IN ({marks(sites)})", *sites)
            for row, head, whole in entries:
                entry = db.value(
                    "INSERT INTO searchable (site, starred, topics, title, about)"
                    " VALUES (?, ?, ?, ?, ?) RETURNING id",
                    *row,
                )
                db.driver.index(entry, head, whole)


def _entry(db: Database, site: int, record: listings.Site) -> tuple[tuple[object, ...], str, str]:
    topics = fold("".join(f"\n{keyword['word']}" for keyword in record["keywords"])) + "\n"
    title = fold(f"{record['title']}\n{record['domain']}")
    about = fold(f"{record['note']}\n{record['description']}")
    head = index_terms(f"{topics}{title}\n{about}")
    whole = f"{head} {index_terms(fold(listings.text_of(db, site)))}"
    return (site, int(record["starred"]), topics, title, about), head, whole
