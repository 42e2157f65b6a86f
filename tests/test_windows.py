"""Windows, by simulation."""

import json
import sys

import psutil
import pytest

from aggregator.system import quote
from tests.support.large_web import grow
from tests.support.project import wait_until
from tests.support.web import page

LOOP = "tests.support.windows.LoopWithoutSubprocesses"


def hold(project, *names):
    project.settings["EXTENSIONS"] = '{"tests.support.windows.OpenFiles": 0}'
    (project.folder / "held").write_text("\n".join(names), "utf-8")


def test_open_files_stop_no_crawl_and_are_written_once_closed(web, project):
    web.site("a.test", "stalls.test", text="围棋，园艺")
    web.add("stalls.test", {"/": web.stall})
    project.settings["DOWNLOAD_TIMEOUT"] = 3600
    hold(project, "sites.jsonl", "围棋.md")
    with project.start(*project.crawl_command("a.test")) as crawl:
        try:
            wait_until((project.output / "pages.jsonl").exists)
            wait_until((project.output / "keywords/园艺.md").exists)
            assert project.topics == {"园艺"}
            hold(project)
            wait_until((project.output / "sites.jsonl").exists)
        finally:
            crawl.terminate()
        assert crawl.communicate()[1] == ""
    assert (crawl.returncode, project.topics) == (0, {"围棋", "园艺"})


def test_a_file_that_stays_open_is_reported(web, project):
    web.site("a.test", text="围棋")
    hold(project, "index.md")
    assert "index.md is out of date" in project.crawl("a.test", status=1).stderr
    assert list(project.sites) == ["a.test"]
    hold(project)
    project.crawl("a.test")
    assert "围棋" in (project.output / "index.md").read_text()


def test_a_harvest_is_kept_beside_an_open_file(web, project):
    web.site("a.test")
    tracks = [{"css": "title", "recycle": True}]
    plan = {"header": {"uri": web.url("a.test")}, "tracks": tracks}
    (project.folder / "p.json").write_text(json.dumps(plan))
    hold(project, "p.jsonl")
    assert "p,new.jsonl" in project.run("crawl", "plan", "-aplan=p.json", status=1).stderr
    assert len(project.lines("plans/p,new.jsonl")) == 1


def test_workers_and_the_browser_on_a_loop_without_subprocesses(web, project, chromium):
    script = "<div id=app></div><script>app.innerHTML = '围棋'; 0 && 0</script>"
    web.add("a.test", {"/": page("甲", script)})
    project.settings |= {"ASYNCIO_EVENT_LOOP": LOOP, "AGGREGATOR_RENDER": "always"}
    assert "worker" not in project.crawl("a.test", workers=2).stderr
    assert project.sites["a.test"]["rendered"]


def test_the_helper_process_on_a_loop_without_subprocesses(web, project):
    grow(web, 200, delay=0.05)
    project.settings["ASYNCIO_EVENT_LOOP"] = LOOP
    with project.start(*project.crawl_command("s0.test")) as crawl:
        wait_until(lambda: web.hits)
        wait_until(psutil.Process(crawl.pid).children)
        stderr = crawl.communicate()[1]
    assert (crawl.returncode, stderr, len(project.sites)) == (0, "", 200)


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r".venv\Scripts\scrapy", r".venv\Scripts\scrapy"),
        ("C:\\My Blogs\\", '"C:\\My Blogs\\\\"'),
        ("a&b", '"a&b"'),
        ('say "a|b"', '"say ""a|b"""'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_its_shell(monkeypatch, word, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    assert quote(word) == typed
