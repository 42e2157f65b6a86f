"""Putting a run's seeds and rules into the queue."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from aggregator.models.options import Rules
from aggregator.models.outcomes import NOT_A_BLOG
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.listings import is_listed, unlist
from aggregator.store.queue.graph import CUT_OFF, Graph, leave_family
from aggregator.store.queue.runs import Run
from aggregator.urls import Url, covering_names, family_of, is_platform

_BATCH = 1000
INSISTED = 2
"""In `sites.named`, where 1 is any other seed of the user's: it is a site, whatever is there."""


def apply_rules(db: Database, rules: Rules, ignore: Collection[str]) -> Rules:
    """Remember `ignore`, and bring the known sites in line if the rules have changed."""
    remembered = {name for (name,) in db.rows("SELECT name FROM ignored")}
    db.run_many("INSERT INTO ignored (name) VALUES (?)", [(n,) for n in set(ignore) - remembered])
    rules = replace(rules, ignored=frozenset({*remembered, *ignore}))
    if db.fact("rules") != rules.digest:
        _reconsider(db, rules, set(ignore), "")
        db.set_fact("rules", rules.digest)
    elif ignore:  # a seed may have been let back in since
        _reconsider(db, rules, set(ignore), "AND named + member > 0")
    return rules


def _reconsider(db: Database, rules: Rules, ignored_now: set[str], condition: str) -> None:
    last = 0
    while batch := db.rows(
        "SELECT id, domain, nth_in_family, named + member, state, reason FROM sites"
        f" WHERE id > ? {condition} ORDER BY id LIMIT {_BATCH}",
        last,
    ):
        for last, domain, nth, named, state, old_reason in batch:
            if nth and family_of(domain) == domain:  # its host has become known as a platform
                nth = 0
                leave_family(db, last)
            if (named or old_reason == CUT_OFF) and ignored_now.isdisjoint(covering_names(domain)):
                continue
            if reason := rules.exclusion(domain, nth):
                if is_platform(domain) and domain not in rules.ignored and is_listed(db, last):
                    continue  # a new release's list of common hosts takes no listing away
                db.run(
                    "UPDATE sites SET state = 'excluded', named = 0, reason = ? WHERE id = ?",
                    reason,
                    last,
                )
                unlist(db, last)
            elif state == "excluded":
                db.run("UPDATE sites SET state = 'queued', reason = NULL WHERE id = ?", last)


def queue_other_kinds(db: Database) -> None:
    """Queue again the sites that `only=blogs` has left out."""
    db.run(
        "UPDATE sites SET state = 'queued', reason = NULL"
        " WHERE reason IS NOT NULL AND reason = ? AND state = 'done'",
        NOT_A_BLOG,
    )


def add_seeds(
    db: Database, graph: Graph, run: Run, seeds: Sequence[Url], *, named: bool, insist: bool = False
) -> None:
    """Put seeds at the head of the queue. With `insist`, each address is a site's home page."""
    for start in range(0, len(seeds), _BATCH):
        homes: dict[str, Url] = {}
        pages: dict[str, list[Url]] = defaultdict(list)
        for seed in seeds[start : start + _BATCH]:
            site = seed.exact_site if insist else seed.likely_site
            homes.setdefault(site, seed if insist else seed.likely_home)
            pages[site].append(seed)
        seed_sites(db, graph, run, homes, pages, named=INSISTED if insist else int(named))


def seed_sites(
    db: Database,
    graph: Graph,
    run: Run,
    homes: Mapping[str, Url],
    named_pages: Mapping[str, Sequence[Url]],
    *,
    named: int,
) -> None:
    """A listed site is read again only for something more."""
    ids = graph.add(homes, 0, None)
    for site, domain, state, pages, entries, was_named, listed in db.rows(
        "SELECT id, domain, state, pages, entries, named, site IS NOT NULL"
        f" FROM sites LEFT JOIN listings ON site = id WHERE id IN ({marks(ids)})",
        *ids,
    ):
        # Only the user's word overrules a rule, a failure or a seed's own address.
        if not named and (was_named or (state != "queued" and not (listed and state == "done"))):
            continue
        wanted = [str(url) for url in named_pages[domain] if not url.is_home]
        all_entries = " ".join(dict.fromkeys(entries.split() + wanted))
        wants_more = run.pages > pages or all_entries != entries
        if listed and wants_more:
            db.run("UPDATE readings SET validators = '{}' WHERE site = ?", site)
        db.run(
            "UPDATE sites SET home = ?, named = ?,"
            " pages = ?, entries = ?, priority = ?, state = ?,"
            " reason = CASE WHEN state = 'excluded' THEN NULL ELSE reason END WHERE id = ?",
            str(homes[domain]),
            max(named, was_named),
            max(pages, run.pages),
            all_entries,
            -run.id,  # before every link, and before the seeds of earlier runs
            "done" if listed and state == "done" and not wants_more else "queued",
            site,
        )
