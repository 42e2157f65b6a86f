"""Both spiders as jobs of a real scrapyd, from the zipped egg."""

import json
import threading
from zipfile import ZipFile

import pytest

from aggregator.system import cores
from tests.support.checkout import package_files, serve_csdn
from tests.support.large_web import grow, results
from tests.support.postgres import PASSWORD, on_postgres
from tests.support.project import ROOT, Project, running, wait_until
from tests.support.scrapyd import Scrapyd


@pytest.fixture
def scrapyd(project, tmp_path_factory):
    server = Scrapyd(project, tmp_path_factory.mktemp("checkout"))
    try:
        server.deploy(1)
        yield server
    finally:
        server.stop()


def hold(web, *hosts):
    """These answer once the returned event is set."""
    released = threading.Event()
    for host in hosts:
        home = web.routes[host]["/"]
        web.add(host, {"/": lambda _, home=home: released.wait(120) and home})
    return released


def test_plans_run_from_the_egg(web, project, scrapyd):
    with ZipFile(project.folder / "eggs/aggregator/1.egg") as egg:
        assert package_files(scrapyd.checkout) <= set(egg.namelist())
    url = serve_csdn(web)
    plan = json.loads((ROOT / "plans/csdn.json").read_text())
    plan["header"]["uri"] = url
    packaged = scrapyd.schedule("plan", plan="csdn.json", url=url)
    inline = scrapyd.schedule("plan", "AGGREGATOR_OUTPUT=other", plan=json.dumps(plan))
    wrong = scrapyd.schedule("plan", plan="csnd.json")
    for job, path in [(packaged, "output/plans/csdn.jsonl"), (inline, "other/plans/plan-")]:
        assert f"1 harvest from 1 page: {path}" in scrapyd.finish(job)
        assert "共12页" in str(scrapyd.items(job))
    assert "did you mean 'csdn.json'?" in scrapyd.finish(wrong)


def test_a_cancel_and_a_redeploy_lose_nothing(web, project, scrapyd):
    grow(web, 250)
    released = hold(web, "s249.test")
    first = scrapyd.schedule("domains", "AGGREGATOR_TOKENIZER=jieba", seeds=web.url("s0.test"))
    wait_until(lambda: len(web.asked(path="/")) == 250)
    if cores() > 1:
        parser = running("crawl.helper", scrapyd.process(first).pid)
        wait_until(lambda: parser.memory_info().rss > 2**26)  # it has loaded the dictionary
    scrapyd.cancel(first)
    log = scrapyd.finish(first)
    assert "starts the domains spider" in log
    assert f"Stopped after listing {len(project.sites)} new sites" in log
    assert "scrapy crawl" not in log
    assert "does not apply" not in log
    released.set()
    scrapyd.deploy(2)
    second = scrapyd.schedule("domains")
    assert "In all: 250 listed" in scrapyd.finish(second)
    fed = [item["domain"] for job in (first, second) for item in scrapyd.items(job)]
    assert sorted(fed) == sorted(project.sites)


def test_two_jobs_at_once_one_with_two_workers(web, project, scrapyd):
    grow(web, 120, delay=0.01)
    web.site("other.test")
    released = hold(web, "s0.test", "other.test")
    pool = scrapyd.schedule("domains", seeds=web.url("s0.test"), workers=2)
    single = scrapyd.schedule("domains", seeds=web.url("other.test"), depth=0)
    wait_until(lambda: web.hits and len(project.sql("SELECT id FROM workers")) == 3)
    released.set()
    assert "Listed 120 new sites" in scrapyd.finish(pool)
    assert "Listed 1 new site" in scrapyd.finish(single)
    assert len(scrapyd.items(pool)) == 120
    assert len(project.sites) == 121


@on_postgres
def test_three_jobs_one_killed_end_as_a_single_process(web, project, scrapyd, tmp_path_factory):
    grow(web, 200, delay=0.05)
    alone = Project(tmp_path_factory.mktemp("alone"), web)
    alone.crawl("s0.test")
    released = hold(web, "s2.test", "s3.test")
    web.hits.clear()

    def schedule():
        return scrapyd.schedule("domains", "DOWNLOAD_TIMEOUT=120", seeds=web.url("s0.test"))

    killed = schedule()  # first, so that it dies with unfinished sites
    wait_until(lambda: web.asked("s2.test", "/") and web.asked("s3.test", "/"))
    others = [schedule(), schedule()]
    wait_until(lambda: len(project.sql("SELECT id FROM workers")) == 3)
    scrapyd.cancel(killed, signal="KILL")
    assert "Listed" not in scrapyd.finish(killed)
    released.set()
    for job in others:
        assert "In all: 200 listed" in scrapyd.finish(job)
    assert results(project) == results(alone)
    assert len(web.asked("s2.test", "/")) == 2
    logs = list(project.folder.rglob("*.log"))
    assert len(logs) == 4
    assert not any(PASSWORD in log.read_text() for log in logs)
