"""Friends, comments and other links."""

import pytest

from aggregator.crawl.friends import named_friends
from aggregator.crawl.links import to_page
from aggregator.net.messages import Reply
from aggregator.urls import parse_url
from tests.support.web import page


def a(name, more=""):
    return f'<a href="https://{name}.com/" {more}>{name.title()}</a>'


ANN, BOB, OTHER = a("ann", 'rel="nofollow"'), a("bob"), a("other")
LIST = f"<ul><li>{ANN}</li><li>{BOB}</li></ul>"
FOOTER = (
    f'<div><a href="https://host.com/">Host</a></div><footer>Theme by {a("themer")}'
    '<a href="https://www.upyun.com/"><img src="u.png"></a></footer>'
)


def at(path, body, title="甲"):
    markup = page(title, body).encode()
    return to_page(Reply(parse_url(f"https://me.com{path}"), 200, {}, markup))


def sites(friends):
    return [friend.home.site for friend in friends]


@pytest.mark.parametrize(
    "body",
    [
        f"<aside><h3>友情链接</h3>{LIST}<h3>项目</h3><ul><li>{OTHER}</li></ul></aside>",
        f"<aside><section><h1>Blogroll</h1>{LIST}</section><section>{OTHER}</section></aside>",
        f'<div><div class="t"><i></i> 友链</div><div class="l">{LIST}</div><p>{OTHER}</p></div>',
        f'<ul class="xoxo blogroll"><li>{ANN}<li>{BOB}</ul>{OTHER}',
        f"<footer>友情链接：{ANN} | {BOB}<br>Powered by {OTHER}</footer>",
        f'<footer><h4>友情链接</h4>{ANN}{BOB}<a href="//ring.com/">开往</a><a href="//gov.com/">京ICP备1号</a></footer>',
        f'<h3>Friends</h3><a href="/go?url=https%3A%2F%2Fann.com">Ann</a>{BOB}',
        f'<nav><ul><li><a href="/links">友链</a><ul style="display:none"><li>{ANN}<li>{BOB}</ul><li>{OTHER}</ul></nav>',
        f'<div class="dropdown"><button>Friends</button><div hidden>{ANN}{BOB}</div></div>',
        f'<h2>My Blog List</h2><div><ul><li>{ANN}<li style="display:none">{BOB}</ul><a href="#">Show All</a></div>',
    ],
)
def test_a_blogroll(body):
    assert sites(named_friends(at("/", f"<div>{body}</div>{FOOTER}"))) == ["ann.com", "bob.com"]


@pytest.mark.parametrize(
    "body",
    [
        f'<nav><a href="/links">友链</a>{OTHER}</nav>',
        f'<ul><li><a href="/links">友链</a></li><li>{OTHER}</li></ul>',
        f"<article><h2>Links</h2>{LIST}</article>",
        f'<div class="friend-links" style="display:none">友情链接：{OTHER}</div><a href="/2">更多</a>',
        f'<h3>友情链接</h3><div style="display:none">{OTHER}</div><a href="/2">更多</a>',
        f'<div class="menu"><h3>友情链接</h3><div hidden><a href="//bet.com/">娱乐城</a>{OTHER}</div></div>',
    ],
)
def test_no_blogroll(body):
    assert named_friends(at("/", f"<div>{body}</div>{FOOTER}")) == []


@pytest.mark.parametrize(
    "comments",
    [
        f'<ol class="commentlist"><li><article>{OTHER}<p>友链：{a("other")}</p></article></ol>',
        '<div id="comments"><p>名称：丙<br>地址：https://other.com/</p></div>',
        '<div id="comments"><a href="/go?url=https://other.com">https://other.com</a></div>',
        f'<ul class="msg" id="cmt7"><li>{OTHER}</ul>',
        f'<div class="wl-cards"><div class="wl-card">{OTHER}</div></div>',
        f'<div class="tk-comments-container">{OTHER}</div>',
        f'<div class="vcards"><div class="vcard">{OTHER}</div></div>',
        f"<div><h3>已有 3 条评论</h3><ol><li>{OTHER}</ol></div>",
        a("other", 'rel="external nofollow ugc"'),
    ],
)
def test_comments_under_the_friends_page(comments):
    reply = f'<div class="comment">{BOB}</div>'
    body = f'<div class="friends comments-open"><h1>友链</h1>{LIST}{comments}{reply}</div>'
    friends = at("/links/", body + FOOTER, "友链")
    assert sites(named_friends(friends, at("/", FOOTER))) == ["ann.com", "bob.com"]
    assert friends.commenters == {"other.com"}


def test_the_names_of_friends():
    body = f"""<p>申请之前请先读{a("rules")}。</p>
        <a href="//a.com/"><span>小安</span><span>写代码的人</span></a>
        <div><a href="//b.com/"><img src="b.png"></a><a href="//b.com/">小波</a></div>
        <div><p>小陈</p><p>爱摄影</p><a href="//c.com/">访问</a></div>
        <ul><li>小丁：<a href="//d.com/blog/">https://d.com/blog/</a></ul>
        <h2>赞助商</h2><p>{OTHER}</p>"""
    friends = named_friends(at("/links/", body, "友链"))
    assert [(url.likely_site, name) for url, name in friends] == [
        ("a.com", "小安"), ("b.com", "小波"), ("c.com", "小陈"), ("d.com/blog", "小丁"),
    ]  # fmt: skip


def test_an_about_page_has_friends_only_under_their_heading():
    body = f"<article><h2>Work</h2><p>{OTHER}</p><h2>Friends</h2>{LIST}</article>"
    assert sites(named_friends(at("/about/", body))) == ["ann.com", "bob.com"]


def test_the_weeks_reading_is_no_list_of_friends():
    body = f'<ul><li><a href="//news.com/2026/a-story.html">A story</a><li>{ANN}</ul>'
    assert sites(named_friends(at("/links/", body, "Links"))) == ["ann.com"]


@pytest.mark.parametrize("pages", [1, 5])
def test_a_crawl_stores_roles(web, project, pages):
    menu = '<a href="/links">Links</a><a href="/about">About</a>'
    footer = f"<footer>{web.anchors('host.test')}</footer>"
    comments = f'<div id="comments">{web.anchors("stranger.test", "cited.test")}</div>'
    roll = f"<aside><h3>Blogroll</h3>{web.anchors('roll.test')}</aside>"
    web.add("a.test", {
        "/": page("甲", f"{menu}<article>{web.anchors('cited.test')}</article>{roll}{footer}"),
        "/links": page("Links", web.anchors("listed.test") + comments + footer),
        "/about": page("About", f"<article><h2>我的朋友</h2>{web.anchors('about.test')}</article>"),
    })  # fmt: skip
    project.crawl("a.test", depth=0, pages=pages)
    assert dict(project.sql("SELECT domain, role FROM links JOIN sites ON id = target")) == {
        **dict.fromkeys(["roll.test", "listed.test", "about.test"], "friend"),
        **dict.fromkeys(["host.test", "cited.test"], "plain"),
        "stranger.test": "comment",
    }
