"""What searches of sites and of posts share."""

from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from aggregator import limits
from aggregator.errors import InputError
from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import Database
from aggregator.store.directory import subjects, synonyms
from aggregator.store.directory.matches import Matches
from aggregator.strings import one_line
from aggregator.text.lexicon import topic_key
from aggregator.text.search_query import Query, names_by_label, parse_query

H = TypeVar("H")


class Found(NamedTuple, Generic[H]):
    hits: list[H]
    """Those of the page that was asked for."""
    total: int
    is_exact: bool
    """If not, more than `total` match."""

    @classmethod
    def among(cls, hits: list[H], matching: int) -> "Found[H]":
        return cls(hits, min(matching, limits.SEARCH_RESULTS), matching <= limits.SEARCH_RESULTS)


def prepare(db: Database, text: str, narrowing: Narrowing) -> tuple[Matches, Query]:
    matches = Matches(db, _with_subject_key(db, narrowing))
    return matches, parse_query(text, names_by_label(synonyms.in_use(db)), matches.has_label)


def _with_subject_key(db: Database, narrowing: Narrowing) -> Narrowing:
    """A reader may give either name of a subject."""
    if not narrowing.subject:
        return narrowing
    known = subjects.names(db)
    keys = {topic_key(name): key for key, subject in known.items() for name in subject}
    keys |= {topic_key(key): key for key in known}
    if key := keys.get(topic_key(narrowing.subject)):
        return replace(narrowing, subject=key)
    raise InputError(f"no subject {narrowing.subject!r}; there are {one_line(', '.join(known))}")
