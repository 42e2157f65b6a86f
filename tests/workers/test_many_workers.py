"""Several processes on one crawl."""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from subprocess import PIPE, Popen, TimeoutExpired

import psutil
import pytest

from aggregator.net.fetcher import Pace
from aggregator.net.messages import Query
from aggregator.net.network import Network
from aggregator.settings import ITEM_PIPELINES
from aggregator.store.directory.search import search
from aggregator.urls import parse_url
from tests.support.large_web import grow, results
from tests.support.postgres import PASSWORD, on_postgres
from tests.support.project import Project, wait_until
from tests.support.web import Answer, Gauge, page


def start_workers(stack, project, count, **arguments):
    command = project.crawl_command("s0.test", **arguments)
    workers = [stack.enter_context(project.start(*command)) for _ in range(count)]
    for worker in workers:
        stack.callback(worker.kill)
    return workers


def finish(workers):
    for worker in workers:
        stdout, stderr = worker.communicate(timeout=120)
        assert worker.returncode == 0, stderr
        assert PASSWORD not in stdout + stderr
        yield stdout


def hold_the_seed_until(web, project, workers, *, visits_each=8):
    """With no bound on its visits, a worker that keeps up may take every site."""
    project.settings["CONCURRENT_REQUESTS"] = visits_each
    home = web.routes["s0.test"]["/"]

    def held(_):
        wait_until(lambda: len(project.sql("SELECT id FROM workers")) == workers)
        time.sleep(0.5)  # for each to hear of the others
        return home

    web.add("s0.test", {"/": held})


@pytest.mark.both_databases
def test_workers_share_the_sites_the_count_and_the_load(web, project):
    robots = Gauge("", 0.03)
    grow(web, 400)
    for routes in web.routes.values():
        routes["/robots.txt"] = robots
    hold_the_seed_until(web, project, 3)
    with ExitStack() as stack:
        summaries = list(finish(start_workers(stack, project, 3, max_sites=300)))
    assert len(project.sites) == len(web.asked(path="/")) == 300
    assert sum("Listed 0 new" not in summary for summary in summaries) > 1
    assert robots.most <= 8


@pytest.mark.both_databases
def test_more_workers_than_an_address_has_turns(web, project):
    slow = Gauge(page("slow"), 0.2)
    web.site("s0.test", *(f"t{n}.test" for n in range(60)))
    web.add("*", {"/": slow, "/robots.txt": slow})
    hold_the_seed_until(web, project, 12, visits_each=3)
    project.crawl("s0.test", workers=12)
    assert len(project.sites) == 61
    assert 4 < slow.most <= 8
    assert project.sql("SELECT count(*) FROM tickets") == [(0,)]


def test_a_platforms_crawl_delay_holds_from_worker_to_worker(web, project):
    def then(n):
        """The worker that finds these takes the slow one, and leaves the user to another."""
        return web.anchors(f"slow{n}.test") + f'<a href="{web.url(host, f"/u{n}")}">→</a>'

    host, users = "www.cnblogs.com", [f"/u{n}" for n in range(6)]
    web.add(host, {user: page(user, then((n + 1) % 6)) for n, user in enumerate(users)})
    web.add(host, {"/robots.txt": "User-agent: *\nCrawl-delay: 0.7"})
    for n in range(6):  # were they alike, a user's blog could be read again as a control
        web.add(f"slow{n}.test", {"/": Answer(page(f"slow {n}"), delay=0.5)})
    web.add("s0.test", {"/": page("seed", then(0))})
    hold_the_seed_until(web, project, 2, visits_each=1)
    project.crawl("s0.test", workers=2)
    times = [hit.time for hit in web.hits if hit.path in users]
    assert len(times) == len(users)
    assert min(after - before for before, after in pairwise(times)) >= 0.7


def test_taking_over_a_host_again_and_again_holds_up_nobody(web, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    web.site("a.test")
    url = parse_url(web.url("a.test"))

    async def fetch():
        async with Network(dns_servers=[web.dns_server], pace=Pace(delay=0.2)).fetcher(
            bool
        ) as fetcher:
            fetching = asyncio.create_task(fetcher.fetch(Query(url)))
            while not fetching.done():
                fetcher.take_over(url)
                await asyncio.sleep(0.01)
            return fetching.result()

    assert asyncio.run(asyncio.wait_for(fetch(), 20)).ok


def test_extra_workers_keep_to_the_users_settings(web, project):
    slow = Gauge(page("slow"), 0.2)
    web.site("s0.test", *(f"t{n}.test" for n in range(12)))
    web.add("*", {"/": slow})
    hold_the_seed_until(web, project, 2, visits_each=1)
    project.crawl("s0.test", workers=2)
    assert slow.most <= 2


@pytest.mark.both_databases
def test_a_killed_workers_sites_go_to_the_others(web, project, tmp_path_factory):
    grow(web, 200, delay=0.03)
    alone = Project(tmp_path_factory.mktemp("alone"), web)
    alone.crawl("s0.test")
    hold_the_seed_until(web, project, 2)
    web.hits.clear()
    with ExitStack() as stack:
        first, second = start_workers(stack, project, 2)
        wait_until(lambda: web.hits)
        wait_until(
            lambda: (
                len(project.sql("SELECT DISTINCT worker FROM sites WHERE state = 'claimed'")) == 2
            )
        )
        first.kill()
        list(finish([second]))
    assert results(project) == results(alone)


@on_postgres
def test_a_database_restart_is_survived(web, project, postgres):
    grow(web, 300, delay=0.02)
    hold_the_seed_until(web, project, 2)
    with ExitStack() as stack:
        workers = start_workers(stack, project, 2)
        wait_until(lambda: len(web.hits) > 150)
        postgres.stop()
        time.sleep(2)
        postgres.start()
        list(finish(workers))
    assert len(project.sites) == len(web.asked(path="/")) == 300


@pytest.mark.parametrize("url", ["postgresql://me:{}@127.0.0.1:{}/none", "postgresql://me:{}%zz@[x:{}", "postgresql://127.0.0.1:{1}/x?password={0}", "mysql://me:{}@127.0.0.1:{}", "postgresql://me@corp:{}@127.0.0.1:{}/x", "postgresql://me:1/{}@127.0.0.1:{}/x", "postgresql://me:a@{}@127.0.0.1:{}/x", "postgresql://me:{}", "postgresql://127.0.0.1:{1}/x?password=a@{0}", "postgresql://127.0.0.1:{1}/x?password=a&{0}", "postgresql://127.0.0.1:{1}/x?sslpassword={0}"])  # fmt: skip
def test_the_password_reaches_no_log(project, postgres, url):
    project.settings["AGGREGATOR_DATABASE"] = url.format(PASSWORD, postgres.port)
    with project.start(*project.crawl_command("a.test"), "-LDEBUG") as crawl:
        shown = "".join(crawl.communicate())
    assert "error: " in shown
    assert PASSWORD not in shown


@pytest.mark.parametrize("escaped", ["", "\\", "'\""])
def test_a_url_given_without_its_option_is_not_repeated(project, escaped):
    setting = f"AGGREGATOR_DATABASE=postgresql://me:{PASSWORD}{escaped}@127.0.0.1/x"
    message = project.run("crawl", "domains", setting, status=2).stderr
    assert "AGGREGATOR_DATABASE=postgresql://" in message
    assert PASSWORD not in message


@on_postgres
def test_a_stop_is_heard_while_the_database_is_away(web, project, postgres):
    web.add("s0.test", {"/": web.stall})
    with ExitStack() as stack:
        (worker,) = start_workers(stack, project, 1)
        wait_until(lambda: web.hits)
        postgres.stop()
        stack.callback(postgres.start)
        assert "Waiting for the database" in worker.stderr.readline()
        worker.terminate()
        assert "error: the database" in worker.communicate(timeout=45)[1]


HOLDS_THE_EXPORT = """
import os, signal, sys
from aggregator.store.db import postgres
postgres._SILENT_SECONDS = 2
with postgres.Postgres(sys.argv[1]).exporting():
    print(flush=True)
    sys.stdin.readline()
    os.kill(os.getpid(), signal.SIGSTOP)
"""


@on_postgres
def test_an_export_waits_for_a_living_machine_but_not_for_a_frozen_one(web, project):
    web.site("a.test")
    project.crawl("a.test")
    command = [sys.executable, "-c", HOLDS_THE_EXPORT, project.settings["AGGREGATOR_DATABASE"]]
    with ExitStack() as stack:
        holder = Popen(command, stdin=PIPE, stdout=PIPE, env=project.environment, bufsize=0)
        stack.enter_context(holder)
        stack.callback(holder.kill)
        holder.stdout.readline()
        export = stack.enter_context(project.start("export", "jsonl"))
        stack.callback(export.kill)
        with pytest.raises(TimeoutExpired):
            export.wait(5)
        holder.stdin.write(b"\n")
        assert export.wait(60) == 0


def test_two_different_jobs_do_not_harm_each_other(web, project):
    web.add("a.test", {"/": Answer(page("a", '<a href="/1">1</a>'), delay=3), "/1": page("one")})
    web.site("b.test")
    with project.start(*project.crawl_command("a.test", pages=5, depth=0)) as slow:
        wait_until(lambda: web.hits)
        assert "Listed 1 new site" in project.crawl("b.test", depth=0).stdout
        assert "Listed 1 new site" in slow.communicate()[0]
    assert len(project.lines("pages.jsonl")) == len(web.hits) - 2 == 3


def test_workers_of_one_command(web, project):
    grow(web, 400, delay=0.01)
    hold_the_seed_until(web, project, 3)
    result = project.run(
        *project.crawl_command("s0.test", workers=3, max_sites=350), "-O", "items.jsonl"
    )
    assert (result.stdout.count("Listed"), result.stderr) == (1, "")
    assert "Listed 350 new sites" in result.stdout
    fed = [
        json.loads(line)["domain"]
        for line in (project.folder / "items.jsonl").read_text().splitlines()
    ]
    assert sorted(fed) == sorted(project.sites)
    assert len(web.asked(path="/")) == 350


DIES_AFTER_STORING = """
import os, signal, sys

class Dying:
    stored = 0

    def process_item(self, item):
        print("talking to myself")
        self.stored += 1
        if self.stored == 10 and sys.argv[0].endswith("process.py"):
            os.kill(os.getpid(), signal.SIGKILL)
        return item
"""


def test_the_feed_and_the_count_outlive_a_killed_extra_worker(web, project):
    grow(web, 400, delay=0.01)
    hold_the_seed_until(web, project, 2)
    (project.folder / "mine.py").write_text(DIES_AFTER_STORING)
    project.settings["ITEM_PIPELINES"] = json.dumps({**ITEM_PIPELINES, "mine.Dying": 500})
    result = project.run(*project.crawl_command("s0.test", workers=2), "-O", "items.json")
    assert "A worker has ended early" in result.stderr
    assert "Listed 400 new sites" in result.stdout
    fed = json.loads((project.folder / "items.json").read_text())
    assert sorted(site["domain"] for site in fed) == sorted(project.sites)


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_extra_workers_end_with_the_first(web, project, stop):
    web.add("s0.test", {"/": web.stall})
    with project.start(*project.crawl_command("s0.test", workers=2)) as crawl:
        wait_until(lambda: web.hits and len(project.sql("SELECT id FROM workers")) == 2)
        assert psutil.Process(crawl.pid).children()
        getattr(crawl, stop)()
        crawl.communicate(timeout=15)  # ends when the last process has closed its stderr
    assert "running" not in project.run("status").stdout


def test_a_sqlite_crawl_moves_into_postgresql_whole(web, project, postgres):
    grow(web, 60)
    project.crawl("s0.test", max_sites=30, ignore="s59.test")
    project.run("curate", "star", "s1.test")
    commands = [("status",), ("search", "围棋"), ("similar", "s2.test"), ("why", "s25.test")]
    before = results(project), project.sites, [project.run(*words).stdout for words in commands]
    url = postgres.new_database()
    assert PASSWORD not in project.run("migrate", url).stdout
    assert "already holds a crawl" in project.run("migrate", url, status=2).stderr
    project.settings |= {"AGGREGATOR_DATABASE": url, "AGGREGATOR_OUTPUT": "elsewhere"}
    project.output = project.folder / "elsewhere"
    project.run("rerank")
    assert (
        results(project),
        project.sites,
        [project.run(*words).stdout for words in commands],
    ) == before
    project.crawl()
    assert len(project.sites) == len(web.asked(path="/")) == 59


@pytest.mark.both_databases
def test_many_can_catch_the_index_up_at_once(web, project):
    grow(web, 100)
    project.crawl("s0.test")
    project.sql(
        "INSERT INTO unindexed (site) SELECT site FROM listings, (SELECT 1 FROM sites LIMIT 7) AS times"
    )

    def find(_):
        with project.database() as db:
            return [hit.site["domain"] for hit in search(db, "n77")]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(find, range(3))) == [["s77.test"]] * 3
    assert project.sql("SELECT count(*) FROM unindexed") == [(0,)]
