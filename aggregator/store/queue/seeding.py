"""Putting a run's seeds and rules into the queue."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from aggregator.models.options import Rules
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.listings import unlist
from aggregator.store.queue.graph import CUT_OFF, Graph
from aggregator.store.queue.runs import Run
from aggregator.urls import Url, covering_names

_BATCH = 1000


def apply_rules(db: Database, rules: Rules, ignore: Collection[str]) -> Rules:
    """Remember `ignore`, and bring the known sites in line if the rules have changed."""
    remembered = {name for (name,) in db.rows("SELECT name FROM ignored")}
    db.run_many("INSERT INTO ignored (name) VALUES (?)", [(n,) for n in set(ignore) - remembered])
    rules = replace(rules, ignored=frozenset({*remembered, *ignore}))
    if db.fact("rules") != rules.digest:
        _reconsider(db, rules, set(ignore), "")
        db.set_fact("rules", rules.digest)
    elif ignore:  # a seed may have been let back in since
        _reconsider(db, rules, set(ignore), "AND named = 1")
    return rules


def _reconsider(db: Database, rules: Rules, ignored_now: set[str], condition: str) -> None:
    last = 0
    while batch := db.rows(
        "SELECT id, domain, nth_in_family, named, state, reason FROM sites"
        f" WHERE id > ? {condition} ORDER BY id LIMIT {_BATCH}",
        last,
    ):
        for last, domain, nth, named, state, old_reason in batch:
            if (named or old_reason == CUT_OFF) and ignored_now.isdisjoint(covering_names(domain)):
                continue
            if reason := rules.exclusion(domain, nth):
                db.run(
                    "UPDATE sites SET state = 'excluded', named = 0, reason = ? WHERE id = ?",
                    reason,
                    last,
                )
                unlist(db, last)
            elif state == "excluded":
                db.run("UPDATE sites SET state = 'queued', reason = NULL WHERE id = ?", last)


def add_seeds(db: Database, graph: Graph, run: Run, seeds: Sequence[Url], *, named: bool) -> None:
    """Put seeds at the head of the queue. A listed one is read again only for something more."""
    for start in range(0, len(seeds), _BATCH):
        by_site: dict[str, list[Url]] = defaultdict(list)
        for seed in seeds[start : start + _BATCH]:
            by_site[seed.site].append(seed)
        ids = graph.discover([urls[0] for urls in by_site.values()], 0, None)
        for site, domain, state, pages, entries, was_named, listed in db.rows(
            "SELECT id, domain, state, pages, entries, named, site IS NOT NULL"
            f" FROM sites LEFT JOIN listings ON site = id WHERE id IN ({marks(ids)})",
            *ids,
        ):
            # Only the user's word overrules a rule, a failure or a seed's own address.
            if not named and (
                was_named or (state != "queued" and not (listed and state == "done"))
            ):
                continue
            urls = by_site[domain]
            wanted = [str(url) for url in urls if not url.is_home]
            all_entries = " ".join(dict.fromkeys(entries.split() + wanted))
            wants_more = run.pages > pages or all_entries != entries
            if listed and wants_more:
                db.run("UPDATE readings SET validators = '{}' WHERE site = ?", site)
            db.run(
                "UPDATE sites SET home = ?, named = ?,"
                " pages = ?, entries = ?, priority = ?, state = ?,"
                " reason = CASE WHEN state = 'excluded' THEN NULL ELSE reason END WHERE id = ?",
                str(urls[0].home),
                int(named),
                max(pages, run.pages),
                all_entries,
                -run.id,  # before every link, and before the seeds of earlier runs
                "done" if listed and state == "done" and not wants_more else "queued",
                site,
            )
