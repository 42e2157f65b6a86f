"""`scrapy health` and `scrapy changes`, and what the other commands say of a keeper's list."""

import json
import signal
import time

import pytest

from tests.support.web import Answer, page, redirect

QUEUE = "SELECT domain, state, at, priority FROM sites ORDER BY id"
PROSE = "我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在这里。" * 4
FEED = '<link rel="alternate" type="application/rss+xml" href="/feed">'


def enrol(web, project, *hosts, **arguments):
    (project.folder / "list.txt").write_text("".join(f"{web.url(host)}\n" for host in hosts))
    return project.crawl(members="list.txt", **arguments).stdout


def report(project, *more):
    lines = project.run("health", "--json", *more).stdout.splitlines()
    return {line["domain"]: line for line in map(json.loads, lines)}


@pytest.mark.both_databases
def test_a_check_reports_on_every_member(web, project):
    hosts = ["fine.test", "feed.test", "wall.test", "down.test", "old.test", "hidden.test"]
    for host in hosts:
        web.site(host, title=f"{host[:3]} 的博客", text=PROSE)
    enrol(web, project, *hosts)
    project.run("curate", "hide", "hidden.test")
    web.site("fine.test", "me.test", title="fin 的博客", text=PROSE)
    web.site("feed.test", title="fee 的博客", text=PROSE, head=FEED)
    web.add("feed.test", {"/feed": Answer(status=404)})
    web.add("wall.test", {"/": Answer(page("Just a moment..."), 403)})
    web.add("down.test", {"/": Answer(status=404)})
    web.add("new.test", web.routes["old.test"])
    web.add("old.test", {"/": redirect(web.url("new.test"))})

    found = report(project, "--me", "me.test")
    assert {domain: (site["status"], site["links_back"]) for domain, site in found.items()} == {
        "fine.test": ("ok", True),
        "feed.test": ("ok", False),
        "wall.test": ("ok", None),
        "down.test": ("failing", None),
        "old.test": ("moved", False),
    }
    assert "couldn't check" in found["wall.test"]["detail"]
    assert "feed" in found["feed.test"]["detail"] and "new.test" in found["old.test"]["detail"]
    assert project.sites["new.test"]["member"] and project.sites["down.test"]["status"] == "failing"
    assert not web.asked("me.test")

    changes = project.run("changes", "--json").stdout
    events = {(line["domain"], line["change"]) for line in map(json.loads, changes.splitlines())}
    assert ("old.test", "moved") in events and "hidden.test" not in changes
    assert project.run("changes", "--since", "2999-01-01").stdout.startswith("No changes since")
    assert "on your list as old.test" in project.run("why", "new.test").stdout


def test_a_check_leaves_the_crawl_as_it_was(web, project):
    web.site("a.test", "b.test", "c.test")
    web.site("b.test")
    assert "Stopped at max_sites, with 2 sites" in project.crawl("a.test", max_sites=1).stdout
    assert "stopped at its max_sites" in project.run("status").stdout
    project.sql("UPDATE runs SET finished = 0, remaining = 5")
    before = project.sql(QUEUE), project.sql("SELECT * FROM runs")
    web.site("a.test", "b.test", "later.test", text="新的文字")
    web.hits.clear()
    assert project.run("health").stdout.startswith("# Health of 1 site")
    assert (project.sql(QUEUE), project.sql("SELECT * FROM runs")) == before
    assert {hit.host for hit in web.hits} == {"a.test"}
    assert "later.test" in project.sites["a.test"]["links"]


def test_a_list_that_is_mostly_parked_is_no_login_page(web, project):
    hosts = ["fine.test", "a.test", "b.test", "c.test", "d.test"]
    for host in hosts:
        web.site(host, title=f"{host[0]} 的博客", text=PROSE)
    enrol(web, project, *hosts)
    web.site("market.test", title="This domain is for sale")
    for host in hosts[1:]:
        web.add(host, {"/": redirect(web.url("market.test"), 302)})
    found = report(project)
    assert [domain for domain in hosts if found[domain]["status"] == "ok"] == ["fine.test"]


def test_no_report_comes_without_a_network_or_of_a_check_cut_short(web, project):
    web.site("a.test")
    web.site("b.test")
    enrol(web, project, "a.test", "b.test")
    before = project.sql(QUEUE)
    web.add("b.test", {"/": web.stall})
    web.hits.clear()
    with project.start("health") as check:
        while check.poll() is None and not web.asked("b.test", "/"):
            time.sleep(0.05)
        assert "running" not in project.run("status").stdout
        project.crawl(max_sites=1)  # beside it
        check.send_signal(signal.SIGTERM)
        stdout, stderr = check.communicate(timeout=60)
    assert (check.returncode, stdout) == (1, "") and "cut short" in stderr
    web.routes.clear()
    done = project.run("health", status=1)
    assert not done.stdout and "No site was marked dead" in done.stderr
    assert project.sql(QUEUE) == before
    assert {site["status"] for site in project.sites.values()} == {"ok"}


def test_a_check_starts_no_crawl(project):
    assert "there is no crawl" in project.run("health", status=2).stderr
    assert not project.output.exists()


def test_summaries_count_every_failure_and_tell_of_members(web, project):
    dead = [f"dead{n}.test" for n in range(6)]
    web.site("a.test", "friend.test")
    web.site("b.test")
    web.site("friend.test")
    first = enrol(web, project, "a.test", "b.test", *dead)
    assert "and 3 more, 6 in all" in first and "8 members: 8 added, 0 ended" in first
    assert "Members not listed: 6 of 8" in first
    web.add("b.test", {"/": Answer(status=404)})
    second = enrol(web, project, "a.test", "b.test")
    assert "its record is kept: b.test" in second and "left out" not in second
    assert "0 added, 6 ended" in second
    assert "no seed could be read (b.test" in project.crawl("b.test", status=1).stderr
    assert "2 members" in project.run("status").stdout
    assert "not published unless you approve" in project.run("why", "friend.test").stdout
