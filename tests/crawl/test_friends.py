"""Friends that a script loads, and friends on the About page."""

import pytest

from aggregator.crawl.friends import has_friends_to_load
from aggregator.crawl.links import to_page
from aggregator.models.options import Rules
from aggregator.net.messages import Reply
from aggregator.urls import parse_url
from tests.support.web import page

RULES = "<p>欢迎交换友链，请在下方留言，写明站点名称、地址和一句话介绍。</p>" * 4
SCRIPT = '<script src="/main.js"></script>'


def links(*hosts):
    return "".join(f'<a href="http://{host}/">→</a>' for host in hosts)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (SCRIPT, True),
        (SCRIPT + links("common.test", "img.a.test"), True),
        (SCRIPT + links("b.test") + '<div class="friend-list"> </div>', True),
        (links("b.test") + "<script>fetch('/api/friends')</script>", True),
        (SCRIPT + links("b.test") + '<div id="c">加载中…</div>', True),
        (SCRIPT + '<p>Comments by <a href="http://b.test/">Chatter</a></p>', True),
        (
            SCRIPT
            + links("b.test")
            + "<p>申请友链的站点不能总是加载中，也不能满是广告和弹窗。</p>",
            False,
        ),
        ("", False),
        (SCRIPT + links("b.test"), False),
        (SCRIPT + links(*(f"{n}.test" for n in "bcdef")) + '<div id="friend-feed"></div>', False),
    ],
)
def test_which_friend_pages_need_a_browser(body, expected):
    def reply(path, body):
        markup = page("甲", body + links("theme.test") + "<p>Loading…</p>")
        return Reply(parse_url(f"http://a.test{path}"), 200, {}, markup.encode())

    home, friends = reply("/", ""), reply("/links", RULES + body)
    rules = Rules(common_hosts=frozenset({"common.test"}))
    assert has_friends_to_load(to_page(friends), friends, to_page(home), rules) == expected


def test_a_list_loaded_by_script_waits_for_a_browser(web, project, chromium):
    script = "<script>fetch('/list').then(r => r.text()).then(t => box.innerHTML = t)</script>"
    web.add("a.test", {
        "/": page("甲", '<a href="/links">友链</a>'),
        "/links": page("友链", f'{RULES}<div id="box"></div>{script}'),
        "/list": web.anchors("b.test"),
    })  # fmt: skip
    web.site("b.test")
    project.settings["AGGREGATOR_RENDER"] = "never"
    project.crawl("a.test")
    assert list(project.sites) == ["a.test"]
    del project.settings["AGGREGATOR_RENDER"]
    project.crawl()
    assert "b.test" in project.sites


def test_friends_on_the_about_page(web, project):
    about, friends = '<a href="/p/2">关于我</a>', '<a href="/links">友链</a>'
    weekly, footer = '<a href="/link/">Links</a>', "<footer>Made with friends</footer>"
    web.add("h.test", {"/link/": page("Links", "This week: " + web.anchors("news.test"))})
    for host, menu, text in [
        ("a.test", about, "<h2>我的朋友</h2>" + web.anchors("friend.test")),
        ("b.test", about, "I work at " + web.anchors("employer.test")),
        ("c.test", about + friends, ""),
        ("d.test", about, friends),
        ("e.test", about, "<aside><h2>友情链接</h2>" + web.anchors("friend.test") + "</aside>"),
        ("f.test", about, "<h2>People I read</h2>" + web.anchors("friend.test")),
        ("g.test", about, "<h2>Sites I like</h2>" + web.anchors("friend.test")),
        ("h.test", about + weekly, "<h2>Friends</h2>" + web.anchors("friend.test")),
        ("i.test", about + footer, footer + web.anchors("employer.test")),
    ]:
        web.add(host, {"/": page(host, menu), "/p/2": page("关于", text)})
        web.add(host, {"/links": page("友链", web.anchors(f"of-{host}"))})
    project.crawl(*(f"{name}.test" for name in "abcdefghi"), depth=0)
    assert {domain: site["links"] for domain, site in project.sites.items()} == {
        "a.test": ["friend.test"],
        "b.test": [],
        "c.test": ["of-c.test"],
        "d.test": ["of-d.test"],
        "e.test": ["friend.test"],
        "f.test": ["friend.test"],
        "g.test": ["friend.test"],
        "h.test": ["news.test", "friend.test"],
        "i.test": [],
    }
    assert not web.asked("c.test", "/p/2")
