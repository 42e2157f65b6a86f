"""Members that were never seen as themselves, are closed for a while, or are all dead."""

import json
import socket

import pytest

from tests.support.web import Answer, page, redirect

PROSE = "我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在这里。" * 4
CASINO = page("金沙娱乐城", "<p>真人百家乐、体育投注、彩票、棋牌。注册送彩金，首存即送，提款秒到账。</p>" * 4)  # fmt: skip
FOR_SALE = page("This domain is for sale")
MAINTENANCE = page("Maintenance", "<h1>Briefly unavailable for scheduled maintenance.</h1>")


def enrol(web, project, *names, **arguments):
    lines = [f"{name},{web.url(f'{name}.test')}" for name in names]
    (project.folder / "list.csv").write_text("\n".join(["name,url", *lines]))
    project.crawl(members="list.csv", **arguments)


def blogs(web, *names):
    for name in names:
        web.site(f"{name}.test", title=f"{name} 的博客", text=PROSE)


def statuses(project):
    lines = project.run("health", "--json").stdout.splitlines()
    return {line["domain"][:-5]: line["status"] for line in map(json.loads, lines)}


def test_the_next_owner_of_a_member_never_seen_is_held(web, project):
    blogs(web, "fine")
    web.routes |= {f"{name}.test": {"/": CASINO} for name in ("taken", "mended", "casino")}
    web.add("sold.test", {"/": FOR_SALE})
    web.add("sent.test", {"/": redirect(web.url("casino.test"))})
    web.site("late.test", title="Coming soon")
    enrol(web, project, "fine", "taken", "mended", "sold", "sent", "late")
    held = project.sql(
        "SELECT domain FROM changes JOIN sites ON sites.id = site AND event = 'held'"
    )
    assert sorted(held) == [("mended.test",), ("sent.test",), ("taken.test",)]

    blogs(web, "mended")
    for name, title in {"taken": "阀门", "sold": "水泵", "shop": "五金", "late": "开张"}.items():
        web.site(f"{name}.test", title=title, text=f"我们的{title}，质量可靠。")
    web.add("sent.test", {"/": redirect(web.url("shop.test"))})
    strangers = dict.fromkeys(["taken", "sold", "sent"], "replaced")
    assert statuses(project) == strangers | {"fine": "ok", "mended": "ok", "late": "ok"}
    assert set(project.sites) == {"fine.test", "mended.test", "late.test"}

    project.run("curate", "approve", "sold.test")
    assert statuses(project)["sold"] == "ok"


def test_maintenance_is_closed_whatever_else_its_server_says(web, project):
    names = ["fine", "home", "robots", "undated", "busy"]
    blogs(web, *names)
    enrol(web, project, *names)
    later = {"Retry-After": "600"}
    web.add("home.test", {"/": Answer(MAINTENANCE, 503, later)})
    web.add("robots.test", {"/robots.txt": Answer(MAINTENANCE, 503, later)})
    web.add("undated.test", {"/robots.txt": Answer(MAINTENANCE, 503)})
    web.add("busy.test", {"/": Answer("", 503, later)})
    closed = dict.fromkeys(["home", "robots", "undated"], "closed")
    assert statuses(project) == closed | {"fine": "ok", "busy": "ok"}
    assert len(project.sites) == len(names) and not web.asked("robots.test", "/")[1:]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        pytest.param(lambda _: Answer("", 500), "failing", id="server errors"),
        pytest.param(lambda _: FOR_SALE, "closed", id="for sale"),
        pytest.param(
            lambda n: page("网站已关闭", f"再见，{n}"), "closed", id="their own farewells"
        ),
    ],
)
def test_a_list_that_is_all_dead_is_reported(web, project, answer, status):
    blogs(web, *"abc")
    enrol(web, project, *"abc")
    web.routes |= {f"{name}.test": {"/": answer(name)} for name in "abc"}
    assert statuses(project) == dict.fromkeys("abc", status)


def test_a_proxy_that_fails_for_all_is_no_dead_list(web, project):
    blogs(web, *"abc")
    enrol(web, project, *"abc")
    for name in "abc":
        web.add(f"{name}.test", dict.fromkeys(["/", "/robots.txt"], Answer("", 502)))
    assert "this network is answering" in project.run("health", status=1).stderr


def test_a_refused_connection_shows_that_the_network_works(web, project):
    blogs(web, "a", "b")
    enrol(web, project, "a", "b")
    del web.routes["b.test"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = f":{web.port}", f":{closed.getsockname()[1]}"
        project.sql("UPDATE sites SET home = replace(home, '{}', '{}')".format(*ports))
        project.sql("UPDATE listings SET url = replace(url, '{}', '{}')".format(*ports))
        assert statuses(project) == {"a": "failing", "b": "failing"}


def test_a_blog_of_few_words_outlives_its_feed(web, project):
    item = "<item><title>一篇</title><link>/1</link></item>"
    head = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    web.site("a.test", title="小站", text="你好", head=head)
    web.add("a.test", {"/feed": f'<rss version="2.0"><channel>{item}</channel></rss>'})
    enrol(web, project, "a")
    del web.routes["a.test"]["/feed"]
    web.site("a.test", title="新的小站", text="你好啊", head=head)
    assert statuses(project) == {"a": "ok"}
    assert "HTTP 404" in project.sql("SELECT feed_trouble FROM readings")[0][0]


def test_links_to_common_hosts_do_not_make_a_stranger_the_same_blog(web, project):
    hosts = ["github.com", "weibo.com", "twitter.com", "youtube.com"]
    icons = "".join(f'<a href="https://{host}/someone">→</a>' for host in hosts)
    web.add("a.test", {"/": page("老友", f"<p>{PROSE}</p>{icons}")})
    enrol(web, project, "a", depth=0)
    web.add("a.test", {"/": page("老友", f"<p>{'我们的阀门质量可靠，欢迎来电。' * 8}</p>{icons}")})
    assert statuses(project) == {"a": "replaced"}
