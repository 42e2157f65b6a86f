"""The names of the subjects that sites are filed under, so that readers need no setting."""

import json
from collections.abc import Iterable

from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import Database
from aggregator.store.directory.narrowing import condition
from aggregator.text.subject_list import Subject, packaged_subjects

_FACT = "subjects"
_STALE_FACT = "stale subjects"


def names(db: Database) -> dict[str, Subject]:
    """By key, in browsing order."""
    stored = db.fact(_FACT)
    subjects = map(Subject._make, json.loads(stored)) if stored else packaged_subjects()
    return {subject.key: subject for subject in subjects}


def remember(db: Database, subjects: Iterable[Subject]) -> None:
    """Make these the subjects. One of an earlier list stays for as long as a site has it."""
    earlier, kept = names(db), {subject.key: subject for subject in subjects}
    kept |= {key: old for key, old in earlier.items() if key not in kept and _is_used(db, key)}
    if list(kept.values()) != list(earlier.values()):
        db.set_fact(_FACT, json.dumps(list(kept.values())))


def stale(db: Database) -> set[str]:
    """The keys of those whose pages are out of date."""
    return set(json.loads(db.fact(_STALE_FACT) or "[]"))


def set_stale(db: Database, keys: Iterable[str]) -> None:
    db.set_fact(_STALE_FACT, json.dumps(sorted(keys)))


def _is_used(db: Database, key: str) -> bool:
    has_it, values = condition(Narrowing(subject=key))
    return bool(db.value(f"SELECT 1 FROM listings WHERE {has_it} LIMIT 1", *values))
