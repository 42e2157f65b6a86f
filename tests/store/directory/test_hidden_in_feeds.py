"""Scrapy's feeds and skipped.jsonl name no hidden site."""

import json

from aggregator.export.directory import Directory
from aggregator.store.directory import listings
from aggregator.store.directory.curate import curate
from tests.support.serving import fill


def test_a_feed_has_no_hidden_site(project, web):
    web.site("a.test", "hidden.test", title="胶片笔记")
    web.site("hidden.test", "c.test", title="厨房日记")
    web.site("c.test", "hidden.test", title="围棋小站")
    project.crawl("a.test", max_sites=1)
    with project.database() as db:
        curate(db, "hidden.test", "hide")
    project.run(*project.crawl_command(max_sites=9, workers=2), "-O", "items.jsonl")
    feed = (project.folder / "items.jsonl").read_text()
    (item,) = map(json.loads, feed.splitlines())
    assert (item["domain"], item["found_on"], item["links"]) == ("c.test", None, [])
    with project.database() as db:
        assert listings.count_marked(db, "hidden") == 1


def test_no_reason_names_a_hidden_site(project):
    reasons = ["redirects to h.test: HTTP 404", "ignored (h.test)", "redirects to oh.test"]
    fill(project, {"domain": "h.test"}, *({"domain": f"{n}.test"} for n in range(3)))
    with project.database() as db:
        curate(db, "h.test", "hide")
        for site, reason in enumerate(reasons, 2):
            listings.unlist(db, site)
            db.run("UPDATE sites SET reason = ? WHERE id = ?", reason, site)
        Directory(db, project.output).refresh()
    lines = (project.output / "skipped.jsonl").read_text().splitlines()
    assert [json.loads(line)["reason"] for line in lines] == reasons[2:]
