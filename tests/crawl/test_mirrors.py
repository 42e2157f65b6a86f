"""One blog under several names."""

import pytest

from aggregator.crawl.identity import is_mirror
from aggregator.crawl.links import Page
from aggregator.text.markup import parse_html
from aggregator.urls import parse_url
from tests.support.web import page, redirect

TEXT = "我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在这里，每个周末更新一次。"


def add(web, name, title, canonical=None, text=TEXT):
    head = f'<link rel="canonical" href="{web.url(canonical)}">' if canonical else ""
    web.site(f"{name}.test", title=title, text=text, head=head)


def test_the_canonical_name_is_believed_if_it_has_the_same_blog(web, project):
    add(web, "mirror", "乙", "main.test")
    add(web, "main", "乙", "main.test")
    for name, other in ["pq", "qp", "xy", "yz", "zx"]:
        add(web, name, "两" if name in "pq" else "三", f"{other}.test")
    stay = ("dead", "parked", "demo", "stranger", "sample", "closed", "inside", "back")
    for name in stay:
        add(web, f"to-{name}", name, "example.com" if name == "sample" else f"{name}.test")
    add(web, "parked", "parked", text="This domain may be for sale")
    add(web, "demo", "demo", text="A fast and simple theme.")
    add(web, "stranger", "别人")
    add(web, "closed", "closed")
    web.add("closed.test", {"/robots.txt": "User-agent: *\nDisallow: /"})
    web.addresses["inside.test"] = "127.0.0.2"
    web.listen("127.0.0.2", web.port)
    add(web, "inside", "inside")
    web.add("back.test", {"/": redirect(web.url("to-back.test"))})
    names = [f"to-{name}.test" for name in stay]
    add(web, "older", "乙", "old.test")
    web.add("old.test", {"/": redirect(web.url("main.test"))})
    web.site("a.test", "older.test", "mirror.test", "q.test", "p.test", "z.test", "y.test", *names)
    project.crawl("a.test", depth=1)
    assert set(project.sites) == {"a.test", "main.test", "p.test", "x.test", *names}
    assert project.skipped["mirror.test"] == "the same blog as main.test"
    assert not (web.asked("closed.test", "/") or web.asked("inside.test"))
    assert "example.com" not in web.lookups


def test_a_folder_may_be_the_mirror_of_another(web, project):
    blog = page("乙", TEXT).replace("<title>", '<link rel="canonical" href="/blog/"><title>')
    web.add("a.test", {"/blog/": blog, "/oldblog/": blog})
    project.crawl(web.url("a.test", "/oldblog/"))
    assert set(project.sites) == {"a.test/blog"}


@pytest.mark.both_databases
def test_curation_follows_and_a_hidden_copy_hides_nothing(web, project):
    add(web, "copy", "乙")
    add(web, "main", "乙")
    project.crawl("copy.test", "main.test")
    project.run("curate", "note", "copy.test", "旧的")
    project.run("curate", "star", "main.test")
    project.run("curate", "hide", "copy.test")
    add(web, "copy", "乙", "main.test")
    project.crawl(refresh_days=0)
    assert [(d, s["starred"], s["note"]) for d, s in project.sites.items()] == [("main.test", True, "旧的")]  # fmt: skip
    add(web, "copy", "乙")
    add(web, "main", "乙", "copy.test")
    project.crawl("main.test", refresh_days=0)
    assert project.sql("SELECT domain FROM sites JOIN listings ON site = id")[0][0] == "copy.test"
    reasons = project.sql("SELECT domain, reason FROM sites WHERE reason IS NOT NULL")
    assert list(map(tuple, reasons)) == [("main.test", "the same blog as copy.test")]


@pytest.mark.parametrize(
    ("title", "posts", "expected"),
    [("Hexo", "hello", False), ("Hexo", "newer lenses film", True), ("New", "film lenses hello", True), ("New", "film lenses", False)],
)  # fmt: skip
def test_blogs_with_posts_are_compared_by_them(title, posts, expected):
    def home(title, posts):
        links = "".join(f'<h2><a href="/2024/05/01/{p}/">On {p}</a></h2>' for p in posts.split())
        return Page(parse_url("http://a.test/"), parse_html(page(title, links)))

    assert is_mirror(home("Hexo", "film lenses hello"), home(title, posts)) is expected
