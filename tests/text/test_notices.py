"""Pages that stand where a site would, and blogs that only look like them."""

import pytest

from aggregator.text.markup import parse_html
from aggregator.text.notices import MOVED, is_notice, objection_to
from tests.support.web import page

POSTS = '<a href="/posts/1">一</a><a href="/posts/2">二</a>'


def short(value):
    return value[:20]


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("网站维护中", "<h1>网站维护中，请稍后访问</h1>"),
        ("老友的博客", "<h1>老友的博客</h1><p>本站正在升级维护，请稍后再来。</p>"),
        ("Maintenance", "Briefly unavailable for scheduled maintenance. Check back in a minute."),
        ("维护", "正在执行例行维护，请一分钟后回来。"),
        ("Ann's notes", "<h1>We’ll be back soon!</h1>"),
        ("抱歉，站点已暂停", "<h1>该站点已被管理员停止运行</h1>"),
        ("温馨提示", "该网站未根据工信部相关法律规则进行备案。"),
        ("網站已關閉", "謝謝"),
        ("老友的博客", "本博客已永久关闭，感谢陪伴。"),
        ("Account Suspended", "Contact your hosting provider."),
        ("Site not found · GitHub Pages", "There isn't a GitHub Pages site here."),
        ("404: NOT_FOUND", "Code: DEPLOYMENT_NOT_FOUND"),
        ("Coming Soon", "Leave your address."),
        ("老友的博客", "网站建设中，敬请期待"),
        ("a.com is for sale | HugeDomains", "Buy now"),
        ("Log In ‹ Ann's notes — WordPress", "Username. Password. Lost your password?"),
        ("登录 - 老友的博客", "用户名 密码"),
        ("宝塔Linux面板", "账号"),
    ],
    ids=short,
)
def test_a_closed_site(title, body):
    assert objection_to(parse_html(page(title, body))).cause == "closed"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("网站维护中", POSTS),
        ("老友的博客", f"<p>网站维护中，评论暂时关闭。</p>{POSTS}"),
        ("网站维护笔记", "记录我怎样维护网站。"),
        ("Ann", "I mend bicycles. I write about their maintenance. A book is coming soon."),
        ("Maintenance", "Notes on keeping old bicycles on the road."),
        ("Login - a blog on identity", "Essays on passkeys and sessions. " * 20),
        ("小站", "我的上一个博客已关闭，这里是新的开始。"),
    ],
    ids=short,
)
def test_a_blog_that_speaks_of_such_things(title, body):
    assert objection_to(parse_html(page(title, body))) is None


@pytest.mark.parametrize(
    ("title", "body", "has_moved"),
    [
        ("老友的博客", "本博客已迁移至 new.example，请更新书签。", True),
        ("博客搬家啦", "新地址见下", True),
        ("Ann", "This blog has moved to a new address.", True),
        ("Ann", "I have moved to Berlin, where I teach.", False),
        ("老友的博客", f"本博客已迁移至新的服务器。{POSTS}", False),
    ],
)
def test_a_notice_of_a_move(title, body, has_moved):
    assert is_notice(parse_html(page(title, body)), MOVED) == has_moved
