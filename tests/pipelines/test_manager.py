import json

import pytest

ROWS = 330
SLOW = """
import asyncio

class Slow:
    async def process_item(self, item):
        for _ in range(int(item["fields"]["n"]) % 7):
            await asyncio.sleep(0)
        item["words"] = ["kettle"]
        return item
"""


@pytest.fixture
def crawl(web, project):
    web.add("a.test", {"/": "".join(f"<li>{n}" for n in range(ROWS))})
    tracks = [{"css": "li", "fields": {"n": "::text"}}]
    plan = json.dumps({"name": "p", "header": {"uri": web.url("a.test", "/")}, "tracks": tracks})

    def crawl(*words):
        feed, log = project.folder / "feed.jsonl", project.folder / "log"
        logged = "-sLOG_LEVEL=INFO", f"-sLOG_FILE={log}"
        project.run("crawl", "plan", f"-aplan={plan}", f"-O{feed}", *logged, *words)
        rows = [json.loads(line) for line in feed.read_text("utf-8").splitlines()]
        assert [row["fields"]["n"] for row in rows] == list(map(str, range(len(rows))))
        assert f"'item_scraped_count': {len(rows)}," in log.read_text("utf-8")
        return rows

    return crawl


def test_rows_are_counted_and_keep_their_order(project, crawl):
    assert crawl() == project.lines("plans/p.jsonl")
    assert len(project.lines("plans/p.jsonl")) == ROWS


def test_they_keep_it_through_a_pipeline_that_waits(project, crawl):
    (project.folder / "slow.py").write_text(SLOW)
    names = {"Strip": 100, "Tokenize": 200, "Keywords": 300, "Export": 400}
    pipelines = {f"aggregator.pipelines.{name}Pipeline": order for name, order in names.items()}
    rows = crawl(f"-sITEM_PIPELINES={json.dumps(pipelines | {'slow.Slow': 250})}")
    assert [row["keywords"][0]["word"] for row in rows] == ["kettle"] * ROWS
