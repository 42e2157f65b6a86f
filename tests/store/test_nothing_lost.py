"""Kills, signals, full disks and networks that drop."""

import json
import random
import resource
import signal
import time
from collections import Counter

import pytest

from aggregator.export.markdown import SIGNATURE
from tests.support.large_web import TOPICS, grow, results
from tests.support.project import Project, is_alive, running, wait_until


def assert_no_half_files(project):
    for path in project.output.rglob("*.md"):
        assert path.read_text().endswith(SIGNATURE)
    for path in project.output.glob("*.jsonl"):
        assert all(json.loads(line) for line in path.read_text().splitlines())


@pytest.mark.both_databases
def test_kills_change_nothing(web, project, tmp_path_factory):
    grow(web, 400)
    unbroken = Project(tmp_path_factory.mktemp("unbroken"), web)
    unbroken.crawl("s0.test", max_sites=0)
    web.hits.clear()
    choose, finished = random.Random(len(project.settings)), {}
    for _ in range(12):
        enough = len(web.hits) + choose.randrange(1, 160)
        with project.start(*project.crawl_command("s0.test", max_sites=0)) as crawl:
            wait_until(lambda: len(web.hits) >= enough or crawl.poll() is not None)  # noqa: B023
            time.sleep(choose.random() / 20)
            crawl.kill()
        assert_no_half_files(project)
        asked = Counter(hit.host for hit in web.asked(path="/"))
        for (domain,) in project.sql("SELECT domain FROM sites WHERE state = 'done'"):
            finished.setdefault(domain, asked[domain])
    project.crawl("s0.test", max_sites=0)
    assert results(project) == results(unbroken)
    asked = Counter(hit.host for hit in web.asked(path="/"))
    assert finished
    assert {domain: asked[domain] for domain in finished} == finished


def test_a_kill_during_an_export_is_made_good(web, project):
    grow(web, 300)
    with project.start(*project.crawl_command("s0.test")) as crawl:
        wait_until(lambda: any((project.output / "keywords").glob("*")))
        crawl.kill()
    assert_no_half_files(project)
    project.crawl("s0.test")
    words = {word for site in project.sites.values() for word in site["title_words"]}
    assert project.topics == words | set(TOPICS)


@pytest.mark.both_databases
def test_the_same_command_finishes_what_was_left_of_max_sites(web, project):
    grow(web, 400, delay=0.02)
    with project.start(*project.crawl_command("s0.test", max_sites=300)) as crawl:
        helper = wait_until(lambda: running("crawl.helper", crawl.pid))
        crawl.kill()
    wait_until(lambda: not is_alive(helper))
    assert "Continuing the unfinished crawl" in project.crawl("s0.test", max_sites=300).stderr
    assert len(project.sites) == 300


def test_the_parsing_process_changes_no_result_and_may_die(web, project):
    grow(web, 400, delay=0.03)
    with project.start(*project.crawl_command("s0.test")) as crawl:
        wait_until(lambda: len(web.asked(path="/")) > 330)
        running("crawl.helper", crawl.pid).kill()
        crawl.communicate()
    assert len(project.sites) == 400
    assert "0 of 400 sites changed" in project.run("rerank").stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_files_are_refreshed_on_the_way_and_a_signal_waits_for_no_server(web, project, stop):
    web.site("a.test", "stalls.test", text="围棋")
    web.add("stalls.test", {"/": web.stall})
    project.settings["DOWNLOAD_TIMEOUT"] = 3600
    with project.start(*project.crawl_command("a.test")) as crawl:
        try:
            wait_until((project.output / "keywords/围棋.md").exists)
            assert (list(project.sites), project.topics) == (["a.test"], {"围棋"})
        finally:
            crawl.send_signal(stop)
        stdout, stderr = crawl.communicate(timeout=60)
    assert (crawl.returncode, stderr) == (0, "")
    assert "1 listed, 1 queued, 0 skipped" in stdout


def test_a_full_disk_stops_the_crawl_and_it_resumes(web, project):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    grow(web, 150)
    result = project.run(*project.crawl_command("s0.test"), status=1, preexec_fn=little_room)
    assert "error: the database" in result.stderr
    project.crawl("s0.test")
    assert (len(project.sites), project.skipped) == (150, {})


def test_a_network_that_drops_burns_nothing(web, project):
    grow(web, 300, delay=0.02)
    with project.start(*project.crawl_command("s0.test")) as crawl:
        wait_until(lambda: len(web.hits) > 100)
        web.is_down = True
        assert "no site answers any more" in crawl.communicate(timeout=90)[1]
    assert (crawl.returncode, project.skipped) == (1, {})
    web.is_down = False
    project.crawl()
    assert len(project.sites) == 300


def test_a_short_outage_is_waited_out(web, project):
    grow(web, 300, delay=0.02)
    with project.start(*project.crawl_command("s0.test")) as crawl:
        wait_until(lambda: len(web.hits) > 100)
        web.is_down = True
        wait_until(lambda: "HEAD" in web.refused)
        time.sleep(1)
        web.is_down = False
        crawl.communicate(timeout=90)
    assert (crawl.returncode, len(project.sites), project.skipped) == (0, 300, {})


def test_a_site_that_is_down_keeps_its_record_for_days(web, project):
    web.site("a.test", "b.test")
    web.site("b.test", text="围棋")
    project.crawl("a.test")
    del web.routes["b.test"]
    listed = []
    for days in (31, 1.1, 2.1, 4.1):
        project.let_days_pass(days)
        project.crawl()
        listed.append("b.test" in project.sites)
    assert listed == [True, True, True, False]
    assert "围棋" not in project.topics
