"""Each pipeline alone, on items of other people's kinds."""

import json
from dataclasses import dataclass, field

import pytest
import scrapy

from aggregator.pipelines import KeywordsPipeline, StripPipeline, TokenizePipeline
from aggregator.text.analyzer import Analyzer
from aggregator.text.words import Tokenizer

HTML = """<title>茶 &amp; 咖啡</title><style>p{}</style><script>var hidden</script>
<!-- note --><p>咖啡&lt;豆&gt;</p><p>Py<b>thon</b></p>"""


@pytest.fixture(scope="module", params=["rjieba", "jieba"])
def tokenizer(request):
    return Tokenizer(engine=request.param)


class Declared(scrapy.Item):
    html = scrapy.Field()
    text = scrapy.Field()


@dataclass
class Article:
    text: str
    keywords: list = field(default_factory=list)


def test_strip():
    item = StripPipeline().process_item({"html": HTML})
    assert (item["title"], item["text"]) == ("茶 & 咖啡", "咖啡<豆>\nPython")


def test_only_declared_fields_are_set():
    assert set(StripPipeline().process_item(Declared(html=HTML.encode()))) == {"html", "text"}
    article = KeywordsPipeline().process_item(Article("围棋，围棋"))
    assert [(k["word"], k["count"]) for k in article.keywords] == [("围棋", 2)]


def test_tokenize(tokenizer):
    item = {"text": "2024，用Python和Node.js写了3.5个爬虫！a, C++ 100%"}
    words = TokenizePipeline(tokenizer).process_item(item)["words"]
    assert words == ["Python", "Node.js", "爬虫", "C++"]


@pytest.mark.parametrize(
    ("least", "expected"), [(1, ["香蕉", "橘子", "葡萄", "西瓜"]), (11, ["香蕉", "橘子"])]
)
def test_the_classic_rule(tokenizer, least, expected):
    text = "苹果 " * 50 + "西瓜 " + "香蕉 " * 49 + "橘子 " * 11 + "葡萄 " * 10
    pipeline = KeywordsPipeline(Analyzer(tokenizer, "frequency", min_count=least))
    assert [k["word"] for k in pipeline.process_item({"text": text})["keywords"]] == expected


def test_title_words(tokenizer):
    item = {"title": "我的 Rust 与摄影博客 | The Blog 2024", "text": ""}
    assert KeywordsPipeline(Analyzer(tokenizer)).process_item(item)["title_words"] == [
        "Rust",
        "摄影",
    ]


FOREIGN_SPIDER = """
import scrapy

class Theirs(scrapy.Spider):
    name = "theirs"
    custom_settings = {"ITEM_PIPELINES": {f"aggregator.pipelines.{p}Pipeline": n for n, p in enumerate(%r)}}

    async def start(self):
        yield {"url": "https://a.com/1", "html": "<title>一</title>围棋", "keywords": ["棋"]}
        yield {"url": "https://a.com/2", "html": "<title>二</title>象棋", "keywords": ["棋"]}
"""


@pytest.mark.parametrize(
    ("pipelines", "topics"),
    [(["Export"], {"棋"}), (["Strip", "Tokenize", "Keywords", "Export"], {"围棋", "象棋"})],
)
def test_in_another_project(project, pipelines, topics):
    del project.environment["SCRAPY_SETTINGS_MODULE"]
    project.settings = {"TELNETCONSOLE_ENABLED": 0, "REMOTE_CONTROL_ENABLED": 0}
    (project.folder / "theirs.py").write_text(FOREIGN_SPIDER % pipelines)
    project.run("runspider", "theirs.py", "-O", "items.json")
    assert set(project.sites) == {"a.com/1", "a.com/2"}
    assert project.topics == topics
    assert len(json.loads((project.folder / "items.json").read_text())) == 2


OWN_PIPELINE = """
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

class Choosy:
    def process_item(self, item):
        if item["domain"] == "b.test":
            raise DropItem("not for me")
        return ItemAdapter(item).asdict() | {"title": "Mine"}
"""


@pytest.mark.parametrize("export", [400, None])
def test_a_users_pipeline_may_drop_or_replace_items(web, project, export):
    for here, there in ["ab", "bc", "cd", "da"]:
        web.site(f"{here}.test", f"{there}.test")
    (project.folder / "mine.py").write_text(OWN_PIPELINE)
    pipelines = {"mine.Choosy": 1, "aggregator.pipelines.ExportPipeline": export}
    project.run(
        *project.crawl_command("a.test", max_sites=2), f"-sITEM_PIPELINES={json.dumps(pipelines)}"
    )
    project.run("export", "jsonl")
    assert {domain: site["title"] for domain, site in project.sites.items()} == {
        "a.test": "Mine",
        "c.test": "Mine",
    }
    assert project.skipped == {"b.test": "dropped by a pipeline: not for me"}


MEDDLING_PIPELINES = """
from scrapy.exceptions import DropItem

class Renaming:
    def process_item(self, item):
        item["domain"] = item["domain"].upper()
        return item

class RenamingAndDropping(Renaming):
    def process_item(self, item):
        raise DropItem(super().process_item(item)["domain"])

class Spoiling:
    def process_item(self, item):
        item["feeds"] = [object()] * (item["domain"] == "s3.test")
        return item
"""


def crawl_with(project, pipeline, status=0):
    (project.folder / "mine.py").write_text(MEDDLING_PIPELINES)
    pipelines = {
        f"mine.{pipeline}": 1,
        "aggregator.pipelines.StripPipeline": 2,
        "aggregator.pipelines.ExportPipeline": 3,
    }
    command = project.crawl_command("a.test")
    return project.run(*command, f"-sITEM_PIPELINES={json.dumps(pipelines)}", status=status)


def test_a_changed_domain_stops_the_crawl_and_loses_nothing(web, project):
    web.site("a.test")
    assert "changed the `domain`" in crawl_with(project, "Renaming", status=1).stderr
    project.crawl()
    assert set(project.sites) == {"a.test"}


def test_a_renamed_site_can_still_be_dropped(web, project):
    web.site("a.test")
    crawl_with(project, "RenamingAndDropping", status=1)
    assert project.skipped == {"a.test": "dropped by a pipeline: A.TEST"}


@pytest.mark.both_databases
def test_an_item_that_can_not_be_stored_costs_no_other(web, project):
    others = [f"s{n}.test" for n in range(12)]
    web.site("a.test", *others)
    for host in others:
        web.site(host)
    project.settings["LOG_FILE"] = "log"  # for the traceback
    crawl_with(project, "Spoiling")
    assert project.skipped == {"s3.test": "error in a pipeline: TypeError"}
    assert len(project.sites) == 12
