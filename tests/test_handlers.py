"""What a Scrapy user adds to the downloader: middlewares, files, slots and the cache."""

import gzip
import json
import re
from itertools import cycle, pairwise

import pytest

from aggregator import limits
from aggregator.settings import ITEM_PIPELINES
from tests.support.project import ROOT
from tests.support.web import Answer, Gauge, page, raw, redirect

MINE = """
from weakref import WeakSet
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse

class Picky:
    def process_request(self, request):
        if "//early." in request.url or request.method == "HEAD" or request.url.endswith("/frame"):
            raise IgnoreRequest
        if "//made." in request.url:
            return HtmlResponse(request.url, body=b"<title>made up</title>")
        if request.url.endswith("/") and ("//sent." in request.url or "//barred." in request.url):
            return request.replace(url=request.url + "other")
        if "//signed." in request.url and "?" not in request.url:
            return request.replace(url=request.url + "?key=1")
        if "//slow." in request.url:
            request.meta["download_timeout"] = 0.2
        if "//long." in request.url:
            request.meta["download_maxsize"] = 30

    def process_response(self, request, response):
        if b"<title>" not in response.body or b"unwanted" in response.body:
            raise IgnoreRequest
        return response

    def process_exception(self, request, exception):
        if "//broken." in request.url:
            raise IgnoreRequest

class Fetching:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.crawler = crawler
        return pipeline

    async def process_item(self, item):
        engine = self.crawler.engine
        response = await engine.download_async(Request(item["url"] + "moved"))
        try:
            await engine.download_async(Request(item["url"] + "long"))
        except Exception as error:
            item["refusal"] = str(error)
        return item | {"json": response.json(), "slots": list(engine.downloader.slots)}

class Weighing:
    def __init__(self):
        self.ignored = WeakSet()

    def process_request(self, request):
        print("kept:", len(self.ignored))

    def process_response(self, request, response):
        if b"unwanted" in response.body:
            self.ignored.add(response)
            raise IgnoreRequest
        return response

class Files:
    def process_item(self, item):
        item["file_urls"] = open("urls.txt").read().split()
        return item
"""
IGNORED = "ignored by a downloader middleware"


@pytest.fixture
def picky(project):
    (project.folder / "mine.py").write_text(MINE)
    project.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.Picky": 500})
    return project


def run_plan(project, paths, status=0):
    """Follow a link to each of `paths` on a.test, and give the rows."""
    project.web.add("a.test", {"/": page("a", "".join(f'<p><a href="{p}">x</a>' for p in paths))})
    follow = {"link": "a", "fields": {"title": {"css": "title"}}}
    plan = {"header": {"uri": project.web.url("a.test")}, "tracks": [{"css": "p", "fields": {"text": {}}, "follow": follow}]}  # fmt: skip
    (project.folder / "p.json").write_text(json.dumps(plan))
    project.run("crawl", "plan", "-aplan=p.json", "-O", project.output / "rows.jl", status=status)
    return project.lines("rows.jl")


def test_a_middleware_may_ignore_answer_or_redirect(web, picky):
    names = ["early", "late", "broken", "made", "sent", "barred", "closed", "slow", "long", "set"]
    web.site("a.test", *(f"{name}.test" for name in names), "signed.test", "dead.test")
    web.add("signed.test", {"/": page("signed"), "/robots.txt": redirect("/")})
    web.site("early.test")
    web.site("late.test", text="unwanted")
    web.add("sent.test", {"/other": page("other")})
    web.add("barred.test", {"/other": page("x"), "/robots.txt": "User-agent: *\nDisallow: /other"})
    web.add("closed.test", {"/": page("x"), "/robots.txt": "User-agent: *\nDisallow: /"})
    web.add("slow.test", {"/robots.txt": web.stall})
    web.add("long.test", {"/": "<title>long</title>" + " " * 30 + "<p>unwanted"})
    web.add("set.test", {"/": '<title>set</title><frameset><frame src="/frame"></frameset>'})
    picky.crawl("a.test")
    titles = {site["title"] for site in picky.sites.values()}
    assert titles == {"a.test", "made up", "other", "long", "set", "signed"}
    skipped = picky.skipped
    assert {skipped[f"{name}.test"] for name in ("early", "late", "broken", "barred")} == {IGNORED}
    assert skipped["closed.test"] == "forbidden by robots.txt"
    assert "0.2 seconds" in skipped["slow.test"]
    assert "DNS" in skipped["dead.test"], "an ignored probe is no outage"
    assert not web.asked("early.test")
    assert not web.asked("barred.test", "/other")


def test_an_ignored_site_stays_listed(web, picky):
    web.site("a.test")
    picky.crawl("a.test")
    before = picky.sites
    web.site("a.test", text="unwanted")
    for _ in range(3):
        picky.let_days_pass(40)
        picky.crawl()
    assert len(web.asked(path="/")) == 4
    assert picky.sites == before


def test_an_ignored_page_costs_a_plan_its_details(web, picky):
    web.add("a.test", {"/1": page("unwanted"), "/2": page("two")})
    first, second = run_plan(picky, ["/1", "/2"])
    assert IGNORED in first["error"]
    assert second["fields"]["title"] == "two"


def test_an_ignored_page_is_freed_since_scrapy_waits_for_that(web, picky):
    web.site("a.test", "b.test", "c.test")
    web.site("b.test", text="unwanted")
    web.add("c.test", {"/robots.txt": Answer("", delay=1), "/": page("c")})
    picky.settings["DOWNLOADER_MIDDLEWARES"] = json.dumps({"mine.Weighing": 500})
    said = picky.crawl("a.test").stdout
    assert picky.skipped == {"b.test": IGNORED}
    assert re.findall(r"kept: (\d+)", said)[-1] == "0"


def test_the_cache_does_not_wait_for_an_ignored_page(web, picky):
    moved = Answer(page("moved"), 301, {"Location": "/0"})
    web.add("a.test", {"/0": page("unwanted"), "/1": moved, "/2": moved})
    web.add("a.test", {f"/{n}": page("wanted") for n in range(3, 8)})
    picky.settings |= {
        "DOWNLOADER_MIDDLEWARES": json.dumps({"mine.Picky": 950}),
        "HTTPCACHE_ENABLED": True,
        "HTTPCACHE_DIR": picky.folder / "cache",
    }
    rows = run_plan(picky, [f"/{n}" for n in range(8)])
    assert [bool(row.get("error")) for row in rows] == [True] * 3 + [False] * 5


@pytest.mark.parametrize("follows", [True, False])
def test_files_are_whole_and_guarded(web, project, follows):
    pdf, image = b"%PDF" + bytes(limits.PAGE_BYTES), b"\x89PNG image"
    web.site("a.test")
    web.add("files.test", {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/big.pdf": Answer(pdf, headers={"Content-Type": "application/pdf"}),
        "/a.png": Answer(gzip.compress(image), headers={"Content-Type": "image/png", "Content-Encoding": "gzip"}),
        "/huge": Answer(gzip.compress(bytes(limits.FILE_BYTES + 1), 1), headers={"Content-Encoding": "gzip"}),
        "/cut": Answer("half", headers={"Content-Length": 99, "Connection": "close"}),
        "/half.gz": raw(gzip.compress(pdf)[:999], "Content-Encoding: gzip"),
        "/moved": redirect("/new"), "/new": "moved",
        "/to-private": redirect("/private"), "/private": "private",
        "/to-inside": redirect(web.url("inside.test")),
    })  # fmt: skip
    web.listen("127.0.0.2", web.port)
    web.addresses["inside.test"] = "127.0.0.2"
    web.site("inside.test")
    paths = set(web.routes["files.test"]) - {"/robots.txt", "/new"}
    urls = [*(web.url("files.test", path) for path in paths), web.url("inside.test")]
    (project.folder / "urls.txt").write_text("\n".join(urls))
    (project.folder / "mine.py").write_text(MINE)
    pipelines = {"mine.Files": 1, "scrapy.pipelines.files.FilesPipeline": 2}
    project.settings |= {
        "ITEM_PIPELINES": json.dumps(ITEM_PIPELINES | pipelines),
        "FILES_STORE": "files",
        "MEDIA_ALLOW_REDIRECTS": follows,
    }
    with project.start(*project.crawl_command("a.test")) as process:
        said = process.communicate()[1]  # Scrapy logs a traceback for each file that fails
    assert process.returncode == 0
    stored = {path.read_bytes() for path in project.folder.glob("files/full/*")}
    assert stored == {pdf, image} | ({b"moved"} if follows else set())
    assert "raise DOWNLOAD_MAXSIZE" in said
    assert not web.asked("inside.test")
    assert not web.asked(path="/private")


def test_a_component_downloads_and_no_host_gets_a_slot(web, project):
    data = Answer("[1]", headers={"Content-Type": "application/json"})
    web.add("a.test", {"/": page("a"), "/moved": redirect("/1"), "/1": data, "/long": "x" * 501})
    (project.folder / "mine.py").write_text(MINE)
    project.settings["ITEM_PIPELINES"] = json.dumps(ITEM_PIPELINES | {"mine.Fetching": 350})
    project.settings["DOWNLOAD_MAXSIZE"] = 500
    project.crawl("a.test")
    site = project.sites["a.test"]
    assert (site["json"], site["slots"]) == ([1], ["domains"])
    assert "larger than 500 bytes" in site["refusal"]


def test_the_example_in_the_docs(web, project):
    example = re.search("```python\n(.*?)```", (ROOT / "docs/scrapy.md").read_text(), re.S)[1]
    (project.folder / "mine.py").write_text(example)
    project.environment["SCRAPY_SETTINGS_MODULE"] = "mine"
    web.add("a.test", {"/": page("a"), "/favicon.ico": "icon"})
    assert "warning" not in project.crawl("a.test").stderr
    assert [path.read_text() for path in project.folder.glob("icons/full/*")] == ["icon"]


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ({}, 2),
        ({"CONCURRENT_REQUESTS_PER_DOMAIN": 4}, 4),
        ({"DOWNLOAD_SLOTS": '{"www.a.test": {"concurrency": 1}}'}, 1),
    ],
)
def test_requests_at_once_to_a_host(web, project, settings, most):
    gauge, paths = Gauge(page("detail"), 0.2), [f"/{n}" for n in range(6)]
    web.add("a.test", dict.fromkeys(paths, gauge))
    project.settings |= settings
    run_plan(project, paths)
    assert gauge.most == most


def test_a_slot_delays_its_host(web, project):
    web.site("a.test", "b.test")
    web.site("b.test")
    project.settings["DOWNLOAD_SLOTS"] = '{"b.test": {"delay": 0.5}}'
    project.crawl("a.test")
    robots, home = web.asked("b.test")
    assert home.time - robots.time >= 0.5


def test_autothrottle_slows_each_host_by_itself(web, project):
    hosts = [f"s{n}.test" for n in range(5)]
    web.add("*", {"/": page("site")})
    project.settings |= {
        "AUTOTHROTTLE_ENABLED": True,
        "AUTOTHROTTLE_START_DELAY": 3,
        "DOWNLOAD_DELAY": 0.1,
    }
    project.crawl(*hosts)
    assert [hit.path for hit in web.hits] == ["/robots.txt"] * 5 + ["/"] * 5
    assert all(b.time - a.time > 1 for host in hosts for a, b in pairwise(web.asked(host)))


def test_the_cache_keeps_only_whole_pages(web, project):
    web.add("a.test", {"/1": page("one"), "/2": page("two", "long" * 500)})
    web.add("a.test", {"/3": raw(page("three").encode(), "Content-Length: 999")})
    web.add("a.test", {"/4": page("four"), "/5": page("five")})  # or most details would fail
    project.settings |= {
        "HTTPCACHE_ENABLED": True,
        "HTTPCACHE_DIR": project.folder / "cache",
        "DOWNLOAD_MAXSIZE": 1000,
    }
    for _ in range(2):
        first, second, third, *_ = run_plan(project, ["/1", "/2", "/3", "/4", "/5"])
        assert first["fields"]["title"] == "one"
        assert "the connection broke off" in third["error"]
        assert "DOWNLOAD_MAXSIZE" in second["error"]
    assert (len(web.asked(path="/1")), len(web.asked(path="/2"))) == (1, 2)
    assert len(web.asked(path="/3")) == 4


def test_the_crawl_reads_a_broken_page_but_not_by_half_of_robots_txt(web, project):
    def cut(*texts):
        answers = cycle(raw(text.encode(), "Content-Length: 999") for text in texts)
        return lambda request: next(answers)(request)

    web.site("a.test", "miscounts.test", "flaky.test", "once.test")
    web.add("miscounts.test", {"/": cut(page("read")), "/robots.txt": cut("User-agent: *\n")})
    web.add("flaky.test", {"/robots.txt": cut("User-agent: *\n", "User-agent: *\nDis")})
    answers = iter([cut("User-agent: *\n"), lambda _: "User-agent: *\nDisallow: /"])
    web.add("once.test", {"/robots.txt": lambda request: next(answers)(request)})
    project.crawl("a.test")
    assert project.sites["miscounts.test"]["title"] == "read"
    assert project.skipped == {
        "flaky.test": "robots.txt: the connection broke off",
        "once.test": "forbidden by robots.txt",
    }


@pytest.mark.parametrize("setting", ["CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_TIMEOUT"])
def test_closespider_ends_an_endless_crawl(web, project, setting):
    web.site("a.test")
    project.settings[setting] = 2
    project.crawl("a.test", forever="true")
    assert web.hits
