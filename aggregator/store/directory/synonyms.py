"""The user's synonyms that sites are filed by, so that a search needs no setting."""

import json
from collections.abc import Mapping

from aggregator.store.db.database import Database

_FACT = "synonyms"


def in_use(db: Database) -> dict[str, str]:
    """Each word, with the name that it is filed under."""
    return dict(json.loads(db.fact(_FACT) or "{}"))


def remember(db: Database, synonyms: Mapping[str, str]) -> None:
    """Earlier ones stay, since sites that were filed by them do."""
    replace(db, {**in_use(db), **synonyms})


def replace(db: Database, synonyms: Mapping[str, str]) -> None:
    if synonyms != in_use(db):
        db.set_fact(_FACT, json.dumps(synonyms))
