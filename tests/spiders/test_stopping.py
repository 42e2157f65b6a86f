"""A crawl that Scrapy's engine stops blames no site for that."""

import json
import signal

import pytest

from tests.support.project import wait_until

MINE = """
import asyncio
from scrapy.exceptions import CloseSpider

class Closing:
    def process_request(self, request):
        if "//b.test" in request.url:
            raise CloseSpider("out of credit")

class Watching:
    def process_response(self, request, response):
        return response

class Failing:
    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def process_item(self, item):
        closing = self.crawler.engine.close_spider_async(reason="closespider_mine", error=True)
        self.task = asyncio.create_task(closing)
        return item
"""


@pytest.fixture(autouse=True)
def mine(project):
    (project.folder / "mine.py").write_text(MINE)


def test_a_middleware_may_close_the_spider(web, project):
    web.site("a.test", "b.test")
    web.site("b.test")
    project.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.Closing": 500})
    assert "out of credit" in project.crawl("a.test", status=1).stderr.splitlines()[-1]
    assert not project.skipped
    del project.settings["DOWNLOADER_MIDDLEWARES"]
    project.crawl()
    assert set(project.sites) == {"a.test", "b.test"}


def test_a_middleware_may_close_a_plans_spider(web, project):
    web.site("a.test", "b.test")
    follow = {"link": "a", "fields": {"title": {"css": "title"}}}
    track = {"css": "body", "fields": {"text": {}}, "follow": follow}
    plan = {"header": {"uri": web.url("a.test")}, "tracks": [track]}
    (project.folder / "p.json").write_text(json.dumps(plan))
    project.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.Closing": 500})
    said = project.run("crawl", "plan", "-aplan=p.json", status=1).stderr
    assert "out of credit" in said.splitlines()[-1]
    assert not list(project.output.glob("plans/p.*"))


def stop_twice(web, project, command):
    """Once its page is under way in the engine, which drops it on the second signal."""
    web.add("a.test", {"/": web.stall})
    project.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.Watching": 500})
    with project.start(*command) as crawl:
        try:
            wait_until(lambda: web.asked(path="/"))
            crawl.send_signal(signal.SIGINT)
            crawl.send_signal(signal.SIGTERM)
            said = crawl.communicate(timeout=60)[1]
        finally:
            crawl.kill()
    assert "Traceback" not in said, said
    return crawl.returncode, said


def test_a_second_signal_costs_no_site_and_no_row(web, project, command):
    status, said = stop_twice(web, project, command)
    if "plan" in command:
        assert status == 1
        assert "stopped before the end" in said
    else:
        assert status == 0
        assert not project.skipped
    web.site("a.test", text="<p>one")
    project.run(*command, "-O", project.output / "items.jl")
    assert [item["url"] for item in project.lines("items.jl")][:1] == [web.url("a.test")]


def test_a_second_signal_ends_the_wait_for_a_list_of_members(web, project):
    status, said = stop_twice(web, project, project.crawl_command(members=web.url("a.test")))
    assert status
    assert "the crawl was stopped" in said


def test_a_close_that_is_marked_as_an_error_fails_the_run(project, command):
    pipelines = {"mine.Failing": 1, "aggregator.pipelines.ExportPipeline": 400}
    project.settings["ITEM_PIPELINES"] = json.dumps(pipelines)
    assert "closespider_mine" in project.run(*command, status=1).stderr.splitlines()[-1]
    assert not (project.output / "plans" / "p.jsonl").exists()
