"""Blogs that are not at the root of their hosts."""

from dataclasses import replace

import pytest

from aggregator.lists import packaged_list
from aggregator.models.options import Options, Rules
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.graph import Graph
from aggregator.store.queue.seeding import add_seeds
from aggregator.urls import parse_typed_url, parse_url
from tests.support.web import page, redirect

PROSE = "<p>这里有我的项目、简历和联系方式，也有一些闲话。</p>" * 12


def blog(title, path="/", more=""):
    posts = "".join(
        f'<article><h2><a href="{path}2024/05/0{n}/film/">{title}的笔记{n}</a></h2>'
        f"<time>2024-05-0{n}</time></article>"
        for n in (3, 2, 1)
    )
    return page(title, posts + more)


def feed(*links):
    items = "".join(f"<item><title>胶片</title><link>{link}</link></item>" for link in links)
    return f'<rss version="2.0"><channel><title>订阅</title>{items}</channel></rss>'


def announcing(path, markup):
    link = f'<link rel="alternate" type="application/rss+xml" href="{path}">'
    return markup.replace("<title>", f"{link}<title>")


def linking(web, *addresses):
    urls = (web.url(host, f"/{path}") for host, _, path in (a.partition("/") for a in addresses))
    return page("友", "".join(f'<a href="{url}">友</a>' for url in urls))


def titles(project):
    return {domain: site["title"] for domain, site in project.sites.items()}


@pytest.mark.parametrize(
    ("address", "site"),
    [
        ("a.github.io/Blog/index.html", "a.github.io/blog"),
        ("a.com/blog/2024/05/post.html", "a.com/blog"),
        ("a.com/zh/blog/", "a.com/zh/blog"),
        ("a.com/house", "a.com/house"),
        ("a.com/u/ann", "a.com/u/ann"),
        ("a.com/blogs/ann/", "a.com/blogs/ann"),
        ("a.com/blogs/2024/05/x/", "a.com/blogs"),
        ("a.edu/home/li/", "a.edu/home/li"),
        ("a.edu/li.ming/", "a.edu/li.ming"),
        ("a.edu/%7Eli/cv.html", "a.edu/~li"),
        ("a.edu/~li/blog/", "a.edu/~li/blog"),
        ("medium.com/@ann/a-story-1f", "medium.com/@ann"),
        ("www.yuque.com/ann/notes/x", "yuque.com/ann"),
        ("blog.sina.com.cn/u/123", "blog.sina.com.cn/u/123"),
        ("my.oschina.net/u/12/blog/3", "my.oschina.net/u/12"),
        ("blog.sina.com.cn/s/blog_1.html", "blog.sina.com.cn"),
        ("zhuanlan.zhihu.com/p/1", "zhuanlan.zhihu.com"),
        ("dev.to/t/python", "dev.to"),
        ("medium.com/a-story-12ab34cd56ef", "medium.com"),
        *((f"a.com/{path}", "a.com") for path in "about/ tags/x/ docs/ 2024/05/x/ x.html index.php/ changelog/ how-i-got-here/".split()),
    ],
)  # fmt: skip
def test_the_site_that_an_address_may_be_of(address, site):
    url = parse_typed_url(address)
    assert url.likely_site == url.likely_home.likely_site == site
    assert url.belongs_to(site)
    assert not url.belongs_to(site + "x")


def test_a_platform_is_kept_out_but_not_its_authors():
    rules = Rules(frozenset(packaged_list("common_hosts.txt")), frozenset({"lofter.com"}))
    authors = "zhuanlan.zhihu.com/ann medium.com/@ann ann.medium.com ann.wordpress.com/blog"
    others = "zhuanlan.zhihu.com medium.com subscribe.wordpress.com github.com/ann ann.lofter.com"
    assert not any(map(rules.exclusion, authors.split()))
    assert all(map(rules.exclusion, others.split()))


def test_only_the_sites_of_one_owner_are_capped(project):
    project.output.mkdir()
    shapes = ["u{}.wordpress.com", "dev.to/u{}", "a.com/u{}/", "a.edu/~u{}", "u{}.b.com/blog/"]
    with project.database() as db, db.transaction():
        graph, found = Graph(db, Rules()), []
        for shape in shapes:
            ids = graph.discover([parse_typed_url(shape.format(n)) for n in range(60)], 1, "x.com")
            query = "SELECT count(*), max(priority) FROM sites WHERE state = 'queued' AND id >= ?"
            found += map(tuple, db.rows(query, min(ids)))
        assert found == [(60, 1), (60, 1), (50, 10), (50, 10), (50, 10)]
        # As a release that did not know the platform has left it.
        db.run(
            "UPDATE sites SET state = 'excluded', nth_in_family = 55, priority = 12 WHERE id = 1"
        )
    with project.database() as db:
        Frontier(db, Options(), Rules()).leave(completed=False)
        assert tuple(db.rows("SELECT state, priority FROM sites WHERE id = 1")[0]) == ("queued", 1)


@pytest.mark.parametrize("as_seeds", [False, True])
def test_each_blog_is_listed_once(web, project, as_seeds):
    web.routes = {
        "rootless.test": {"/blog/": blog("无根", "/blog/")},
        "folio.test": {"/": page("作品集", PROSE), "/notes/": blog("随记", "/notes/")},
        "two.test": {"/": blog("大"), "/old/": blog("小", "/old/", '<a href="/x/">x</a>')},
        "campus.test": {"/": page("大学"), "/~li/": blog("李", "/~li/"), "/~wang/": page("王")},
        "forward.test": {"/": redirect("/blog/"), "/blog/": blog("转", "/blog/")},
        "back.test": {"/": blog("回"), "/blog/": redirect("/")},
        "splash.test": {"/": page("欢迎", '<a href="/b/">进入</a>'), "/b/": blog("门后", "/b/")},
        "same.test": {"/": blog("同", "/blog/"), "/blog/": blog("全部文章", "/blog/")},
        "tongues.test": {"/": blog("中文"), "/en/": blog("English", "/en/")},
        "parts.test": {"/": blog("安"), "/trips/": blog("旅行 | 安", "/trips/"), "/hello/": page("你好"), "/intro/": page("手册")},
    }  # fmt: skip
    paths = [h + path for h, routes in web.routes.items() for path in routes if path != "/"]
    paths += ["parts.test/gone/", "parts.test/", "two.test/"]
    web.add("a.test", {"/": linking(web, *paths)})
    seeds = ["http://" + path.replace("/", f":{web.port}/", 1) for path in paths[::-1]]
    project.crawl(*(seeds if as_seeds else []), "a.test", depth=0 if as_seeds else 1, pages=2)
    expected = {
        "rootless.test/blog": "无根", "folio.test/notes": "随记", "two.test": "大", "two.test/old": "小",
        "campus.test/~li": "李", "campus.test/~wang": "王", "forward.test": "转", "back.test": "回",
        "splash.test": "门后", "same.test": "同", "tongues.test": "中文", "parts.test": "安",
    }  # fmt: skip
    assert titles(project) == {"a.test": "友", **expected}
    assert project.skipped == {}
    assert set(project.sites["a.test"]["links"]) == set(expected)
    assert not web.asked("two.test", "/x/")


def test_a_folder_is_judged_by_who_has_the_posts(web, project):
    notes = {"/notes/": blog("安", "/notes/")}
    web.routes = {
        "comments.test": {"/": blog("评"), "/hi/": announcing("feed/", page("你好", '<a href="/2020/01/02/x/">上一篇</a>')), "/hi/feed/": feed("/hi/#comment-1")},
        "slug.test": {"/": blog("名"), "/myblog/": page("我的博客搭好了")},
        "soft.test": {"/": page("软"), "/blog/": page("404 Not Found", "")},
        "fed.test": {"/": page("首"), "/b/": announcing("feed/", page("订")), "/b/feed/": feed("/b/1/")},
        "folio.test": {"/": page("安", PROSE + '<a href="/notes/">随记</a>'), **notes},
        "empty.test": {"/": announcing("/feed", page("安")), "/feed": feed("/about/"), **notes},
        "whole.test": {"/": announcing("/feed", page("安")), "/feed": feed("/notes/1/"), **notes},
        "archive.test": {"/": page("安", PROSE + '<a href="/notes/">文章</a>'), **notes},
    }  # fmt: skip
    folders = ["comments.test/hi/", "slug.test/myblog/", "soft.test/blog/", "fed.test/b/"]
    folders += [f"{host}/notes/" for host, routes in web.routes.items() if "/notes/" in routes]
    web.add("a.test", {"/": linking(web, *folders)})
    project.crawl("a.test")
    assert set(project.sites) == {
        "a.test", "comments.test", "slug.test", "soft.test", "fed.test/b", "folio.test/notes",
        "empty.test/notes", "whole.test", "archive.test",
    }  # fmt: skip


def test_the_friends_of_a_folder_are_found_outside_it(web, project):
    menu = '<a href="/links/">友链</a><a href="/photos/">相册</a>'
    friends = f'{menu}<a href="/wang/">王</a><a href="{web.url("b.test")}">乙</a>'
    web.add("a.test", {"/li/": blog("李", "/li/", menu), "/wang/": blog("王", "/wang/")})
    web.add("a.test", {"/links/": page("友链", friends)})
    web.site("b.test")
    project.crawl(web.url("a.test", "/li/"))
    assert set(project.sites) == {"a.test/li", "a.test/wang", "b.test"}
    assert not web.asked("a.test", "/photos/")


def test_ignoring_an_article_ignores_its_blog(web, project):
    web.routes = {"a.test": {"/": blog("甲")}, "b.test": {"/": blog("乙")}}
    project.crawl("a.test", "b.test", ignore="b.test/ann/")
    project.crawl(ignore="a.test/hello/,b.test/ann/")
    assert set(project.sites) == {"b.test"}


@pytest.mark.both_databases
def test_posts_and_commands_take_such_names(web, project):
    web.add("a.test", {"/": linking(web, "b.test/blog/", "b.test/", "c.test/hello/")})
    web.add(
        "b.test",
        {"/": page("大", PROSE + '<a href="/blog/">Blog</a>'), "/blog/": blog("小", "/blog/")},
    )
    web.add("c.test", {"/": blog("丙"), "/hello/": page("你好")})
    project.crawl("a.test")
    assert {post["domain"] for post in project.lines("posts.jsonl")} == {"b.test/blog", "c.test"}
    assert "b.test/blog" in project.run("curate", "star", web.url("b.test", "/blog/1.html")).stdout
    assert "c.test is listed" in project.run("why", "c.test/hello/").stdout
    project.crawl(ignore="b.test/blog/,c.test/hello/")
    assert set(project.sites) == {"a.test", "b.test"}


def test_a_host_that_was_listed_by_its_blog_gives_way(web, project):
    web.add("a.test", {"/b/": page("甲")})
    project.crawl(web.url("a.test", "/b/"))
    project.run("curate", "star", "a.test")
    web.add("a.test", {"/b/": blog("甲", "/b/")})
    for _ in range(2):
        done = project.crawl(web.url("a.test", "/b/"), refresh_days=0)
        assert {name: site["starred"] for name, site in project.sites.items()} == {"a.test/b": True}
    assert "Listed 0 new sites" in done.stdout + done.stderr


def test_a_named_address_can_insist(web, project):
    web.add("a.test", {"/": blog("甲"), "/posts/ann/": blog("甲")})
    project.output.mkdir()
    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]  # its server is the user's to name
    with project.database() as db:
        home = parse_url(web.url("a.test"))
        frontier = Frontier(db, replace(Options(), seeds=(home,)), Rules())
        with db.transaction():
            seeds = [home._replace(path="/posts/ann/")]
            add_seeds(db, Graph(db, Rules()), frontier.run, seeds, named=True, insist=True)
        frontier.leave(completed=False)
    project.crawl()
    assert set(project.sites) == {"a.test", "a.test/posts/ann"}
