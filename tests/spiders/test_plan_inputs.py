import json

import pytest

from tests.support.web import Answer

COMMAND = ("crawl", "plan", "-aplan=p.json", "-aeach_kw=words.txt")
GONE = Answer(status=404)


@pytest.fixture
def rows(web, project):
    project.settings["AGGREGATOR_RETRY_SECONDS"] = "0"
    header = {"uri": web.url("a.test", "/{kw}"), "each": {"kw": []}, "next": "a"}
    plan = {"key": "v", "header": header, "tracks": [{"css": "li", "fields": {"v": {}}}]}
    (project.folder / "p.json").write_text(json.dumps(plan))
    (project.folder / "words.txt").write_text("tea\nrice\noil\n")

    def rows(name="p"):
        return [
            (*line["fields"].values(), *line.keys() & {"error", "stale"})
            for line in project.lines(f"plans/{name}.jsonl")
        ]

    return rows


def test_if_most_inputs_fail_they_alone_are_tried_again(web, project, rows):
    web.add("a.test", {"/oil": "<li>3"})
    assert "2 of 3 inputs failed:\n  kw=tea: " in project.run(*COMMAND, status=1).stderr
    assert rows("p.partial") == [("oil", "3")]
    assert not (project.output / "plans/p.jsonl").exists()
    web.add("a.test", {"/tea": "<li>1", "/rice": "<li>2"})
    project.run(*COMMAND)
    assert rows() == [("tea", "1"), ("rice", "2"), ("oil", "3")]
    assert len(web.asked(path="/oil")) == 1


def test_one_failed_input_costs_no_other(web, project, rows):
    web.add("a.test", {"/tea": "<li>1", "/oil": "<li>3"})
    assert "1 of 3 inputs failed:\n  kw=rice: " in project.run(*COMMAND, status=1).stderr
    assert rows() == [("tea", "1"), ("rice", None, "error"), ("oil", "3")]
    web.add("a.test", {"/tea": GONE, "/rice": "<li>2", "/oil": "<li>4"})
    project.run(*COMMAND, status=1)
    assert rows() == [("tea", "1", "stale"), ("rice", "2"), ("oil", "4")]


def test_a_daily_run_finds_what_a_failed_or_new_input_had_behind_known_rows(web, project, rows):
    daily = (*COMMAND, "-aonly=new")
    web.add("a.test", {"/tea": "<li>1</li><a href=/tea2></a>", "/rice": "<li>2", "/oil": "<li>3"})
    project.run(*daily, status=1)
    assert rows() == [("tea", "1"), ("rice", "2"), ("oil", "3"), ("tea", None, "error")]
    (project.folder / "words.txt").write_text("tea\nrice\nsalt\n")
    web.add("a.test", {"/tea2": "<li>4", "/salt": "<li>2</li><a href=/s2></a>", "/s2": "<li>5"})
    project.run(*daily)
    assert rows()[3:] == [("tea", "4"), ("salt", "5")]
    assert (project.output / "plans/p.atom.xml").read_text().count("<entry>") == 5


def test_a_failed_feed_still_leaves_the_last_files(web, project, rows):
    web.add("a.test", {"/tea": "<li>1", "/oil": "<li>3"})
    project.run(*COMMAND, "-O", "/dev/full:xlsx", status=1)
    assert not (project.output / "plans/p.jsonl").exists()
