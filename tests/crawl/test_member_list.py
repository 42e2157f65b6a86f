"""A list of members that is on the web."""

from tests.support.web import Answer, page, raw

PROSE = "摄影是我的爱好。我用胶片相机拍风光，也写摄影笔记。" * 4


def members(project):
    return {name: site["title"] for name, site in project.sites.items() if site["member"]}


def test_the_friends_of_a_blog_are_members(project, web):
    for host in ("a.test", "b.test", "sponsor.test", "inner.test", "github.com"):
        web.site(host, text=PROSE)
    web.addresses["inner.test"] = "127.0.0.2"
    web.listen("127.0.0.2", web.port)

    def friends(**names):
        cards = "".join(f'<li><a href="{web.url(host)}">{name}</a>' for name, host in names.items())
        return page("友情链接", f"<main><h1>友情链接</h1><ul>{cards}</ul></main>{footer}")

    footer = f'<footer>感谢 <a href="{web.url("sponsor.test")}">云服务</a> 赞助</footer>'
    home = page("我", f'<nav><a href="/links/">友链</a></nav><p>{PROSE}</p>{footer}')
    web.add(
        "me.test",
        {"/": home, "/links/": friends(甲="a.test", 乙="b.test", 内="inner.test", 码="github.com")},
    )
    project.crawl(members=web.url("me.test"))
    assert members(project) == {"a.test": "甲", "b.test": "乙"}
    assert not web.asked("inner.test"), "a page's links are not the user's own word"

    for broken in (Answer("busy", 503), friends()):
        web.add("me.test", {"/links/": broken})
        assert (
            "members are as they were" in project.crawl(members=web.url("me.test"), status=1).stderr
        )
    assert project.sql("SELECT count(*) FROM members") == [(3,)]

    web.add("me.test", {"/links/": friends(乙站="b.test")})
    project.crawl(members=web.url("me.test", "/links/"))
    assert members(project) == {"b.test": "乙站"}


def test_a_file_on_the_web_is_read_as_a_list(project, web):
    web.site("a.test", text=PROSE)
    text = f"name,url\n甲,{web.url('a.test')}\n"
    routes = {
        "/list.csv": text,
        "/half.csv": raw(text.encode(), "Content-Length: 999"),
        "/secret.csv": text,
    }
    web.add("me.test", routes | {"/robots.txt": "User-agent: *\nDisallow: /secret"})
    assert "robots.txt" in project.crawl(members=web.url("me.test", "/secret.csv"), status=1).stderr
    assert "cut off" in project.crawl(members=web.url("me.test", "/half.csv"), status=1).stderr
    project.crawl(members=web.url("me.test", "/list.csv"))
    assert members(project) == {"a.test": "甲"}
