"""Telling a damaged row, which the user must hear of in one line, from a bug of ours."""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aggregator.errors import AggregatorError, StorageError
from aggregator.store.db.database import Database
from aggregator.store.db.driver import SCOPES
from aggregator.store.directory import curation, exporting, listings, posts
from aggregator.store.directory.search_index import post_rows
from aggregator.text.document import visible_text
from aggregator.urls import parse_url

_SYMPTOMS = (ValueError, TypeError, LookupError, AttributeError, AssertionError, zlib.error)


@contextmanager
def damage_reported(
    location: Path | str, symptoms: tuple[type[Exception], ...] = _SYMPTOMS
) -> Iterator[None]:
    """Look for a damaged row after one of `symptoms`. If there is none, the error goes on."""
    try:
        yield
    except symptoms:
        damage = None
        with suppress(AggregatorError), Database(location, read_only=True) as db:
            damage = next(_damage(db), None)
        if damage is None:
            raise
        raise StorageError(
            f"the database {db.driver.name} is damaged: {damage} can't be read. "
            "Put back a backup of it, or start afresh in another output folder and database"
        ) from None


def _damage(db: Database) -> Iterator[str]:
    if not db.is_current:
        return
    query = "SELECT domain, home, entries FROM sites WHERE state <> 'excluded'"
    for domain, home, entries in db.stream(query):
        if not all(map(parse_url, [str(home), *str(entries).split()])):
            yield f"the address of {domain}"
    for table, part, read in _PARTS:
        query = f"SELECT id, domain FROM sites WHERE id IN (SELECT site FROM {table})"
        for site, domain in db.stream(query):
            try:
                read(db, site)
            except _SYMPTOMS:
                yield f"the {part} of {domain}"


def _read_listing(db: Database, site: int) -> None:
    for record in listings.records_of(db, [site]).values():
        listings.filings(exporting.checked(record))


def _read_pages(db: Database, site: int) -> None:
    visible_text(listings.passages_of(db, [site])[site])
    for validators, pages in db.rows("SELECT validators, pages FROM readings WHERE site = ?", site):
        json.loads(validators).items()
        dict(json.loads(pages))


def _read_posts(db: Database, site: int) -> None:
    for post in posts.of_site(db, site):
        post_rows(post)


def _read_index(db: Database, site: int) -> None:
    with db.errors():
        for scope in SCOPES:
            db.driver.indexed(scope, [site])


_PARTS: list[tuple[str, str, Callable[[Database, int], object]]] = [
    ("curation", "curation", curation.load),
    ("listings", "listing", _read_listing),
    ("readings", "text", _read_pages),
    ("posts", "posts", _read_posts),
    ("searchable", "search index", _read_index),
]
