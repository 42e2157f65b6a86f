"""Ranking the blogs that are not members."""

import json

import pytest

from aggregator.store.directory import candidates
from tests.support.searchable import add_site, post


def link(db, source, target, role="friend"):
    db.run("INSERT INTO links (source, target, role) VALUES (?, ?, ?)", source, target, role)


def unlisted(db, domain, moved_to=None):
    return db.value(
        "INSERT INTO sites (domain, home, state, depth, priority, moved_to)"
        " VALUES (?, ?, 'done', 1, 1, ?) RETURNING id",
        *(domain, f"https://{domain}/", moved_to),
    )


@pytest.mark.both_databases
def test_candidates(project):
    project.output.mkdir()
    with project.database() as db:
        a, b = add_site(db, "a"), add_site(db, "b")
        days = {"liked": 90, "old": 50, "fresh": 2, "sponsor": 1, "held": 1, "hidden": 1, "in": 1}
        ids = {n: add_site(db, n, depth=1, written=[post("文", d)]) for n, d in days.items()}
        ids["shop"] = add_site(db, "shop", depth=1, kind="other")
        for name in ("liked", "old", "fresh", "held", "hidden", "in", "shop"):
            link(db, a, ids[name])
        link(db, b, unlisted(db, "was-liked.test", "liked.test"))
        link(db, a, unlisted(db, "was-old.test", "old.test"))
        link(db, ids["fresh"], ids["old"])
        link(db, a, ids["sponsor"], "plain")
        link(db, b, ids["sponsor"], "comment")
        db.run("UPDATE sites SET held = 1 WHERE id = ?", ids["held"])
        for name, hidden, approved in (("hidden", 1, 0), ("in", 0, 1)):
            said = {"starred": 0, "note": "", "added": "[]", "removed": "[]"}
            db.insert("curation", site=ids[name], hidden=hidden, approved=approved, **said)
        assert [(site["domain"], friends) for site, friends in candidates.best(db, 9)] == [
            ("liked.test", ["a.test", "b.test"]),
            ("fresh.test", ["a.test"]),
            ("old.test", ["a.test"]),
            ("sponsor.test", []),
        ]
        assert [site["domain"] for site, _ in candidates.best(db, 1, offset=2)] == ["old.test"]
    shown = project.run("candidates", "--limit", 1)
    assert "A friend of a.test, b.test" in shown.stdout and "Last posted 2" in shown.stdout
    assert "1 of 4" in shown.stderr and "seeds stand in" in shown.stderr

    with project.database() as db:
        entry = {"address": "b.test", "name": "", "description": "", "tags": "[]"}
        db.insert("members", site=b, place=1, named=1, **entry)
        db.run("UPDATE sites SET member = 1 WHERE id = ?", b)
    lines = map(json.loads, project.run("candidates", "--json").stdout.splitlines())
    friends = {line["domain"]: line["friend_of"] for line in lines}
    assert friends["liked.test"] == ["b.test"] and friends["a.test"] == friends["old.test"] == []
