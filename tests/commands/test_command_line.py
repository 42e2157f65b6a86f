"""Arguments, settings, and what the user sees."""

import json
import os
import pty
import sys
from contextlib import suppress

import pytest

from aggregator.errors import InputError
from aggregator.models.options import Options
from tests.support.web import Answer, page


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-a", "max_site=3"], "did you mean 'max_sites'"),
        (["-a", "max_sites=ten"], "max_sites must be a whole number"),
        (["-a", "ignore=missing.txt"], "'missing.txt' is not a web address, nor a file"),
        (["-s", "AGGREGATOR_OUTPUT=/dev/null/x"], "can't write to the output folder"),
        (["-s", "AGGREGATOR_OUTPUT=~no-one/x"], "no home folder"),
        (["-s", "AGGREGATOR_TOKENIZER=jiba"], "did you mean 'jieba'"),
        (["-s", "AGGREGATOR_OUTPUTS=x"], "did you mean 'AGGREGATOR_OUTPUT'"),
        (["-s", "DOWNLOAD_TIMEOUT=abc"], "DOWNLOAD_TIMEOUT must be"),
        (["-O", "/dev/null/x.jsonl"], "can't write"),
        (["-s", "AGGREGATOR_MIN_COUNT=x"], "AGGREGATOR_MIN_COUNT must be"),
    ],
)
def test_bad_input_gets_one_line_before_any_request(web, project, words, message):
    (project.folder / "items.jsonl").write_text("precious")
    result = project.run(*project.crawl_command("a.test"), *words, "-O", "items.jsonl", status=2)
    (line,) = (result.stdout + result.stderr).splitlines()
    assert message in line
    assert not web.lookups
    assert (project.folder / "items.jsonl").read_text() == "precious"


@pytest.mark.parametrize(
    "arguments",
    [
        {"seeds": ""},
        {"seeds": "data/seeds.txt"},
        {"seeds": "ftp://a.com"},
        {"seeds": "42"},
        {"seeds": "a.com/" + "文" * 1000},
        {"depth": "-1"},
        {"pages": "0"},
        {"refresh_days": "nan"},
        {"forever": "maybe"},
        {"forever": "true", "max_sites": "5"},
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        Options.parse(arguments)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_seeds_file_as_people_save_it(tmp_path, encoding):
    text = '# 我的朋友们的博客\r\n\r\n A.com， "https://b.org/x#y"  # 老朋友\r\nc.test:8000;\t\r\n'
    (tmp_path / "seeds").write_bytes(text.encode(encoding))
    seeds = Options.parse({"seeds": str(tmp_path / "seeds")}).seeds
    assert list(map(str, seeds)) == ["https://a.com/", "https://b.org/x", "http://c.test:8000/"]


def test_a_bad_line_in_a_file_is_named(tmp_path):
    (tmp_path / "seeds").write_text("a.com\nmy blog\n")
    options = Options.parse({"seeds": str(tmp_path / "seeds")})
    assert list(map(str, options.seeds)) == ["https://a.com/"]
    (complaint,) = options.bad_seeds
    assert "line 2: 'my blog'" in complaint


def test_feeds_get_the_site_record_and_scrapyd_arguments_pass(web, project):
    web.site("a.test", text="围棋")
    project.run(*project.crawl_command("a.test", _job="1"), "-O", "items.jsonl")
    assert json.loads((project.folder / "items.jsonl").read_text()) == project.sites["a.test"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_one_live_line(web, project):
    web.add("a.test", {"/": Answer(page("a"), delay=1)})
    screen, terminal = pty.openpty()
    with project.start(*project.crawl_command("a.test"), stderr=terminal) as crawl:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        crawl.communicate()
    assert "0 listed · 1 queued · 0 skipped · 0.0/s" in shown.decode()
    assert b"\n" not in shown


def test_scrapy_defaults_that_are_wrong_for_this_job(project, tmp_path):
    for name, value in [("TELNETCONSOLE_ENABLED", "False"), ("REMOTE_CONTROL_ENABLED", "False")]:
        assert project.run("settings", "--getbool", name).stdout.strip() == value
    (tmp_path / "secret").write_text("hunter2")
    with project.start("fetch", "--nolog", (tmp_path / "secret").as_uri()) as fetch:
        assert "hunter2" not in fetch.communicate()[0]


def test_scrapy_can_close_the_spider(web, project):
    web.site("a.test", "b.test", "c.test")
    web.site("b.test")
    web.add("c.test", {"/": web.stall})
    project.settings["CLOSESPIDER_ITEMCOUNT"] = 2
    assert "2 listed, 1 queued" in project.crawl("a.test").stdout
