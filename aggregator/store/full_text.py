"""The database's own full-text index, over terms that we have already cut.

There are two: one of each site's head (topics, title, description), and one of all its text.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from aggregator.store.database import Database

Scope = Literal["head", "whole"]


class SqliteFullText:
    # Contentless, so the terms are not stored twice. Such a table can't delete: an entry that
    # was replaced stays behind, and no row of `searchable` has its id any more.
    SCHEMA = ";".join(
        f"CREATE VIRTUAL TABLE search_{scope} USING fts5(terms, content = '', detail = none,"
        """ columnsize = 0, tokenize = "ascii tokenchars '+#'")"""
        for scope in ("head", "whole")
    )

    def __init__(self, db: "Database") -> None:
        self._db = db

    def add(self, entry: int, head: Collection[str], whole: Collection[str]) -> None:
        for scope, terms in (("head", head), ("whole", whole)):
            self._db.run(
                f"INSERT INTO search_{scope} (rowid, terms) VALUES (?, ?)", entry, " ".join(terms)
            )

    def matching(self, scope: Scope, terms: list[str], prefixes: list[str]) -> tuple[str, str]:
        """A FROM and WHERE for the rows of `searchable` that have them all, and its one value."""
        query = " ".join([*(f'"{term}"' for term in terms), *(f'"{start}"*' for start in prefixes)])
        table = f"search_{scope}"
        return f"{table} CROSS JOIN searchable ON id = {table}.rowid WHERE {table} MATCH ?", query
