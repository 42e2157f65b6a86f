"""Changing what a person has said about a site."""

from dataclasses import replace

from aggregator import limits
from aggregator.errors import InputError, Message, suggest
from aggregator.store.db.database import Database
from aggregator.store.directory import curation, health, listings, members
from aggregator.store.directory.curation import Curation
from aggregator.store.directory.lookup import known_site, listed_site, topic_meant
from aggregator.strings import one_line, printable
from aggregator.text.lexicon import normal_form
from aggregator.text.topic_names import topic_of

MARKS = ("star", "unstar", "hide", "show", "approve", "unapprove")
TEXT_ACTIONS = ("note", "describe", "rename")
TOPIC_ACTIONS = ("add-topic", "remove-topic")
ACTIONS = MARKS + TEXT_ACTIONS + TOPIC_ACTIONS


def curate(db: Database, name: str, action: str, text: str = "") -> str:
    """Returns the domain. An empty `text` undoes one of TEXT_ACTIONS."""
    with db.transaction():
        site, domain = _find(db, name, action)
        before = curation.load(db, site)
        if action in TOPIC_ACTIONS and topic_of(text) not in (own := _topics(db, site, before)):
            typed, text = text, topic_meant(db, text)
            if action == "remove-topic" and topic_of(text) not in own:
                raise InputError(
                    Message("{domain} has no topic {text!r}", domain=domain, text=typed)
                )
        after = _changed(before, action, text)
        if action == "approve" and health.approve_held(db, site) and not _needs_approval(db, site):
            # Or it would stay published after its line has left the list of members.
            after = replace(after, approved=before.approved)
        elif action == "unapprove":
            db.run("UPDATE sites SET accepted = 0 WHERE id = ?", site)
        curation.store(db, site, after)
        listings.refile(db, site)
    return domain


def _find(db: Database, name: str, action: str) -> tuple[int, str]:
    """A site can be hidden before it is read, and one that is held may have lost its listing."""
    site, domain = known_site(db, name)
    if action in ("hide", "show", "unapprove"):
        return site, domain
    if action == "approve" and health.load(db, site).is_held:
        return site, domain
    return listed_site(db, name)


def _needs_approval(db: Database, site: int) -> bool:
    return members.exist(db) and not members.at(db, site)


def _topics(db: Database, site: int, said: Curation) -> set[str]:
    record = listings.records_of(db, [site])[site]
    return {*listings.filings(record), *map(topic_of, said.removed)}


def _changed(before: Curation, action: str, text: str) -> Curation:
    match action:
        case "star" | "unstar":
            return replace(before, starred=action == "star")
        case "hide" | "show":
            return replace(before, hidden=action == "hide")
        case "approve":
            return replace(before, approved=True, hidden=False)
        case "unapprove":
            return replace(before, approved=False)
        case "note":
            lines = "\n".join(printable(line).rstrip() for line in text.splitlines())
            return replace(before, note=_within_limit(lines.strip()))
        case "describe":
            return replace(before, description=_within_limit(one_line(text)))
        case "rename":
            return replace(before, title=_within_limit(one_line(text)))
        case "add-topic" | "remove-topic":
            text = one_line(text)
            word, key = normal_form(text), topic_of(text)
            if action == "add-topic" and not (key and len(word) <= limits.WORD_CHARS):
                raise InputError(
                    Message("a topic must have 1 to {most} characters", most=limits.WORD_CHARS)
                )
            added = tuple(other for other in before.added if topic_of(other) != key)
            removed = tuple(other for other in before.removed if topic_of(other) != key)
            if action == "add-topic":
                return replace(before, added=(*added, word), removed=removed)
            return replace(before, added=added, removed=(*removed, word))
    raise InputError(
        Message("no action {action!r}; {hint}", action=action, hint=suggest(action, ACTIONS))
    )


def _within_limit(text: str) -> str:
    if len(text) > limits.NOTE_CHARS:
        raise InputError(
            Message("a text may have {most:,} characters at most", most=limits.NOTE_CHARS)
        )
    return text
