"""Bringing the members and the queue in line with the keeper's list. All inside a transaction."""

import json
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from aggregator.errors import InputError
from aggregator.models.options import Rules
from aggregator.models.post import last_posted
from aggregator.store.db.database import Database, marks
from aggregator.store.directory import listings, members, posts
from aggregator.store.directory.members import Member
from aggregator.store.directory.moves import destinations
from aggregator.store.queue.graph import Graph, leave_family
from aggregator.store.queue.runs import Run
from aggregator.text.site_lists.entries import Entry, SiteList
from aggregator.urls import covering_names, parse_url

_BATCH = 1000
_DAY = 86400
_LIKENESS = 0.85  # of a mistyped name to the right one
_NAME_OF_A_SITE = re.compile(r"[\w.-]+")


class ListChanges(NamedTuple):
    """What a list has done to the members. Sites are named as the list has them."""

    total: int = 0
    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    spared: Sequence[str] = ()
    """Missing from the list, but a bad line seems to stand for them."""


def apply_list(db: Database, graph: Graph, site_list: SiteList, *, named: bool) -> ListChanges:
    """Make its sites the members. One without entries ends all membership."""
    before = {member.domain: member for member in members.load(db)}
    entries: dict[str, Entry] = {}
    for entry in site_list.members:
        entries.setdefault(entry.site, entry)
    missing = [member for domain, member in before.items() if domain not in entries]
    _check_is_whole(site_list, missing)
    if missing and len(missing) == len(before) and len(site_list.bad_lines) >= len(entries) > 0:
        raise InputError(
            f"members: {site_list.source} is mostly bad lines and has none of the members,"
            " so no membership has ended"
        )
    spared = _meant_by_bad_lines(site_list, missing)
    removed = [member for member in missing if member.domain not in spared]
    listed = [
        Member(site, domain, _place(db, site, entries[domain], before.get(domain)), entries[domain])
        for site, domain in _add_sites(db, graph, entries)
    ]
    edited = [member for member in listed if member != before.get(member.domain)]
    members.remove(db, removed)
    members.store(db, listed, named=named)
    for member in edited:
        _note_edit(db, member, before.get(member.domain))
    changed = members.mark_places(db)
    if bool(before) != members.exist(db):
        listings.review_visibility(db)
    listings.refile(db, *{*changed, *(member.place for member in edited + removed)})
    return ListChanges(
        total=len(listed) + len(spared),
        added=[domain for domain in entries if domain not in before],
        removed=[member.domain for member in removed],
        spared=spared,
    )


def _check_is_whole(site_list: SiteList, missing: Sequence[Member]) -> None:
    """A list that stops in the middle of a line has lost the lines after it too."""
    _, scheme, start = site_list.open_end.rpartition("://")
    hosts = (member.entry.url.host for member in missing if scheme or len(start) > 3)
    ends_in_a_host = any(host.startswith(start) and host != start for host in hosts)
    if ends_in_a_host or (missing and site_list.ends_short):
        raise InputError(
            f"members: {site_list.source} seems cut off in its last line, so no membership has"
            " ended. If it is whole, end that line with a line break"
        )


def _meant_by_bad_lines(site_list: SiteList, missing: Sequence[Member]) -> list[str]:
    """The domains of those whose name, or nearly whose address, a bad line has."""
    text = "\n".join(bad.text for bad in site_list.bad_lines).lower()
    words = set(_NAME_OF_A_SITE.findall(text))

    def is_meant(member: Member) -> bool:
        name, host = member.entry.name.lower(), member.entry.url.host
        if (len(name) > 1 and name in text) or member.domain in text:
            return True
        return not member.entry.url.is_on_platform and bool(
            get_close_matches(host, words, 1, _LIKENESS)
        )

    return [member.domain for member in missing if text and is_meant(member)]


def _add_sites(db: Database, graph: Graph, entries: Mapping[str, Entry]) -> list[tuple[int, str]]:
    domains, rows = list(entries), []
    for start in range(0, len(domains), _BATCH):
        ids = graph.add({name: entries[name].home for name in domains[start:][:_BATCH]}, 0, None)
        rows += db.rows(f"SELECT id, domain FROM sites WHERE id IN ({marks(ids)})", *ids)
    return [(site, domain) for site, domain in rows]


def _place(db: Database, site: int, entry: Entry, old: Member | None) -> int:
    """A member stays where it has moved to, whatever becomes of its old name."""
    if old and old.place != site and old.entry.url == entry.url:
        return old.place if listings.is_listed(db, old.place) else site
    return site


def _note_edit(db: Database, member: Member, old: Member | None) -> None:
    entry = member.entry
    if not old or old.entry.url != entry.url:
        # The page that the list names is read too, as the host may have no home page.
        page = "" if entry.is_folder or entry.page.is_home else str(entry.page)
        db.run(
            "UPDATE sites SET home = ?, entries = ? WHERE id = ?",
            *(str(entry.home), page, member.site),
        )
    if not old or (old.entry.url, old.entry.feed) != (entry.url, entry.feed):
        db.run("UPDATE readings SET validators = '{}' WHERE site = ?", member.place)
    if old and old.entry.feed and old.entry.feed != entry.feed:
        _drop_feed(db, member.place, str(old.entry.feed))


def _drop_feed(db: Database, site: int, dropped: str) -> None:
    """It comes last now. If it has brought posts from elsewhere, they go, and it goes with them."""
    feeds = posts.recall(db, site).feeds
    if dropped not in feeds:
        return
    feeds.remove(dropped)
    stored = posts.of_site(db, site)
    own = [p for p in stored if (url := parse_url(p["url"])) and url.belongs_to(p["domain"])]
    if own == stored:
        feeds.append(dropped)
    else:
        posts.save(db, site, own, len(own))
        db.run("UPDATE listings SET last_posted = ? WHERE site = ?", last_posted(own), site)
        db.run("UPDATE readings SET unedited_posts = NULL WHERE site = ?", site)
    db.run("UPDATE listings SET feeds = ? WHERE site = ?", json.dumps(feeds), site)


def queue_members(db: Database, run: Run, ignore: frozenset[str], *, is_resumed: bool) -> None:
    """Put them at the head of the queue. A resumed run skips those that it has just visited."""
    rows = db.rows(
        "SELECT id, domain, state, CASE WHEN state = 'done' THEN at ELSE tried_at END FROM sites"
        " WHERE member = 1 AND state NOT IN ('claimed', 'late')"
    )
    since = max(run.started_at, time.time() - _DAY)
    due = [
        site
        for site, domain, state, visited_at in rows
        if ignore.isdisjoint(covering_names(domain))
        and not (is_resumed and state != "queued" and (visited_at or 0) >= since)
    ]
    _queue(db, run, due)


def _queue(db: Database, run: Run, sites: Iterable[int]) -> None:
    db.run_many(
        "UPDATE sites SET state = 'queued', priority = ?,"
        " reason = CASE WHEN state = 'excluded' THEN NULL ELSE reason END WHERE id = ?",
        [(-run.id, site) for site in sites],
    )


def follow_moves(db: Database, graph: Graph, rules: Rules, run: Run) -> None:
    """Pass the membership of each site that has moved on to its new place."""
    moved = db.rows(
        "SELECT id FROM sites WHERE member = 1 AND state = 'done' AND moved_to IS NOT NULL"
    )
    places = {old: new for (site,) in moved for old, new in destinations(db, site).items()}
    if not places:
        return
    db.require_exclusive()
    members.move(db, places)
    listings.refile(db, *{*members.mark_places(db), *places.values()})
    for place in places.values():
        graph.bring_nearer(place, 0, None)
        ((domain, state),) = db.rows("SELECT domain, state FROM sites WHERE id = ?", place)
        leave_family(db, place)
        if state == "queued" or (state == "excluded" and not rules.exclusion(domain)):
            _queue(db, run, [place])


def any_waiting(db: Database) -> bool:
    """Whether a member is yet to be visited, or being visited."""
    states = "'queued', 'claimed', 'late', 'put_off'"
    return bool(db.value(f"SELECT 1 FROM sites WHERE member = 1 AND state IN ({states}) LIMIT 1"))
