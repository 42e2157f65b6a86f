"""Where a site that redirects to another has ended up."""

from aggregator.store.db.database import Database


def moves_query(origins: str = "TRUE") -> str:
    """A WITH clause for `moves`: the id of each of `origins`, beside each of its later names."""
    return (
        "WITH RECURSIVE moves (origin, name) AS ("
        f" SELECT id, moved_to FROM sites WHERE moved_to IS NOT NULL AND {origins}"
        " UNION SELECT origin, moved_to FROM moves JOIN sites ON domain = name"
        " WHERE moved_to IS NOT NULL)"
    )


def later_names(db: Database, domain: str) -> list[str]:
    rows = db.rows(f"{moves_query('domain = ?')} SELECT name FROM moves", domain)
    return [name for (name,) in rows]


def destinations(db: Database, site: int | None = None) -> dict[int, int]:
    """The id that each moved site has ended up at, or only `site`."""
    moves = moves_query() if site is None else moves_query(f"id = {site:d}")
    last = "SELECT origin, id FROM moves JOIN sites ON domain = name WHERE moved_to IS NULL"
    return dict(db.rows(f"{moves} {last}"))
