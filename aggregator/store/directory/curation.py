"""What a person has said about a site. No crawl or rerank touches it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from aggregator.store.db.database import Database, marks
from aggregator.text.keywords import Keyword
from aggregator.text.topic_names import topic_of

COLUMNS = (
    "starred",
    "hidden",
    "note",
    "added",
    "removed",
    "approved",
    "own_title",
    "own_description",
)
_SELECTED = ", ".join(COLUMNS)
CHOSEN_SCORE = 1000.0  # above anything that a ranking gives


@dataclass(frozen=True, slots=True)
class Curation:
    starred: bool = False
    hidden: bool = False
    note: str = ""
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    approved: bool = False
    title: str = ""
    description: str = ""

    @classmethod
    def from_columns(cls, columns: Mapping[str, Any]) -> Self:
        """From COLUMNS, which an outer join may have left empty."""
        starred, hidden, note, added, removed, approved, *words = (
            columns[name] for name in COLUMNS
        )
        if note is None:
            return cls()
        added, removed = tuple(json.loads(added)), tuple(json.loads(removed))
        return cls(bool(starred), bool(hidden), note, added, removed, bool(approved), *words)

    def keywords(self, ranked: list[Keyword]) -> list[Keyword]:
        if not (self.added or self.removed):
            return ranked
        counts = {topic_of(keyword["word"]): keyword["count"] for keyword in reversed(ranked)}
        chosen = [
            Keyword(word=w, count=counts.get(topic_of(w), 0), score=CHOSEN_SCORE)
            for w in self.added
        ]
        decided = set(map(topic_of, self.added + self.removed))
        return chosen + [keyword for keyword in ranked if topic_of(keyword["word"]) not in decided]

    def title_words(self, found: list[str]) -> list[str]:
        removed = set(map(topic_of, self.removed))
        return [word for word in found if topic_of(word) not in removed] if removed else found


def load(db: Database, site: int) -> Curation:
    rows = db.rows(f"SELECT {_SELECTED} FROM curation WHERE site = ?", site)
    return Curation.from_columns(dict(zip(COLUMNS, rows[0], strict=True))) if rows else Curation()


def notes(db: Database) -> dict[str, str]:
    """By domain, for the keeper alone. Records for the public have no note."""
    query = "SELECT domain, note FROM curation JOIN sites ON id = site WHERE note <> ''"
    return dict(db.rows(query))


def store(db: Database, site: int, curation: Curation) -> None:
    db.run("DELETE FROM curation WHERE site = ?", site)
    db.run(
        f"INSERT INTO curation (site, {_SELECTED}) VALUES (?, {marks(COLUMNS)})",
        *(site, int(curation.starred), int(curation.hidden), curation.note),
        *(json.dumps(curation.added), json.dumps(curation.removed)),
        *(int(curation.approved), curation.title, curation.description),
    )


def pass_on(db: Database, site: int, new_domain: str, *, is_same_blog: bool) -> None:
    """To a site's new name. One that is already listed may be another site, and gets none."""
    unlisted = "NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)"
    may_inherit = "TRUE" if is_same_blog else unlisted
    db.run(
        f"INSERT INTO curation (site, {_SELECTED}) SELECT id, {_SELECTED} FROM curation, sites"
        f" WHERE site = ? AND domain = ? AND {may_inherit} ON CONFLICT DO NOTHING",
        *(site, new_domain),
    )
