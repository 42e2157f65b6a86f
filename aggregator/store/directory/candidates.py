"""Blogs that are not members, ranked by how many members list them as friends."""

from typing import NamedTuple

from aggregator.models.site import Site
from aggregator.store.db.database import Database


class Candidate(NamedTuple):
    site: Site
    friend_of: list[str]
    """The domains of the members that list it."""


def best(db: Database, limit: int, offset: int = 0) -> list[Candidate]:
    raise NotImplementedError


def count(db: Database) -> int:
    raise NotImplementedError
