"""Applying another ranking, or other word lists, to the stored text."""

from aggregator.store.db.database import Database
from aggregator.store.directory import listings, subjects, synonyms
from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Document

_BATCH = 50  # small, so that a running crawl never waits long for the database


def rerank(db: Database, analyzer: Analyzer) -> tuple[int, int]:
    """Returns how many sites changed, and how many there are."""
    subjects.remember(db, analyzer.subjects)
    changed = total = last = 0
    while batch := db.rows(
        "SELECT site, title, fetched_at FROM listings WHERE site > ? ORDER BY site LIMIT ?",
        *(last, _BATCH),
    ):
        last = batch[-1][0]
        texts = listings.passages_of(db, [site for site, _, _ in batch])
        results = [
            (site, fetched_at, analyzer.analyze(title, texts[site]))
            for site, title, fetched_at in batch
        ]
        with db.transaction():
            changed += sum(listings.set_topics(db, *result) for result in results)
        total += len(batch)
    subjects.remember(db, analyzer.subjects)  # no site has those of an earlier list any more
    synonyms.replace(db, analyzer.tokenizer.lexicon.spelt_synonyms)
    return changed, total


def stored_document(db: Database, site: int) -> Document:
    """What `rerank` works from, for one listed site."""
    title = db.value("SELECT title FROM listings WHERE site = ?", site)
    return Document(title, passages=listings.passages_of(db, [site])[site])
