"""Scrapy's feeds have every item, or the run says that they don't."""

import csv
import json
import re

import pytest

MINE = """
from scrapy.exporters import JsonLinesItemExporter

class BadItem(JsonLinesItemExporter):
    def export_item(self, item):
        raise ValueError

class BadEnd(JsonLinesItemExporter):
    def finish_exporting(self):
        raise ValueError
"""


@pytest.mark.parametrize(
    ("words", "keeps"),
    [
        (["-o", "rows.jl"], True),
        (["-O", "rows.jl"], False),
        (["-o", "rows.jl", "-sFEED_MODE=overwrite"], False),
        (['-sFEEDS={"rows.jl": {"format": "jl"}}'], True),
    ],
)
def test_a_file_is_added_to_unless_the_user_says_otherwise(project, command, words, keeps):
    (rows := project.folder / "rows.jl").write_text("{}\n")
    assert "warning" not in project.run(*command, *words).stderr.lower()
    *old, new = map(json.loads, rows.read_text().splitlines())
    assert old == [{}] * keeps
    assert "a.test" in new["url"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "rows.jl", "-sFEED_MODE=create"], "rows.jl"),
        (["-o", "rows.jl", "-sFEED_MODE=add"], "'add'"),
        (["-o", "-:jl", "-sFEED_MODE=add"], "'add'"),
        (["-O", "rows.jl", "-O", "%(nothing)s.jl"], "%(nothing)s.jl"),
        (["-O", "nowhere://rows.jl"], "nowhere"),
        (["-O", "rows.jl", "-sFEED_EXPORT_BATCH_ITEM_COUNT=5"], "rows.jl"),
        (['-sFEEDS={"rows.jl": {"format": "nothing"}}'], "nothing"),
    ],
)
def test_a_feed_that_cannot_begin_stops_the_run_before_any_request(web, project, command, words, cause):  # fmt: skip
    (rows := project.folder / "rows.jl").write_text("{}\n")
    said = project.run(*command, *words, status=2).stderr
    assert cause in said
    assert said.splitlines()[-1].startswith("error: ")
    assert rows.read_text() == "{}\n"
    assert not web.hits


@pytest.mark.parametrize("exporter", ["BadItem", "BadEnd"])
def test_an_exporter_that_fails_fails_the_run(project, command, exporter):
    (project.folder / "mine.py").write_text(MINE)
    project.settings["FEED_EXPORTERS"] = json.dumps({"jl": f"mine.{exporter}"})
    with project.start(*command, "-O", "rows.jl") as crawl:
        said = crawl.communicate(timeout=60)[1]  # Scrapy logs the traceback
    assert crawl.returncode == 1
    assert re.search("^error: .*a feed", said, re.M)
    assert not (project.output / "plans/p.jsonl").exists()


def test_a_csv_that_got_no_rows_gets_its_heading_later(web, project, command):
    page = web.routes["a.test"].pop("/")
    project.run(*command, "-o", "rows.csv", status=1)
    web.add("a.test", {"/": page})
    project.run(*command, "-o", "rows.csv")
    with (project.folder / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["url"] for row in csv.DictReader(file)] == [web.url("a.test")]
