import json
import signal
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pytest

from tests.support.disks import room_for
from tests.support.project import wait_until
from tests.support.web import Answer

COMMAND = ("crawl", "plan", "-aplan=p.json")
SLOW_PIPELINE = """
import asyncio
class Slow:
    async def process_item(self, item):
        await asyncio.sleep(0.01)
        return item
"""


class Site:
    """Two rows to a page, newest first."""

    def __init__(self):
        self.newest, self.trouble, self.asked = 10, {}, []

    def __call__(self, request):
        page = int(parse_qs(urlsplit(request.path).query)["page"][0])
        self.asked.append(page)
        rows = self.rows[2 * page - 2 : 2 * page]
        return self.trouble.get(page) or "<ul>" + "".join(f"<li>{n}</li>" for n in rows)

    @property
    def rows(self):
        return [str(n) for n in range(self.newest, 0, -1)]


@pytest.fixture
def site(web, project):
    project.settings["AGGREGATOR_RETRY_SECONDS"] = "0"
    web.add("a.test", {"/list": (site := Site())})
    header = {"uri": web.url("a.test", "/list?page=1"), "pageParam": "page"}
    plan = {"key": ["n"], "header": header, "tracks": [{"css": "li", "fields": {"n": {}}}]}
    (project.folder / "p.json").write_text(json.dumps(plan))
    return site


def column(path):
    return [json.loads(line)["fields"]["n"] for line in path.read_text().splitlines()]


@pytest.mark.parametrize("how, feed", [(signal.SIGKILL, "-o"), (signal.SIGINT, "-O")])
def test_a_stopped_run_carries_on(project, site, how, feed):
    (project.folder / "mine.py").write_text(SLOW_PIPELINE)
    project.settings["ITEM_PIPELINES"] = json.dumps(
        {"mine.Slow": 1, "aggregator.pipelines.ExportPipeline": 400}
    )
    site.trouble[4] = Answer("late", delay=20)
    rows = project.folder / "rows.jsonl"

    def has_saved_three_pages():
        for path in project.output.glob(".plans/p/*.json"):
            log = path.with_suffix(".jsonl").read_bytes()
            return log[: json.loads(path.read_text())["size"]].count(b"\n") == 6
        return False

    with project.start(*COMMAND, feed, "rows.jsonl") as crawl:
        wait_until(has_saved_three_pages)
        crawl.send_signal(how)
        crawl.communicate()
    site.trouble, site.asked = {}, []
    assert "Carrying on" in project.run(*COMMAND, feed, "rows.jsonl").stderr
    assert column(project.output / "plans/p.jsonl") == column(rows) == site.rows
    assert 2 not in site.asked


def test_batches_that_are_added_to_get_each_row_once(project, site):
    command = (*COMMAND, "-o", "rows%(batch_id)d.jl", "-sFEED_EXPORT_BATCH_ITEM_COUNT=4")
    site.trouble[4] = Answer(status=500)
    project.run(*command, status=1)
    site.trouble = {}
    assert "Carrying on" in project.run(*command).stderr
    rows = [row for path in project.folder.glob("rows*.jl") for row in column(path)]
    assert sorted(rows) == sorted(site.rows)


def test_a_failed_daily_run_leaves_no_gap(project, site):
    daily = (*COMMAND, "-aonly=new", "-O", "new.jsonl")
    project.run(*daily)
    site.newest, site.trouble = 16, {3: Answer(status=403)}
    assert "p.partial.csv" in project.run(*daily, status=1).stdout
    site.trouble = {}
    assert "Carrying on" not in project.run(*daily, "-arestart=true").stderr
    assert column(project.folder / "new.jsonl") == site.rows[:6]
    assert sorted(column(project.output / "plans/p.jsonl")) == sorted(site.rows)
    assert "0 new harvests" in project.run(*daily).stdout


def test_a_failed_row_behind_known_ones_is_tried_again(web, project, site):
    site.trouble = {page: f"<li>{page}<a href=/{page}></a></li>" for page in range(1, 6)}
    web.add("a.test", {f"/{page}": "<p>ok" for page in (1, 2, 3, 5)})
    plan = json.loads((project.folder / "p.json").read_text())
    plan["tracks"][0]["follow"] = {"link": "a", "fields": {"text": "p"}}
    (project.folder / "p.json").write_text(json.dumps(plan))
    project.run(*COMMAND, "-aonly=new")
    web.add("a.test", {"/4": "<p>ok"})
    project.run(*COMMAND, "-aonly=new", "-O", "new.jsonl")
    assert column(project.folder / "new.jsonl") == ["4"]
    assert [line["fields"]["text"] for line in project.lines("plans/p.jsonl")] == ["ok"] * 5
    assert len(web.asked(path="/2")) == 1


def test_rows_are_not_stored_as_known_if_their_feed_failed(project, site):
    project.run(*COMMAND, "-aonly=new", "-O", "/dev/full:xlsx", status=1)
    assert "-O, not -o" in project.run(*COMMAND, "-o", "new.xlsx", status=2).stderr
    project.run(*COMMAND, "-aonly=new", "-O", "new.xlsx")
    sheet = openpyxl.load_workbook(project.folder / "new.xlsx").active
    assert [cell.value for cell in sheet["A"]] == ["n", *site.rows]


def test_a_full_disk_loses_nothing(project, site):
    site.newest = 40
    with project.start(*COMMAND, **room_for(3000)) as crawl:
        assert crawl.communicate()[1].count("\n") == 1
    assert crawl.returncode == 1
    project.run(*COMMAND, "-O", "rows.jsonl")
    assert column(project.output / "plans/p.jsonl") == site.rows
    assert column(project.folder / "rows.jsonl") == site.rows


def test_only_new_needs_a_key(project):
    (project.folder / "p.json").write_text('{"header": {"uri": "a.test"}}')
    assert "needs a key" in project.run(*COMMAND, "-aonly=new", status=2).stderr


def test_a_run_that_cannot_carry_on_says_why(project, site):
    site.trouble = {3: Answer(status=403)}
    project.run(*COMMAND, status=1)
    (project.folder / "mine.py").write_text(SLOW_PIPELINE)
    project.settings["ITEM_PIPELINES"] = json.dumps(
        {"aggregator.pipelines.ExportPipeline": 400, "mine.Slow": 500}
    )
    site.trouble = {}
    assert "a pipeline comes after" in project.run(*COMMAND, "-O", "rows.jsonl").stderr
    assert column(project.folder / "rows.jsonl") == site.rows
