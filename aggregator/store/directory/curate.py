"""Changing what a person has said about a site."""

from dataclasses import replace

from aggregator import limits
from aggregator.errors import InputError, suggest
from aggregator.store.db.database import Database
from aggregator.store.directory import curation, listings
from aggregator.store.directory.curation import Curation
from aggregator.store.directory.lookup import listed_site
from aggregator.strings import one_line
from aggregator.text.lexicon import normal_form
from aggregator.text.topic_names import topic_of

ACTIONS = ("star", "unstar", "hide", "show", "note", "add-topic", "remove-topic")


def curate(db: Database, name: str, action: str, text: str = "") -> str:
    """`text` is the note, where an empty one removes it, or the topic. Returns the domain."""
    with db.transaction():
        site, domain = listed_site(db, name)
        before = curation.load(db, site)
        if action == "remove-topic" and topic_of(text) not in _topics(db, site, before):
            raise InputError(f"{domain} has no topic {text!r}")
        curation.store(db, site, _changed(before, action, one_line(text)))
        listings.refile(db, site)
    return domain


def _topics(db: Database, site: int, said: Curation) -> set[str]:
    record = listings.records_of(db, [site])[site]
    words = [keyword["word"] for keyword in record["keywords"]] + record["title_words"]
    return set(map(topic_of, [*words, *said.removed]))


def _changed(before: Curation, action: str, text: str) -> Curation:
    match action:
        case "star" | "unstar":
            return replace(before, starred=action == "star")
        case "hide" | "show":
            return replace(before, hidden=action == "hide")
        case "note":
            if len(text) > limits.NOTE_CHARS:
                raise InputError(f"a note may have {limits.NOTE_CHARS:,} characters at most")
            return replace(before, note=text)
        case "add-topic" | "remove-topic":
            word, key = normal_form(text), topic_of(text)
            if not key or len(word) > limits.WORD_CHARS:
                raise InputError(f"a topic must have 1 to {limits.WORD_CHARS} characters")
            added = tuple(other for other in before.added if topic_of(other) != key)
            removed = tuple(other for other in before.removed if topic_of(other) != key)
            if action == "add-topic":
                return replace(before, added=(*added, word), removed=removed)
            return replace(before, added=added, removed=(*removed, word))
    raise InputError(f"no action {action!r}; {suggest(action, ACTIONS)}")
