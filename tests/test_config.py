"""What of Scrapy can't apply to our spiders says so."""

import json
import re

import pytest
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.settings import Settings

from aggregator.spiders.downloader import fit_downloader, ignored_settings
from tests.support.project import ROOT

RETRY = "scrapy.downloadermiddlewares.retry.RetryMiddleware"
HANDLERS = """
class Handlers:
    @classmethod
    def from_crawler(cls, crawler):
        handlers = crawler.settings.getwithbase("DOWNLOAD_HANDLERS")
        print("handled:", *sorted(scheme for scheme in handlers if handlers[scheme]))
        return cls()
"""


def test_each_setting_that_the_docs_name_gets_a_warning():
    table = (ROOT / "docs/scrapy.md").read_text().split("## What gets a warning")[1].split("##")[0]
    cells = " ".join(re.findall(r"^\| (.*?) \|", table, re.M))
    names = {name.replace("*", "X") for name in re.findall(r"`([A-Z][A-Z2_*]+)`", cells)}
    assert len(names) > 25
    warnings = ignored_settings(
        Settings(dict.fromkeys(names, "7") | {"SPIDER_MIDDLEWARES": {"mine.Mine": 7}}), "plan"
    )
    assert {line.split()[0] for line in warnings} == names


@pytest.mark.parametrize("has_reactor", [True, False])
def test_no_scheme_has_a_handler_but_ours(web, project, has_reactor):
    (project.folder / "mine.py").write_text(HANDLERS)
    project.settings["ITEM_PIPELINES"] = json.dumps({"mine.Handlers": 1})
    project.settings["TWISTED_REACTOR_ENABLED"] = has_reactor
    web.site("a.test")
    assert "handled: http https\n" in project.crawl("a.test").stdout


def test_a_middleware_named_by_its_class_stays_off():
    settings = Settings({"DOWNLOADER_MIDDLEWARES": {RetryMiddleware: 550}})
    assert RETRY in next(ignored_settings(settings, "domains"))
    fit_downloader(settings, "domains")
    enabled = settings.get_component_priority_dict_with_base("DOWNLOADER_MIDDLEWARES")
    assert not {RETRY, RetryMiddleware} & set(enabled)


def test_a_warning_is_given_once_and_none_is_invented(web, project):
    (project.folder / "mine.py").write_text("from aggregator.settings import *\nRETRY_TIMES = 2")
    project.environment["SCRAPY_SETTINGS_MODULE"] = "mine"
    project.settings |= {
        "DOWNLOADER_MIDDLEWARES": json.dumps({RETRY: 550}),
        "DEPTH_LIMIT": 3,
        "JOBDIR": "job",
    }
    web.site("a.test")
    said = project.crawl("a.test", workers=2).stderr
    warned = sorted(re.findall(r"^warning: (\w+)", said, re.M))
    assert warned == ["DOWNLOADER_MIDDLEWARES", "JOBDIR", "RETRY_TIMES"]
    assert set(project.sites) == {"a.test"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DOWNLOAD_HANDLERS", '{"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'),
        ("DOWNLOAD_HANDLERS", '{"https": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"}'),
        ("DOWNLOAD_HANDLERS", '{"ftps": "scrapy.core.downloader.handlers.ftp.FTPDownloadHandler"}'),
        ("DOWNLOAD_HANDLERS_BY_NAME", '{"plain": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'),
        ("DOWNLOAD_BIND_ADDRESS", "127.0.0.2"),
        ("DOWNLOAD_TLS_MIN_VERSION", "TLSv1.3"),
        ("DOWNLOAD_SLOTS", '{"a.test": 1}'),
        ("DOWNLOAD_SLOTS", '{"a.test": {"delay": "long"}}'),
        ("DOWNLOAD_SLOTS", '{"a.test": {"jitter": 1}}'),
        ("CONCURRENT_REQUESTS_PER_DOMAIN", "0"),
    ],
)  # fmt: skip
def test_a_refusal_is_one_line_before_any_request(web, project, name, value):
    web.site("a.test")
    project.settings[name] = value
    (line,) = project.crawl("a.test", status=2).stderr.splitlines()
    assert line.startswith(f"error: {name}")
    assert not web.hits


@pytest.mark.parametrize("command", ["fetch", "view", "shell", "parse"])
def test_a_command_for_one_page_refuses_our_spiders(web, project, command):
    said = project.run(command, "--spider=domains", web.url("127.0.0.1"), status=2).stderr
    assert "the domains spider runs only under `crawl`" in said
    assert not web.hits


def test_commands_that_need_no_spider_of_ours(web, project):
    web.site("127.0.0.1", title="plain")
    url = web.url("127.0.0.1")
    assert "<title>plain" in project.run("fetch", url).stdout
    assert "200" in project.run("shell", url, "-c", "response.status").stdout
    assert "Ran 0 contracts" in project.run("check").stderr
