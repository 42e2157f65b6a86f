"""A user's pipelines among ours: what they do counts, for every item of a crawl of any size."""

import csv
import json

import pytest

from aggregator.pipelines import KeywordsPipeline, StripPipeline, TokenizePipeline
from aggregator.settings import ITEM_PIPELINES
from tests.support.large_web import grow
from tests.support.web import page

TEXT = "周末冲洗胶片，胶片和摄影是我的爱好。也写围棋。"
MINE = """
import datetime, uuid
from itemadapter import ItemAdapter
from aggregator.pipelines import KeywordsPipeline
from aggregator.text.analyzer import Analyzer
from aggregator.text.words import Tokenizer

class Classic(KeywordsPipeline):
    def __init__(self, _):
        super().__init__(Analyzer(Tokenizer(), "frequency", min_count=2))

    def process_item(self, item):
        return super().process_item(item) | {"ranked_by": "me"}

class WithoutFilm:
    def process_item(self, item):
        item["words"][:] = [word for word in item["words"] if word != "胶片"]
        return item

class AsDict:
    def process_item(self, item):
        return ItemAdapter(item).asdict() | {"seen": datetime.date(2024, 5, 1), "odd": float("nan")}

class OwnRow:
    def process_item(self, item):
        return {"fields": item["fields"] | {"id": uuid.UUID(int=1), "raw": "棋".encode()}}

class Unpicklable:
    def process_item(self, item):
        class Tag(str): ...
        item["words"].append(Tag("咖啡"))
        return item

class Wrapping:
    @classmethod
    def from_crawler(cls, crawler):
        cls.inner = KeywordsPipeline.from_crawler(crawler)
        return cls()

    def process_item(self, item):
        return self.inner.process_item(item) | {"tags": {"a"}}

class Replacing:
    def process_item(self, item):
        return {"domain": "other.test"}
"""


def using(project, **mine):
    (project.folder / "mine.py").write_text(MINE)
    replaced = {f"aggregator.pipelines.{name}": None for name in mine.pop("without", ())}
    pipelines = ITEM_PIPELINES | replaced | {f"mine.{name}": at for name, at in mine.items()}
    project.settings["ITEM_PIPELINES"] = json.dumps(pipelines)


def crawl_equal_pages(web, project):
    """The keywords that 400 equal pages got, of which most meet the helper process."""
    web.add("*", {"/": page("小站", TEXT)})
    web.site("a.test", *(f"s{n}.test" for n in range(400)), title="小站", text=TEXT)
    project.crawl("a.test")
    assert len(project.sites) == 401
    return {tuple(k["word"] for k in site["keywords"]) for site in project.sites.values()}


def test_a_subclass_ranks_every_site(web, project):
    using(project, Classic=300, without=["KeywordsPipeline"])
    assert crawl_equal_pages(web, project) == {("胶片",)}
    assert {site["ranked_by"] for site in project.sites.values()} == {"me"}


def test_words_edited_in_place_count_for_every_site(web, project):
    using(project, WithoutFilm=250)
    (keywords,) = crawl_equal_pages(web, project)
    assert {"摄影", "围棋"} <= set(keywords) and "胶片" not in keywords


def test_edited_words_keep_their_places_and_new_ones_are_body_text():
    html = page("胶片", "<p>园艺，园艺，胶片</p><a href='/tags/go/'>围棋</a><a href='/tags/f/'>胶片</a>")  # fmt: skip
    item = TokenizePipeline().process_item(StripPipeline().process_item({"html": html}))
    assert (type(item["text"]), type(item["words"])) == (str, list)
    item["words"] = [word for word in item["words"] if word != "胶片"] + ["天文"]
    keywords = KeywordsPipeline().process_item(item)["keywords"]
    assert [keyword["word"] for keyword in keywords] == ["围棋", "园艺", "天文"]


def test_another_text_is_ranked_in_place_of_the_page():
    item = StripPipeline().process_item({"html": page("胶片", TEXT)}) | {"text": "天文"}
    assert [k["word"] for k in KeywordsPipeline().process_item(item)["keywords"]] == ["天文"]


@pytest.mark.both_databases
@pytest.mark.parametrize("place", [50, 350])
def test_an_added_field_reaches_the_feed_the_store_and_the_exports(web, project, place):
    web.site("a.test", text=TEXT)
    web.site("b.test", text=TEXT)
    project.crawl("b.test")
    using(project, AsDict=place)
    project.run(*project.crawl_command("a.test"), "-O", project.output / "feed.jsonl")
    project.run("curate", "star", "b.test")  # writes the files again, from the store
    project.run("export", "csv")
    site = project.sites["a.test"]
    assert (site["seen"], site["odd"]) == ("2024-05-01", None)
    assert site["keywords"] == project.sites["b.test"]["keywords"]
    assert project.lines("feed.jsonl") == [site]
    with (project.output / "sites.csv").open(encoding="utf-8-sig") as file:
        assert [row["seen"] for row in csv.DictReader(file)] == ["", "2024-05-01"]


def test_a_harvest_may_become_a_dict_with_more_fields(web, project):
    web.add("a.test", {"/": "<li>围棋</li>"})
    using(project, AsDict=350)
    plan = {"name": "p", "header": {"uri": web.url("a.test")}, "tracks": [{"css": "li", "fields": {"n": {}}}]}  # fmt: skip
    project.run("crawl", "plan", f"-aplan={json.dumps(plan)}")
    (row,) = project.lines("plans/p.jsonl")
    assert list(row) == ["plan", "url", "record", "time", "fields", "keywords", "seen", "odd"]
    assert (row["fields"], row["seen"]) == ({"n": "围棋"}, "2024-05-01")


def test_a_site_replaced_by_another_is_an_error_without_the_export_pipeline_too(web, project):
    web.site("a.test")
    using(project, Replacing=350, without=["ExportPipeline"])
    assert "changed the `domain`" in project.crawl("a.test", status=1).stderr


def test_rerank_says_that_it_runs_no_pipeline(web, project):
    web.site("a.test", text=TEXT)
    project.crawl("a.test")
    assert not project.run("rerank").stderr
    using(project, WithoutFilm=250)
    assert "mine.WithoutFilm" in project.run("rerank").stderr


def test_a_word_that_can_not_be_sent_to_the_helper_counts_too(web, project):
    using(project, Unpicklable=250)
    (keywords,) = crawl_equal_pages(web, project)
    assert "咖啡" in keywords


def test_a_wrapped_pipeline_named_by_its_class_runs_in_every_worker(web, project):
    (project.folder / "mine.py").write_text(MINE)
    (project.folder / "own.py").write_text("from aggregator.settings import *\nimport mine\nITEM_PIPELINES[mine.Wrapping] = 350")  # fmt: skip
    project.environment["SCRAPY_SETTINGS_MODULE"] = "own"
    grow(web, 60, delay=0.2)
    assert not project.crawl("s0.test", workers=2).stderr
    assert [site["tags"] for site in project.sites.values()] == [["a"]] * 60


def test_a_harvest_of_nothing_but_fields_reaches_every_file(web, project):
    web.add("a.test", {"/": "<li>围棋</li>"})
    using(project, OwnRow=350)
    plan = {"name": "p", "header": {"uri": web.url("a.test")}, "tracks": [{"css": "li", "fields": {"n": {}}}]}  # fmt: skip
    project.run("crawl", "plan", f"-aplan={json.dumps(plan)}")
    row = {"n": "围棋", "id": "00000000-0000-0000-0000-000000000001", "raw": "棋"}
    assert [line["fields"] for line in project.lines("plans/p.jsonl")] == [row]
    for name in ("p.csv", "p.md"):
        assert row["id"] in (project.output / "plans" / name).read_text()
