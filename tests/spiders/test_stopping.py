"""A crawl that Scrapy's engine stops blames no site for that."""

import json
import signal

import pytest

from aggregator.settings import ITEM_PIPELINES
from tests.support.project import wait_until
from tests.support.web import Answer

MINE = """
import asyncio
from scrapy.exceptions import CloseSpider

class Closing:
    def process_request(self, request):
        if "//b.test" in request.url:
            raise CloseSpider("out of credit")

class ClosingAtOnce:
    def process_response(self, request, response):
        raise CloseSpider("out of credit")

class Files:
    def process_item(self, item):
        item["file_urls"] = [item["url"] + "file"]
        return item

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


def test_a_middleware_may_close_a_plans_spider_and_its_reason_is_masked(web, project):
    web.site("a.test", "b.test")
    project.environment["AGGREGATOR_VAR_TOKEN"] = "credit"
    follow = {"link": "a", "fields": {"title": {"css": "title"}}}
    track = {"css": "body", "fields": {"text": {}}, "follow": follow}
    plan = {"header": {"uri": web.url("a.test"), "params": {"k": "${token}"}}, "tracks": [track]}
    (project.folder / "p.json").write_text(json.dumps(plan))
    project.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.Closing": 500})
    said = project.run("crawl", "plan", "-aplan=p.json", status=1).stderr
    assert said.endswith("out of ***\n")
    assert not list(project.output.glob("plans/p.*"))


@pytest.mark.parametrize("slow", ["/", "/file"])
def test_a_second_signal_costs_no_item_and_no_file(web, project, command, slow):
    web.add("a.test", {"/file": "file"})
    web.add("a.test", {slow: Answer(web.routes["a.test"][slow], delay=2)})
    pipelines = {"mine.Files": 1, "scrapy.pipelines.files.FilesPipeline": 2}
    project.settings |= {
        "DOWNLOADER_MIDDLEWARES": json.dumps({"mine.Watching": 500}),
        "ITEM_PIPELINES": json.dumps(ITEM_PIPELINES | pipelines),
        "FILES_STORE": "files",
    }
    with project.start(*command) as crawl:
        try:
            wait_until(lambda: web.asked(path=slow))
            crawl.send_signal(signal.SIGINT)
            crawl.send_signal(signal.SIGTERM)
            said = crawl.communicate(timeout=60)[1]
        finally:
            crawl.kill()
    assert "Traceback" not in said, said
    project.run(*command)
    (item,) = project.lines("plans/p.jsonl" if "plan" in command else "sites.jsonl")
    assert len(item["files"]) == 1


def test_the_reason_is_told_if_the_spider_is_closed_before_it_begins(web, project, command):
    project.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.ClosingAtOnce": 500})
    assert "out of credit" in project.run(*command, status=1).stderr.splitlines()[-1]
    assert not web.hits


def test_a_close_that_is_marked_as_an_error_fails_the_run(project, command):
    pipelines = {"mine.Failing": 1, "aggregator.pipelines.ExportPipeline": 400}
    project.settings["ITEM_PIPELINES"] = json.dumps(pipelines)
    assert "closespider_mine" in project.run(*command, status=1).stderr.splitlines()[-1]
    assert not (project.output / "plans" / "p.jsonl").exists()
