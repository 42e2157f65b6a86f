"""Who may see a listed site. Every page and export goes by these conditions."""

from aggregator.store.db.database import Database

KEPT = "coalesce(hidden, 0) = 0"
"""For the keeper's own data, such as sites.jsonl. It needs `curation` in an outer join."""
SHOWN = "listings.shown = 1"
"""For all that is published. `update` keeps the column true."""


def update(db: Database, site: int) -> bool:
    """Returns whether the site is shown."""
    is_shown = db.value(
        "SELECT 1 FROM sites LEFT JOIN curation ON curation.site = id"
        f" WHERE id = ? AND {KEPT} AND held = 0"
        " AND (member = 1 OR approved = 1 OR NOT EXISTS (SELECT 1 FROM members))",
        site,
    )
    shown = int(bool(is_shown))
    db.run("UPDATE listings SET shown = ? WHERE site = ? AND shown <> ?", shown, site, shown)
    return bool(shown)
