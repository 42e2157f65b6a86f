"""The formats that are files, read back as their users would read them."""

import csv
import shutil

import pytest
from lxml import etree, html

from aggregator.export.single_files import SINGLE_FILES
from tests.support.web import Answer, redirect

TITLE = '=1+1 "<script>alert(1)</script>" ]]> &amp; 甲'
NOTE = "欠我\n五百"
DESCRIPTION = "值得 </DL><b>一读</b>"


@pytest.fixture
def crawled(web, project):
    feed = '<link rel="alternate" type="application/atom+xml" href="/feed?a=1&amp;b=2">'
    web.site("a.test", "old.test", "hidden.test", "odd.test", "gone.test", text="摄影", head=feed)
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>摄影</title><link href="/1"/><published>2024-05-01T12:00:00Z</published></entry></feed>'
    for host in ("a.test", "hidden.test"):
        web.add(host, {"/feed?a=1&b=2": Answer(atom.encode())})
    web.add("old.test", {"/": redirect(web.url("older.test"))})
    web.add("older.test", {"/": redirect(web.url("new.test"))})
    web.site("new.test", "a.test", "old.test", text="围棋")
    web.site("hidden.test", "a.test", text="熊猫", head=feed)
    web.site("odd.test", text="音乐")
    project.crawl("a.test")
    assert "new.test" in project.sites
    # Worse than a crawl would store: what XML forbids, and addresses that are scripts.
    project.sql(f"UPDATE listings SET title = '{TITLE}\x01\uffff' WHERE title = 'a.test'")
    project.sql("""UPDATE listings SET url = 'javascript:alert(1)', feeds = '["javascript:alert(1)"]' WHERE title = 'odd.test'""")  # fmt: skip
    project.run("curate", "hide", "hidden.test")
    project.run("curate", "star", "a.test")
    project.run("curate", "note", "a.test", NOTE)
    project.run("curate", "describe", "a.test", DESCRIPTION)
    project.run("curate", "add-topic", "a.test", "天文")
    return project


@pytest.mark.both_databases
def test_each_format_keeps_text_and_shows_curation(web, crawled):
    for name in ("csv", "bookmarks", "opml", "graphml"):
        crawled.run("export", name)
    output = crawled.output

    with (output / "sites.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["domain"]: row for row in csv.DictReader(file)}
    assert set(rows) == {"a.test", "new.test", "odd.test"}
    assert rows["a.test"]["title"].startswith(f"'{TITLE}")
    assert (rows["a.test"]["starred"], rows["a.test"]["note"]) == ("true", NOTE)
    assert rows["a.test"]["last_posted"] == "2024-05-01"
    assert "天文" in rows["a.test"]["keywords"].split(" | ")

    bookmarks = html.fromstring((output / "bookmarks.html").read_bytes())
    first, second = bookmarks.xpath("//a")
    assert (first.text, first.get("href")) == (f"★ {TITLE}", web.url("a.test"))
    assert second.get("href") == web.url("new.test")
    assert "天文" in first.get("tags").split(",")
    assert DESCRIPTION in bookmarks.xpath("//dd")[0].text

    (outline,) = etree.parse(output / "feeds.opml").xpath("//outline")
    assert outline.get("xmlUrl") == web.url("a.test", "/feed?a=1&b=2")
    assert outline.get("text") == f"★ {TITLE}"
    assert DESCRIPTION in outline.get("description")
    assert "天文" in outline.get("category").split(",")

    graph = etree.parse(output / "links.graphml")
    nodes = {n.get("id"): {d.get("key"): d.text for d in n} for n in graph.iter("{*}node")}
    assert set(nodes) == set(rows)
    assert {"label": TITLE, "starred": "true", "description": DESCRIPTION}.items() <= nodes[
        "a.test"
    ].items()
    assert "天文" in nodes["a.test"]["topics"]
    assert "url" not in nodes["odd.test"]
    edges = sorted((edge.get("source"), edge.get("target")) for edge in graph.iter("{*}edge"))
    assert edges == [("a.test", "new.test"), ("a.test", "odd.test"), ("new.test", "a.test")]


@pytest.mark.both_databases
def test_markdown_and_jsonl_are_written_again(web, project):
    web.site("a.test", text="摄影，围棋")
    project.crawl("a.test")
    before = project.sites, project.topics
    shutil.rmtree(project.output / "keywords")
    (project.output / "sites.jsonl").unlink()
    project.run("export", "markdown")
    project.run("export", "jsonl")
    assert (project.sites, project.topics) == before

    (project.output / "index.md").write_text("Mine")
    project.run("export", "markdown", status=2)
    assert (project.output / "index.md").read_text() == "Mine"


def test_only_an_earlier_export_is_replaced(web, project):
    web.site("a.test", text="摄影")
    project.crawl("a.test")
    project.run("export", "csv", "--to", "new/folder/all.csv")
    project.run("curate", "hide", "a.test")
    project.run("export", "csv", "--to", "new/folder/all.csv")
    assert len((project.folder / "new/folder/all.csv").read_text().splitlines()) == 1

    (project.folder / "index.html").write_text("Mine")
    for name, target in [("bookmarks", "index.html"), ("html", ".")]:
        result = project.run("export", name, "--to", target, status=2)
        assert "was not written by Aggregator" in result.stderr
    assert (project.folder / "index.html").read_text() == "Mine"
    for target, message in [("new", "try --to new/feeds.opml"), ("~no-one/x", "no home folder")]:
        assert message in project.run("export", "opml", "--to", target, status=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "usage: scrapy export"),
        (["htm"], "did you mean 'html'?"),
        (["csv", "out.csv"], "unexpected 'out.csv'"),
        (["jsonl", "--to", "x"], "jsonl takes no --to"),
        (["opensearch"], "--url URL"),
        (["html"], "First run:"),
    ],
)
def test_bad_input_gets_one_line(project, words, message):
    (line,) = project.run("export", *words, status=2).stderr.splitlines()
    assert message in line


def test_a_csv_with_the_columns_of_0_1_0_is_replaced(project):
    project.output.mkdir()
    path = project.output / "sites.csv"
    heading = "domain,url,title,description,language,keywords,title_words,links,feeds,depth,found_on,fetched_at,rendered,starred,note"
    path.write_text(f"\ufeff{heading}\r\n", "utf-8")
    with project.database() as db:
        SINGLE_FILES["csv"].write(db, path)
    assert "last_posted" in path.read_text("utf-8")
