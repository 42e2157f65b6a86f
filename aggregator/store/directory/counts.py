"""How many sites are listed, shown, hidden and starred."""

from typing import Literal

from aggregator.store.db.database import Database


def count_listed(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM listings"))


def count_marked(db: Database, mark: Literal["hidden", "starred"]) -> int:
    return int(
        db.value(f"SELECT count(*) FROM curation JOIN listings USING (site) WHERE {mark} = 1")
    )


def count_shown(db: Database) -> int:
    return count_listed(db) - count_marked(db, "hidden")
