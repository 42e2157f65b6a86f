"""The keeper's list, week after week."""

import pytest

from aggregator.store.directory import listings, members, posts
from tests.support.web import Answer, page, redirect

PROSE = "摄影是我的爱好。我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在这里。" * 4


def write_list(project, *lines, end="\n"):
    (project.folder / "list.csv").write_text("\n".join(["名称,网址,标签", *lines]) + end, "utf-8")
    return "list.csv"


def shown(project):
    with project.database() as db:
        titles = {site["domain"]: site["title"] for site in listings.records(db)}
        filed = db.rows("SELECT DISTINCT domain FROM filings JOIN sites ON id = site")
    assert {domain for (domain,) in filed} == set(titles)
    return titles


def places(project):
    with project.database() as db:
        domains = dict(db.rows("SELECT id, domain FROM sites"))
        return {member.domain: domains[member.place] for member in members.load(db)}


def unchanged(body):
    def answer(request):
        is_known = request.headers.get("If-None-Match")
        return Answer(status=304) if is_known else Answer(body, headers={"ETag": '"1"'})

    return answer


@pytest.mark.both_databases
def test_the_list_is_the_truth(project, web):
    web.add("a.test", {"/": unchanged(page("自己的标题", PROSE))})
    web.add("b.test", {"/": page("门厅", PROSE), "/notes/zh/": page("乙", PROSE)})
    web.site("old.test", title="旧站", text=PROSE)
    web.site("github.com", title="代码", text=PROSE)
    a, b, common = web.url("a.test"), web.url("b.test", "/notes/zh/"), web.url("github.com")
    project.crawl("old.test")

    listed = write_list(
        project, f"甲,{a},咖啡", f",{b},", f",{common},", "丙,待补,", f"丁,{web.url('down.test')},"
    )
    done = project.crawl(members=listed, max_sites=1, only="blogs")
    assert "line 5" in done.stderr and "down.test" in done.stdout
    assert shown(project) == {"a.test": "甲", "b.test/notes/zh": "乙", "github.com": "代码"}
    assert project.words("a.test")[0] == "咖啡"
    assert [name for name, site in project.sites.items() if not site["member"]] == ["old.test"]

    web.hits.clear()
    project.crawl(members=write_list(project, f"改名,{a},旅行", f",{b.replace('://', ':/')},"))
    assert web.asked("a.test", "/")[0].headers["If-None-Match"]
    assert shown(project) == {"a.test": "改名", "b.test/notes/zh": "乙"}
    assert project.words("a.test")[0] == "旅行" and "咖啡" not in project.words("a.test")

    project.crawl(members="none")
    assert shown(project)["a.test"] == "自己的标题" and "old.test" in shown(project)


def test_a_list_that_is_not_whole_ends_no_membership(project, web):
    for host in ("a.test", "bee.test"):
        web.site(host, text=PROSE)
    a, b = f"甲,{web.url('a.test')},", f"乙,{web.url('bee.test')},"
    project.crawl(members=write_list(project, a, b))
    project.crawl(members=write_list(project), status=2)
    assert (
        "cut off"
        in project.crawl(members=write_list(project, a, "乙,http://be", end=""), status=2).stderr
    )
    project.crawl(members=write_list(project, "错误", f"帮助,{web.url('help.test')},"), status=2)
    project.crawl()
    assert set(shown(project)) == set(places(project)) == {"a.test", "bee.test"}


def test_members_are_visited_when_other_sites_have_filled_the_run(project, web):
    web.site("seed.test", "far.test", text=PROSE)
    web.site("far.test", text=PROSE)
    web.site("new.test", title="新家", text=PROSE)
    web.add("a.test", {"/": Answer(status=301, headers={"Location": web.url("new.test")}, delay=1)})
    project.crawl("seed.test", members=write_list(project, f",{web.url('a.test')},"), max_sites=1)
    assert set(project.sites) == {"seed.test", "new.test"}


def test_a_member_that_moves_stays_one_whatever_becomes_of_its_old_name(project, web):
    web.site("a.test", "friend.test", title="甲的博客", text=PROSE)
    web.site("friend.test", "stranger.test", text=PROSE)
    web.site("stranger.test", text=PROSE)
    listed = write_list(project, f"甲,{web.url('a.test')},")
    project.crawl(members=listed)
    assert set(project.sites) == {"a.test", "friend.test"}

    web.routes["new.test"] = web.routes["a.test"]
    web.routes["a.test"] = {"/": redirect(web.url("new.test"))}
    project.crawl(members=listed)
    assert shown(project) == {"new.test": "甲"} and project.sites["new.test"]["member"]

    web.site("a.test", title="小厨房", text="今天烤了面包，又炖了一锅红烧肉。" * 9)
    project.crawl(members=listed, refresh_days=0)
    assert shown(project) == {"new.test": "甲"} and places(project) == {"a.test": "new.test"}


def test_each_run_brings_the_new_posts_from_the_feed_that_the_list_names(project, web):
    def feed(title):
        item = f"<item><title>{title}</title><link>{web.url('a.test', f'/{len(title)}.html')}</link></item>"
        return Answer(
            f'<rss version="2.0"><channel>{item}</channel></rss>',
            headers={"Content-Type": "text/xml"},
        )

    # The host has no home page but the one in the list.
    web.add(
        "a.test",
        {"/blog.html": unchanged(page("甲", PROSE)), "/one": feed("春"), "/two": feed("秋天了")},
    )
    for path, title in [("/one", "春"), ("/one", "夏天"), ("/two", "秋天了")]:
        web.add("a.test", {path: feed(title)})
        (project.folder / "list").write_text(
            f"url,feed\n{web.url('a.test', '/blog.html')},{web.url('a.test', path)}\n"
        )
        project.crawl(members="list")
        assert title in project.sql("SELECT title FROM posts WHERE place = 0")[0]


@pytest.mark.both_databases
def test_a_tag_and_a_feed_count_for_as_long_as_the_list_gives_them(project, web):
    def feed(link):
        item = f"<item><title>摄影</title><link>{link}</link><pubDate>01 Jan 2025 04:00:00 GMT</pubDate></item>"
        return Answer(f'<rss version="2.0"><channel>{item}</channel></rss>')

    def crawl(tags, rss):
        (project.folder / "l.csv").write_text(f"url,tags,rss\n{web.url('a.test')},{tags},{rss}\n")
        project.crawl(members="l.csv")
        with project.database() as db:
            site = project.sites["a.test"]
            return site["subjects"], site["feeds"][0], [post["url"] for post in posts.shown(db)]

    ours, theirs = web.url("a.test", "/f"), web.url("b.test", "/f")
    head = '<link rel="alternate" type="application/rss+xml" href="/f">'
    web.add("a.test", {"/": unchanged(page("甲", PROSE, head)), "/f": feed(f"{ours}/1")})
    web.add("b.test", {"/f": feed(f"{theirs}/1")})
    tagged = ["programming", "travel", "photography"]
    assert crawl("编程;咖啡;Travel", theirs) == (tagged, theirs, [f"{theirs}/1"])
    project.run("rerank")
    assert project.sites["a.test"]["subjects"] == tagged
    assert crawl("咖啡", "") == (["photography"], ours, [f"{ours}/1"])
