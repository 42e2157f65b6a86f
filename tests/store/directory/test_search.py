"""Searching and curating, through the commands."""

import json

import pytest

from aggregator.store.directory import listings
from aggregator.store.directory.curate import curate
from aggregator.store.directory.search import search
from aggregator.store.directory.similar import similar_sites
from aggregator.text.document import Zone
from tests.support.project import wait_until
from tests.support.serving import fill
from tests.support.web import Answer, redirect

pytestmark = pytest.mark.both_databases


@pytest.fixture
def crawled(web, project):
    filler = "<nav>" + "".join(f"<p>第{n}页</p>" for n in range(40))
    web.site(
        "a.test",
        "b.test",
        "c.test",
        "gone.test",
        "github.com",
        title="机器学习手记",
        text="机器学习与 C++",
    )
    web.site("b.test", "c.test", "d.test", title="乙", text="機器學習，攝影，Node.js")
    web.site(
        "c.test",
        "d.test",
        title="丙\x1b[2J",
        text=f"围棋，JavaScript，C#{filler}最近读了一点机器学习的书",
    )
    web.site("d.test", title="丁", text="熊猫，摄影，Java")
    project.crawl("a.test")
    return project


def found(project, *words):
    lines = project.run(*words, "--json").stdout.splitlines()
    return [json.loads(line)["domain"] for line in lines]


def test_search(crawled):
    expected = {
        "机器学习": "abc", "學習": "abc", "机器学习 摄影": "b", "猫": "d", "ｊａｖａ": "d", "c++": "a", "C#": "c",
        "node.js": "b", "d.test": "d", "学机": "", '"': "", "a OR": "", "* NEAR( -x ^": "", "%' --": "", "\0\ud800": "",
    }  # fmt: skip
    with crawled.database() as db:
        hits = {
            query: "".join(hit.site["domain"][0] for hit in search(db, query)) for query in expected
        }
        assert search(db, "机器学习", limit=1, offset=1)[0].snippet[0] == ("機器學習", True)
    assert hits == expected


def fill_with_texts(project, texts):
    fill(project, *({"domain": f"s{n}.test"} for n in range(len(texts))))
    with project.database() as db, db.transaction():
        for record, text in zip(list(listings.records(db)), texts, strict=True):
            listings.save_unvisited(db, record, ([(Zone.BODY, text)]))


def test_the_pages_of_a_search_have_each_site_once(project):
    fill_with_texts(project, ["围棋，" * n for n in range(1, 201)])
    with project.database() as db:
        paged = [hit for start in range(0, 200, 20) for hit in search(db, "围棋", 20, start)]
        assert len({hit.site["domain"] for hit in paged}) == 200
        assert paged == search(db, "围棋", 200)


def test_a_word_is_found_among_many_sites_that_have_only_its_parts(project):
    fill_with_texts(project, ["一个苹果，个人所有"] * 300 + ["一个人的旅行"])
    with project.database() as db:
        assert [hit.site["domain"] for hit in search(db, "一个人")] == ["s300.test"]


def test_the_search_command(crawled):
    (line,) = crawled.run("search", "--json", "熊猫").stdout.splitlines()
    assert json.loads(line) == crawled.sites["d.test"]
    shown = crawled.run("search", "读了").stdout
    assert "最近读了一点" in shown
    assert "\x1b" not in shown


def test_search_and_status_during_a_crawl(web, project):
    web.site("a.test", "b.test", text="围棋")
    web.add("b.test", {"/": web.stall})
    with project.start(*project.crawl_command("a.test")) as crawl:
        wait_until(lambda: web.asked("b.test", "/"))
        assert found(project, "search", "围棋") == ["a.test"]
        assert "running, with 999 sites to go" in project.run("status").stdout
        crawl.terminate()
        crawl.communicate()


def test_a_changed_site_is_found_by_its_new_text_alone(web, crawled):
    web.site("d.test", title="丁", text="陶瓷")
    web.add("c.test", {"/": Answer("<title>x</title>", headers={"X-Robots-Tag": "noindex"})})
    crawled.crawl(refresh_days=0)
    with crawled.database() as db:
        assert [len(search(db, word)) for word in ("陶瓷", "熊猫", "围棋")] == [1, 0, 0]


def test_similar_status_and_why(crawled):
    assert found(crawled, "similar", "https://www.b.test/") == ["a.test", "d.test", "c.test"]
    status = crawled.run("status").stdout
    assert "4 listed" in status
    assert "1 DNS lookup failed" in status
    assert "a.test → " in crawled.run("why", "d.test").stdout
    assert "skipped: DNS" in crawled.run("why", "gone.test").stdout
    assert "a common host" in crawled.run("why", "github.com").stdout
    assert "no site read so far links" in crawled.run("why", "z.test", status=2).stderr


def test_hidden_sites_do_not_crowd_out_similar_ones(project):
    links = [(source, target) for source in range(1, 70) for target in range(71, 80)]
    fill(project, *({"domain": f"s{n}.test"} for n in range(1, 80)), links=links)
    with project.database() as db, db.transaction():
        for n in range(2, 70):
            curate(db, f"s{n}.test", "hide")
        assert [other.site["domain"] for other in similar_sites(db, 1, 1)] == ["s70.test"]


def test_curation_shows_everywhere_and_outlives_crawls_and_reranks(crawled):
    for words in ("hide a.test", "star d.test", "note d.test 私下", "describe d.test 常看 *", "add-topic d.test 動物", "remove-topic d.test java"):  # fmt: skip
        crawled.run("curate", *words.split())
    assert (
        "is not a seed" in crawled.run("curate", "hide", "b.test", "unknown.test", status=2).stderr
    )
    crawled.crawl(refresh_days=0)
    crawled.run("rerank", "-sAGGREGATOR_RANKING=frequency")
    site = crawled.sites["d.test"]
    assert (site["starred"], site["note"]) == (True, "私下")
    assert crawled.words("d.test") == ["动物", "熊猫", "摄影"]
    assert set(crawled.sites) == {"b.test", "c.test", "d.test"}
    assert not {"Java", "C++"} & crawled.topics
    page = (crawled.output / "keywords/摄影.md").read_text()
    assert page.index("★ **[丁]") < page.index("常看 \\*") < page.index("[乙]")
    assert found(crawled, "search", "常看", "动物") == ["d.test"]
    assert found(crawled, "search", "c++") == []
    crawled.run("curate", "show", "a.test")
    assert found(crawled, "search", "c++") == ["a.test"]


def test_curation_follows_a_site_to_its_new_name_but_not_to_another_site(web, project):
    web.site("a.test", "liked.test", "spam.test", "merged.test")
    for host in ("liked", "spam", "merged", "liked2", "spam2"):
        web.site(f"{host}.test", title=host.removesuffix("2"))
    project.crawl("a.test")
    project.run("curate", "note", "liked.test", "常看")
    project.run("curate", "hide", "spam.test", "merged.test")
    for old, new in {"liked": "liked2", "spam": "spam2", "merged": "a"}.items():
        web.add(f"{old}.test", {"/": redirect(web.url(f"{new}.test"))})
    project.crawl(refresh_days=0)
    notes = {domain: site["note"] for domain, site in project.sites.items()}
    assert notes == {"a.test": "", "liked2.test": "常看"}


@pytest.mark.parametrize(
    "command", ["search x", "similar a.test", "status", "why a.test", "curate star a.test"]
)
def test_with_no_crawl_each_says_what_to_run(project, command):
    assert "crawl domains -a seeds=" in project.run(*command.split(), status=2).stderr
    assert not project.output.exists()
