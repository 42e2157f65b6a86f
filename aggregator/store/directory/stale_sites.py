"""The sites whose lines in the files are out of date. Triggers note them as they change."""

from collections.abc import Collection

from aggregator.store.db.database import Database

_MOST_HOSTS_SOUGHT = 20  # each costs a pass over all sites


def exist(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM stale_sites LIMIT 1"))


def take(db: Database) -> set[int]:
    """Those noted so far, which are then forgotten."""
    return {site for (site,) in db.rows("DELETE FROM stale_sites RETURNING site")}


def with_lines(db: Database) -> set[int]:
    """Every site that may have a line."""
    query = "SELECT site FROM listings UNION SELECT id FROM sites WHERE reason IS NOT NULL"
    return {site for (site,) in db.stream(query)}


def naming(db: Database, names: Collection[str]) -> set[int]:
    """At least those whose lines may have one of `names`."""
    hosts = {name.partition("/")[0] for name in names}
    if len(hosts) > _MOST_HOSTS_SOUGHT:
        return with_lines(db)
    said = "domain || ' ' || coalesce(found_on, '') || ' ' || coalesce(reason, '')"
    query = (
        "SELECT site FROM listings WHERE replace(links, ?, '') <> links"
        f" UNION SELECT id FROM sites WHERE replace({said}, ?, '') <> {said}"
    )
    return {site for host in hosts for (site,) in db.rows(query, host, host)}
