"""Whether a site is still the blog that it was."""

import pytest

from aggregator.crawl.identity import added_spam, is_same_blog
from aggregator.models.trace import Trace
from aggregator.text.document import Zone

FILM = (
    "摄影是我的爱好。我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在摄影栏目里。" * 2
)
FOOD = "今天烤了面包，又炖了一锅红烧肉。烘焙和家常菜的菜谱，都记在这里，欢迎大家照着做一做看。" * 2
CASINO = (
    "金沙娱乐城：真人百家乐、体育投注、彩票、棋牌、电子游艺。注册送彩金，首存即送，提款秒到账。"
)
THEME = "Proudly powered by WordPress"


def trace(title, text="", topic="", year=2024, chrome=""):
    titles = [f"{topic}的第{n}篇" for n in range(3)] if topic else []
    posts = [{"title": t, "url": f"/{n}", "date": f"{year}-01-01", "summary": ""} for n, t in enumerate(titles)]  # fmt: skip
    passages = [(Zone.BODY, text), (Zone.CHROME, chrome), *((Zone.HEADING, t) for t in titles)]
    return Trace(title, passages, posts, ["/feed"] if topic else [])


@pytest.mark.parametrize("has_posts", [True, False], ids=["today", "0.1.0"])
@pytest.mark.parametrize(
    ("found", "is_same"),
    [
        pytest.param(trace("新名字", FILM, "胶片"), True, id="a new title"),
        pytest.param(trace("新名字", FOOD, "胶片"), True, id="a redesign with the same posts"),
        pytest.param(trace("老友", FILM, "镜头", 2025), True, id="all posts are new"),
        pytest.param(trace("老友", FOOD, "镜头", 2025, THEME), True, id="and their excerpts"),
        pytest.param(trace("老友", "", "镜头", 2025), True, id="the feed goes on in a new theme"),
        pytest.param(trace("小厨房", FOOD, "面包", 2025, THEME), False, id="the next owner"),
        pytest.param(trace("老友", FOOD), False, id="a stranger under the old title"),
        pytest.param(trace("老友", FOOD, "面包", 2025), False, id="with a feed of their own"),
    ],
)
def test_what_is_the_same_blog(found, is_same, has_posts):
    known = trace("老友", FILM, "胶片", chrome=THEME)
    assert is_same_blog(known if has_posts else known._replace(posts=[]), found) is is_same


def test_spam_is_not_hidden_by_a_copy_of_the_old_page():
    old = "\n".join(f"{n}{FILM}" for n in range(60))
    known = trace("老友", old)
    assert added_spam(known, trace("老友", f"{old}\n{CASINO}")) == "a gambling site"
    essay = "我在澳门第一次走进赌场，看人玩百家乐。我觉得赌博的概率很有意思，所以写下这篇游记。"
    assert added_spam(known, trace("老友", f"{old}\n{essay}")) is None
