"""Which sites a crawl lists, in what order, and how it goes on."""

import pytest

from tests.support.project import wait_until
from tests.support.web import Answer, page, redirect

pytestmark = pytest.mark.both_databases


def tree(web, count, fan_out=3):
    for n in range(count):
        children = range(n * fan_out + 1, min(count, (n + 1) * fan_out + 1))
        web.site(f"s{n}.test", *(f"s{child}.test" for child in children))


def test_a_site_record(web, project):
    head = '<meta name="description" content="胶片 &amp; 暗房"><link type="application/atom+xml" href="a.xml">'
    web.site("www.a.test", "b.test", title="山间摄影的博客", text="胶片，胶片，暗房。", head=head)
    web.site("b.test")
    result = project.crawl("www.a.test")
    site = project.sites["a.test"]
    assert site["url"] == web.url("www.a.test")
    assert (site["title"], site["description"]) == ("山间摄影的博客", "胶片 & 暗房")
    assert site["keywords"][0] | {"score": 0} == {"word": "胶片", "count": 3, "score": 0}
    assert site["title_words"] == ["山间", "摄影"]
    assert (site["links"], site["depth"], site["found_on"]) == (["b.test"], 0, None)
    assert (site["feeds"], site["last_posted"]) == ([], None)  # the one announced is dead
    assert (project.sites["b.test"]["depth"], project.sites["b.test"]["found_on"]) == (1, "a.test")
    assert "2 listed, 0 queued, 0 skipped" in result.stdout
    assert result.stderr == ""
    assert web.hits[0].headers["User-Agent"].startswith("Aggregator/")


def test_max_sites_lists_exactly_that_many_more_and_nearest_first(web, project):
    tree(web, 40)
    web.add(
        "s2.test",
        {"/": Answer(page("slow", web.anchors("s7.test", "s8.test", "s9.test")), delay=1)},
    )
    web.add("s5.test", {"/": Answer(status=404)})
    project.crawl("s0.test", max_sites=12)
    assert set(project.sites) == {f"s{n}.test" for n in range(13)} - {"s5.test"}
    project.crawl(max_sites=5)
    assert len(project.sites) == 17
    project.crawl()
    assert len(project.sites) == 36
    assert len(web.asked(path="/")) == 37


def test_depth_is_the_shortest_way_even_past_a_slow_site(web, project):
    web.site("a.test", "slow.test", "b.test")
    web.add("slow.test", {"/": Answer(page("slow", web.anchors("d.test")), delay=1.5)})
    for here, there in ["bc", "cd", "de", "ef"]:
        web.site(f"{here}.test", f"{there}.test")
    web.site("f.test")
    result = project.crawl("a.test", depth=3, max_sites=0)
    assert {domain: site["depth"] for domain, site in project.sites.items()} == {
        "a.test": 0, "slow.test": 1, "b.test": 1, "c.test": 2, "d.test": 2, "e.test": 3,
    }  # fmt: skip
    assert "-a depth=4" in result.stdout
    project.crawl(depth=4)
    assert project.sites["f.test"]["depth"] == 4


def test_a_new_seed_goes_before_the_queue(web, project):
    tree(web, 20)
    web.site("new.test")
    project.crawl("s0.test", max_sites=1)
    project.crawl("new.test", max_sites=1)
    assert set(project.sites) == {"s0.test", "new.test"}


def test_a_seed_is_read_again_only_for_more(web, project):
    web.add(
        "a.test",
        {
            "/": page("甲", '<a href="/p">p</a>'),
            "/p": page("乙", "天文"),
            "/x": web.anchors("b.test"),
        },
    )
    web.site("b.test")
    project.crawl("a.test")
    project.crawl("a.test")
    assert len(web.asked("a.test", "/")) == 1
    project.crawl("a.test", pages=5)
    assert "天文" in project.words("a.test")
    project.crawl(web.url("a.test", "/x"))
    assert "b.test" in project.sites
    assert "天文" in project.words("a.test")


def test_a_seed_with_a_path_stands_in_for_a_missing_home_page(web, project):
    web.add("a.test", {"/mine/": page("只有子目录")})
    project.crawl(web.url("a.test", "/mine/"))
    assert project.sites["a.test"]["url"] == web.url("a.test", "/mine/")


def test_pages_are_read_breadth_first_and_once(web, project):
    def links(*paths):
        return "".join(f'<a href="{path}">→</a>' for path in paths)

    web.add("a.test", {
        "/": page("home", links("/1", "/2#top", "/2", "/old", "/gone", "/a.pdf")),
        "/1": page("one", links("/", "/3", "/4")),
        "/2": page("two", "园艺"),
        "/old": redirect("/1"),
        "/3": page("three"),
        "/4": page("four"),
    })  # fmt: skip
    project.crawl("a.test", depth=0, pages=4)
    assert [line["title"] for line in project.lines("pages.jsonl")] == [
        "home",
        "one",
        "two",
        "three",
    ]
    assert [hit.path for hit in web.hits] == ["/robots.txt", "/", "/1", "/2", "/old", "/gone", "/3"]
    assert project.words("a.test") == ["园艺"]


def test_friend_links_are_followed_but_their_text_does_not_count(web, project):
    friends = page("友链", "<p>潜水，潜水</p>" + web.anchors("b.test"))
    web.add("a.test", {"/": page("甲", '围棋<a href="/p/7">友情链接</a>'), "/p/7": friends})
    web.site("b.test")
    for pages in (1, 5):
        project.crawl("a.test", pages=pages)
        assert project.sites["a.test"]["links"] == ["b.test"]
        assert project.words("a.test") == ["围棋"]


def test_a_redirected_site_is_listed_once_where_it_ends(web, project):
    web.site("a.test", "old.test", "new.test", "deep.test", "ping.test", "sso.test")
    web.add("old.test", {"/": redirect(web.url("www.new.test"))})
    web.site("new.test")
    web.site("www.new.test")
    web.add("deep.test", {"/": redirect(web.url("host.test", "/me/"))})
    web.add("host.test", {"/me/": page("mine")})
    web.add("ping.test", {"/": redirect(web.url("pong.test"))})
    web.add("pong.test", {"/": redirect(web.url("ping.test"))})
    web.add("sso.test", {"/": redirect(web.url("login.test", "/in")), "/back": page("back")})
    web.add("login.test", {"/in": redirect(web.url("sso.test", "/back"))})
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "new.test", "host.test", "sso.test"}
    assert project.sites["host.test"]["depth"] == 1
    assert project.skipped["old.test"] == "redirects to new.test"
    assert "loop" in project.skipped["pong.test"]


def test_a_site_is_found_under_its_other_name(web, project):
    web.site("a.test", "b.test")
    web.site("www.b.test")
    project.crawl("a.test")
    assert project.sites["b.test"]["url"] == web.url("www.b.test")


def test_sites_without_a_usable_title_are_left_out_but_followed(web, project):
    web.site("a.test", "none.test", "long.test", "garbled.test", "og.test", "heading.test")
    web.add("none.test", {"/": web.anchors("b.test")})
    web.site("long.test", "c.test", title="长" * 101)
    web.site("garbled.test", title="锟斤拷锟斤拷")
    web.add("og.test", {"/": '<meta property="og:title" content="OG"><h1>H</h1>'})
    web.add("heading.test", {"/": "<h2>First</h2><h1>Second</h1>"})
    web.site("b.test", title="长" * 100)
    web.site("c.test")
    project.crawl("a.test")
    assert set(project.skipped) == {"none.test", "long.test", "garbled.test"}
    assert {"b.test", "c.test"} < set(project.sites)
    assert [project.sites[d]["title"] for d in ("og.test", "heading.test")] == ["OG", "First"]


def test_endless_subdomains_do_not_take_over(web, project):
    def more(request):
        label = request.hit.host.split(".")[0]
        return page("spam", web.anchors(*(f"{label}x{n}.spam.test" for n in range(30))))

    web.add("*", {"/": more})
    web.site("a.test", "s.spam.test", "s0.test")
    tree(web, 40)
    project.crawl("a.test", max_sites=40)
    assert sum("spam" in domain for domain in project.sites) <= 20
    project.crawl(max_sites=0)
    assert sum("spam" in domain for domain in project.sites) == 50


def test_ignore_is_remembered_and_covers_subdomains(web, project):
    web.site("s.test", "a.test", "x.a.test", "data.test")
    web.site("t.test", "y.a.test")
    for host in ("a.test", "x.a.test", "y.a.test", "data.test"):
        web.site(host, title=f"{host} 陶艺" if host == "data.test" else None)
    project.crawl("s.test", ignore="A.test")
    project.crawl("t.test")
    assert set(project.sites) == {"s.test", "t.test", "data.test"}
    assert not [hit for hit in web.hits if hit.host.endswith(".a.test") or hit.host == "a.test"]
    assert "陶艺" in project.topics
    project.crawl("x.a.test", ignore="data.test")
    assert set(project.sites) == {"s.test", "t.test", "x.a.test"}
    assert "陶艺" not in project.topics


def test_common_hosts_are_crawled_only_when_seeded_or_overridden(web, project):
    web.site("a.test", "github.com", "docs.github.com", "hexo.io", "me.github.io")
    for host in ("github.com", "docs.github.com", "hexo.io", "me.github.io"):
        web.site(host)
    project.crawl("a.test", "hexo.io")
    assert set(project.sites) == {"a.test", "hexo.io", "me.github.io"}
    project.settings["AGGREGATOR_COMMON_HOSTS"] = "docs.github.com"
    project.crawl()
    assert set(project.sites) == {"a.test", "hexo.io", "me.github.io", "github.com"}


def test_users_of_a_blog_platform_are_sites(web, project):
    users = [web.url("www.cnblogs.com", path) for path in ("/Ann/p/1.html", "/bo")]
    web.add("a.test", {"/": page("a", "".join(f'<a href="{url}">x</a>' for url in users))})
    web.add("www.cnblogs.com", {"/Ann": page("Ann"), "/bo": page("Bo")})
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "cnblogs.com/ann", "cnblogs.com/bo"}
    assert len(web.asked("www.cnblogs.com", "/robots.txt")) == 1


def test_stale_sites_are_revisited_with_conditional_requests(web, project):
    version = {"etag": '"1"', "text": "围棋"}

    def home(request):
        if request.headers.get("If-None-Match") == version["etag"]:
            return Answer(status=304)
        return Answer(page("甲", version["text"]), headers={"ETag": version["etag"]})

    web.add("a.test", {"/": home})
    project.crawl("a.test")
    project.let_days_pass(29)
    project.crawl()
    assert len(web.asked(path="/")) == 1
    project.let_days_pass(2)
    project.crawl()
    assert web.hits[-1].headers["If-None-Match"] == '"1"'
    assert project.topics == {"围棋"}
    version.update(etag='"2"', text="象棋")
    project.crawl(refresh_days=0)
    assert project.topics == {"象棋"}
    assert len(web.asked(path="/")) == 3


def test_forever_keeps_revisiting(web, project):
    web.site("a.test")
    with project.start(
        *project.crawl_command("a.test", forever="true", refresh_days=1e-6)
    ) as crawl:
        wait_until(lambda: len(web.asked(path="/")) >= 3)
        crawl.terminate()
        crawl.communicate()
    assert list(project.sites) == ["a.test"]


def test_with_nothing_to_continue_it_starts_from_the_packaged_seeds(web, project):
    result = project.crawl(status=1)
    assert "packaged seeds" in result.stderr
    assert "yihui.org" in web.lookups
    web.site("a.test")
    project.crawl("a.test")
    assert (list(project.sites), project.skipped) == (["a.test"], {})


def test_depth_limit_caps_a_run_and_is_not_remembered(web, project):
    for here, there in ["ab", "bc", "cd", "da"]:
        web.site(f"{here}.test", f"{there}.test")
    done = project.run(*project.crawl_command("a.test", depth=2), "-sDEPTH_LIMIT=1")
    assert set(project.sites) == {"a.test", "b.test"}
    assert "1 site beyond DEPTH_LIMIT" in done.stdout
    project.crawl()
    assert set(project.sites) == {"a.test", "b.test", "c.test"}


def test_a_site_that_moved_twice_is_found_by_its_first_name(web, project):
    web.add("a.test", {"/": redirect(web.url("b.test"))})
    web.add("b.test", {"/": redirect(web.url("c.test"))})
    web.site("c.test")
    project.crawl("a.test")
    assert project.run("curate", "star", "a.test").stdout == "Done: star c.test\n"


def test_farther_sites_leave_a_domains_places_to_the_friends_of_a_slow_seed(web, project):
    farm = [f"x{n}.farm.test" for n in range(50)]
    friends = Answer(page("友情链接", web.anchors("friend.farm.test")), delay=1.5)
    home = page("甲的博客", web.anchors("b.test") + '<a href="/links/">友情链接</a>')
    web.add("*", {"/": page("小站")})
    web.add("a.test", {"/": home, "/links/": friends})
    web.site("b.test", *farm)
    project.crawl("a.test")
    assert project.sites["friend.farm.test"]["depth"] == 1
