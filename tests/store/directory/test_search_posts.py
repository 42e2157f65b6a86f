"""Posts, a topic's names, narrowing and counts."""

import json
import random
from itertools import product

import pytest

from aggregator import limits
from aggregator.errors import InputError
from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, search, search_index
from aggregator.store.directory.curate import curate
from aggregator.store.directory.post_search import best_posts, find_posts
from aggregator.store.directory.search import find_sites
from tests.support.searchable import add_blogs, add_site, days_ago, post

both = pytest.mark.both_databases


@pytest.fixture
def db(project):
    project.output.mkdir()
    with project.database() as db:
        add_blogs(db)
        yield db


def sites(db, query, **narrowing):
    found = find_sites(db, query, Narrowing.parse(narrowing))
    assert (found.total, found.is_exact) == (len(found.hits), True)
    return [hit.site["domain"].partition(".")[0] for hit in found.hits]


def titles(db, query, **narrowing):
    found = find_posts(db, query, Narrowing.parse(narrowing))
    assert (found.total, found.is_exact) == (len(found.hits), True)
    return [hit.post["title"] for hit in found.hits]


@both
def test_a_topic_is_found_however_it_is_typed(db):
    expected = {
        "机器学习": "ml en exact", "演算法": "ml en exact", "algorithm": "ml en exact",
        "算法，机器学习": "ml en exact", "算法、機器學習。": "ml en exact", "机器学习的算法": "ml en exact",
        "machine learning算法": "ml en exact", "machine learning": "ml en exact apart",
        "golang": "gopher", "go语言": "gopher", "git": "gopher", "library": "en", "梯度": "ml",
        "c++": "gopher", "c#": "x", "c": "film", ".net": "x", "film.net": "film", "node.js": "x film",
        "windows": "apart", "window": "film", "胶片暗房": "film", "胶片师": "", "猫": "x", "优化": "",
    }  # fmt: skip
    assert {query: set(sites(db, query)) for query in expected} == {
        query: set(names.split()) for query, names in expected.items()
    }
    assert sites(db, "机器学习算法") == ["exact", "ml", "en"]
    assert sites(db, "machine learning")[-1] == "apart"


@both
def test_posts_are_found_best_and_newest_first(db):
    assert titles(db, "algorithms") == ["查找算法", "排序算法", "无日期的算法", "读书", "梯度下降"]
    assert titles(db, "golang caches") == ["Two libraries"]
    (hit,) = find_posts(db, "優化", Narrowing()).hits
    assert (hit.site["domain"], hit.snippet[1]) == ("ml.test", ("优化", True))
    assert find_posts(db, "算法", Narrowing(), 2, 1).hits[0].post["title"] == "排序算法"


@both
def test_posts_that_are_hidden_unlisted_or_replaced_are_not_found(db):
    assert len(titles(db, "算法")) == 5
    curate(db, "ml.test", "hide")
    listings.unlist(db, add_site(db, "gone", written=[post("算法")]))
    add_site(db, "exact", written=[post("陶瓷")])
    assert (titles(db, "算法"), titles(db, "陶瓷"), sites(db, "梯度")) == ([], ["陶瓷"], [])
    curate(db, "ml.test", "show")
    assert len(titles(db, "算法")) == 4


@both
def test_narrowing(db):
    assert sites(db, "算法", subject="编程") == sites(db, "算法", subject="Programming") == ["ml"]
    assert sites(db, "算法", subject="ai", language="EN-us") == ["en"]
    assert (sites(db, "node.js", kind="other"), sites(db, "node.js", kind="blogs")) == (["x"], ["film"])  # fmt: skip
    assert [sites(db, "算法", active=days) for days in ("1", "2")] == [[], ["ml"]]
    assert [len(titles(db, "go", language=code)) for code in ("zh", "en")] == [0, 1]
    for bad in ({"subject": "tea"}, {"kind": "shop"}, {"language": "中文"}, {"active": "-1"}):
        with pytest.raises(InputError, match=next(iter(bad))):
            sites(db, "算法", **bad)


@both
def test_narrowing_and_exact_matches_come_before_the_bounds(db, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_RESULTS", 1)
    for bound in ("_HEAD_CANDIDATES", "_FILED_CANDIDATES"):
        monkeypatch.setattr(search, bound, 1)
    add_site(db, "last", text="算法", language="ja", written=[post("旧", 900, "算法")])
    assert sites(db, "算法", language="ja") == ["last"]
    assert titles(db, "算法", language="ja") == ["旧"]
    assert search.search(db, "机器学习算法")[0].site["domain"] == "exact.test"
    for find in (find_sites, find_posts):
        assert find(db, "算法", Narrowing())[1:] == (1, False)


@both
def test_the_count_is_exact_up_to_its_bound_wherever_the_word_stands(db, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_RESULTS", 2)
    found = []
    for name, field in zip("abcd", ("text", "title", "title", "title"), strict=True):
        add_site(db, name, **{field: "陶瓷"})
        hits, *count = find_sites(db, "陶瓷", Narrowing())
        found.append(("".join(hit.site["domain"][0] for hit in hits), *count))
    assert found == [("a", 1, True), ("ba", 2, True), ("bc", 2, False), ("bc", 2, False)]


@both
def test_words_that_were_run_together_are_each_required(db):
    add_site(db, "joined", text="foobar暗房", written=[post("foobar暗房")])
    add_site(db, "parted", text="暗房，foobar", written=[post("暗房，foobar")])
    add_site(db, "half", text="foobar", written=[post("foobar")])
    for _ in range(2):
        assert sites(db, "foobar暗房") == ["joined", "parted"]
        assert titles(db, "foobar暗房") == ["foobar暗房", "暗房，foobar"]
        add_site(db, "dotted", "foo.bar暗房", written=[post("点", tags=["foo.bar暗房"])])


@both
def test_more_exact_matches_than_can_be_shown_leave_the_count_open(db, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_RESULTS", 2)
    add_site(db, "parted", text="暗房，胶片", written=[post("暗房，胶片")])
    for name in "abc":
        add_site(db, name, text="胶片暗房", written=[post("胶片暗房", 5)])
    for find in (find_sites, find_posts):
        hits, *count = find(db, "胶片暗房", Narrowing())
        assert ([hit.site["domain"] for hit in hits], count) == (["a.test", "b.test"], [2, False])


@both
def test_a_phrase_is_found_late_in_a_long_text(db):
    add_site(db, "long", text="这个，个是，" * 9000 + "这个是")
    add_site(db, "parts", text="这个，个是")
    assert sites(db, "这个是") == ["long"]
    add_site(db, "whole", text="青花瓷")
    add_site(db, "halves", text="青花，花瓷")
    assert sites(db, "青花瓷") == ["whole"]


@both
def test_a_phrase_is_found_just_where_it_stands_however_common_its_characters(db):
    chance = random.Random(0)
    texts = {f"t{n}": "".join(chance.choices("这个是釉，", k=16)) for n in range(20)}
    for name, text in texts.items():
        add_site(db, name, text=text, written=[post(name, summary=text)])
    for length in (1, 2, 3, 4):
        for phrase in map("".join, product("这个釉", repeat=length)):
            having = {name for name, text in texts.items() if phrase in text}
            assert set(sites(db, phrase)) == set(titles(db, phrase)) == having, phrase


@both
def test_narrowing_by_activity_is_exact_to_the_day(db):
    ages = [-30000, -40, 0, 1, 27, 32, 63, 300, 366, 700, 3000, 3700, 9000, 12000, 36000]
    for age in ages:
        add_site(db, f"a{age}", text="陶瓷", written=[post(f"陶瓷 {age}", age)])
    add_site(db, "undated", text="陶瓷", written=[post("陶瓷", None)])
    for days in {max(age + step, 1) for age in ages for step in (-1, 0)}:
        active = [age for age in ages if age <= days]
        assert sites(db, "陶瓷", active=str(days)) == [f"a{age}" for age in active]
        assert titles(db, "陶瓷", active=str(days)) == [f"陶瓷 {age}" for age in active]


@both
def test_narrowing_follows_a_site_that_changes_but_for_its_text(db):
    for subject, language, kind in (("ai", "zh", "blog"), ("programming", "ja", "other")):
        fields = {"subjects": [subject], "language": language, "kind": kind}
        add_site(db, "potter", text="陶瓷", written=[post("陶瓷")], **fields)
        narrowing = {"subject": subject, "language": language, "kind": kind}
        assert sites(db, "陶瓷", **narrowing) == ["potter"]
        assert titles(db, "陶瓷", **narrowing) == ["陶瓷"]
    assert sites(db, "陶瓷", language="zh") == sites(db, "ja") == titles(db, "other") == []


def test_a_database_that_cannot_be_indexed_gives_the_same_results(db):
    search_index.catch_up(db)
    add_site(db, "ml", "陶瓷", written=[post("陶瓷算法")])
    add_site(db, "new", "算法", language="en", written=[post("Algorithms")])

    def results(db):
        asked = [(query, only) for query in ("算法", "梯度", "陶瓷算法") for only in ("", "en")]
        return [(sites(db, q, language=only), titles(db, q, language=only)) for q, only in asked]

    with Database(db.location, read_only=True) as reader:
        behind = results(reader)
    assert search_index.backlog(db)
    assert behind == results(db)


@both
def test_matches_are_found_in_order_across_many_sites_and_years(db, monkeypatch):
    ages = [0, 1, 3, 4, 15, 17, 70, 300, 1100, 5000, 20000, None]
    names = [f"s{n}" for n in range(len(ages))]
    for n, (name, days) in enumerate(zip(names, ages, strict=True)):
        db.insert("sites", id=100 + 4**n, domain=f"{name}.test", home="", state="done", depth=0, priority=0)  # fmt: skip
        add_site(db, name, text="我们的陶瓷", written=[post(f"我们的陶瓷 {name}", days)])
    for query in ("瓷", "陶瓷", "我们的", "我们的陶瓷"):
        assert sites(db, query) == names
        assert [title.split()[1] for title in titles(db, query)] == names
    monkeypatch.setattr(limits, "SEARCH_RESULTS", 3)
    newest = find_posts(db, "陶瓷", Narrowing()).hits
    assert [hit.site["domain"] for hit in newest] == ["s0.test", "s1.test", "s2.test"]


@both
@pytest.mark.parametrize("in_title", [(), (3, 99, 100, 249), range(0, 250, 2), range(240, 250)])
def test_the_best_posts_come_first_however_many_newer_ones_match(db, in_title):
    def written(days):
        if days in in_title:
            return post(f"青花 {days}", days)
        return post(f"旧 {days}", days, "青花", ["青花"] if days % 101 == 100 else [])

    for site in range(5):
        add_site(db, f"p{site}", written=[written(days) for days in range(site, 250, 5)])
    expected = sorted(range(250), key=lambda days: (days not in in_title, days in in_title or days % 101 != 100))  # fmt: skip
    expected = [written(days)["title"] for days in expected]

    def check(db):
        for most in (6, 130):
            best = best_posts(db, "青花", Narrowing(), most)
            assert [hit.post["title"] for hit in best] == expected[:most]
        hits, *count = find_posts(db, "青花", Narrowing(), 200, 90)
        assert ([hit.post["title"] for hit in hits], count) == (expected[90:], [250, True])

    if db.driver.has_one_writer:  # before they are indexed
        with Database(db.location, read_only=True) as reader:
            check(reader)
    check(db)


def test_the_command(db, project):
    hostile = "围棋\x1b[2J\r\nFound"
    add_site(db, "odd", title=hostile, written=[post(hostile, 3, hostile, [hostile])])
    shown = project.run("search", "--posts", "围棋", "--active=3", "--kind=blog")
    assert shown.stdout.splitlines() == [
        "围棋[2J Found · https://odd.test/0",
        "  围棋[2J  Found",
        f"  {days_ago(3)} · 围棋[2J Found · 围棋[2J Found",
    ]
    assert shown.stderr == "Found 1 post.\n"
    shown = project.run("search", "--posts", "--json", "--limit=1", "--subject=编程", "算法")
    assert json.loads(shown.stdout) == {
        "domain": "ml.test", "url": "https://ml.test/3", **post("查找算法", 5)
    }  # fmt: skip
    assert shown.stderr == "Found 4 posts, and showed 1.\n"
