import pytest

from aggregator.store.directory import subjects
from aggregator.text.subject_list import Subject, packaged_subjects
from tests.support.web import Answer, redirect

TEA = Subject("tea", "Tea", "茶")


def names(project):
    with project.database() as db:
        return list(subjects.names(db).values())


@pytest.mark.both_databases
def test_rerank_fills_subjects_in_and_keeps_the_names_of_an_own_list(project, web):
    web.site("a.test", title="美食笔记", text="普洱，乌龙茶，还有 oolong。")
    project.crawl("a.test")
    assert project.sites["a.test"]["subjects"] == ["food"]

    project.sql("UPDATE listings SET subjects = '[]'")  # as a migration leaves it
    project.run("rerank")
    assert project.sites["a.test"]["subjects"] == ["food"]
    assert names(project) == list(packaged_subjects())

    (project.folder / "mine.txt").write_text("[tea, Tea, 茶]\n普洱, 乌龙茶, oolong", "utf-8")
    project.run("rerank", "-sAGGREGATOR_SUBJECTS=mine.txt")
    assert project.sites["a.test"]["subjects"] == ["tea"]
    assert names(project) == [TEA]

    with project.database() as db:  # a crawl with another list leaves the site's subject a name
        subjects.remember(db, packaged_subjects())
    assert names(project) == [*packaged_subjects(), TEA]

    web.hits.clear()
    explained = project.run("keywords", "--stored", "a.test").stdout
    assert "Subjects: food" in explained
    assert "3.00  in the title: 美食 3.00" in explained
    assert not web.hits


def test_keywords_reads_a_home_page_with_its_posts(project, web):
    items = "".join(
        f"<item><title>{title}</title><link>{web.url('a.test', f'/{day}.html')}</link>"
        f"<pubDate>0{day} Mar 2024 10:00:00 GMT</pubDate></item>"
        for day, title in enumerate(["大理游记", "川西自驾", "清迈旅行"], 1)
    )
    feed = f'<rss version="2.0"><channel><title>Lin</title>{items}</channel></rss>'
    web.site("a.test", head='<link rel="alternate" type="application/rss+xml" href="/feed">')
    web.add("a.test", {"/feed": Answer(feed, headers={"Content-Type": "application/rss+xml"})})
    web.add("old.test", {"/": redirect(web.url("a.test"))})
    for host in ("a.test", "old.test"):
        explained = project.run("keywords", web.url(host)).stdout
        assert "Subjects: travel" in explained
        assert "3.60  in post titles: " in explained


def test_a_crawl_keeps_the_names_of_an_own_list(project, web):
    web.site("a.test", title="普洱")
    project.output.mkdir()
    (project.output / "subjects.txt").write_text("[tea, Tea, 茶]\n普洱", "utf-8")
    project.crawl("a.test")
    assert project.sites["a.test"]["subjects"] == ["tea"]
    assert names(project) == [TEA]
