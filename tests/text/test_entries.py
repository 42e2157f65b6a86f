import pytest

from aggregator.text.document import Entry
from aggregator.text.markup import parse_html

SUMMARY = "一卷过期十年的胶片，在暗房里冲出了意外的颜色。"
A = '<a href="/film-{n}/">胶片{n}</a>'
MAY = ["2024-05-03", "2024-05-02", "2024-05-01"]


def rows(row):
    return "".join(row.replace("{a}", A).replace("{n}", n) for n in "321")


def entries(body):
    menu = '<nav><a href="/">首页</a><a href="/archives/">归档</a><a href="/now/">近况</a></nav>'
    return parse_html(f"<body>{menu}<main>{body}</main><footer>© 2025</footer>").entries


def dates(body):
    return [entry.date for entry in entries(body)]


def test_a_card_gives_its_title_date_summary_and_tags():
    card = (
        '<article><a href="/film-{n}/"><img src=a.jpg></a><h2>{a}</h2>'
        '<div><a href="/li/">小李</a> <span>发表于 2024-05-0{n}</span></div>'
        f'<p>{SUMMARY}</p><a href="/tags/film/">#胶片</a> <a href="/film-{{n}}/">阅读全文</a></article>'
    )
    assert entries(rows(card)) == [
        Entry(f"/film-{n}/", f"胶片{n}", f"2024-05-0{n}", SUMMARY, ("胶片",)) for n in "321"
    ]


DATED = {
    "a time's attribute": rows('<li>{a}<time datetime="2024-05-0{n}T08:00Z">3天前</time>'),
    "the author's day": rows('<li>{a}<time datetime="2024-04-30T23:00Z">2024-05-0{n}</time>'),
    "one link": rows('<a href="/film-{n}/"><span>2024-05-0{n}</span> <span>胶片{n}</span></a>'),
    "a stretched link": rows(
        '<div><h2>胶片{n}</h2>May {n}, 2024<a class=x href="/f{n}"></a></div>'
    ),
    "a byline": rows("<div><h2>{a}</h2><p>Posted by Li on May {n}, 2024</p></div>"),
    "a calendar leaf": rows("<li><div>0{n}</div><div>May</div><div>2024</div><h2>{a}</h2>"),
    "folders": rows('<li><a href="/2024/05/0{n}/film/">胶片{n}</a>'),
    "file names": rows('<li><a href="/posts/2024-05-0{n}-film/">胶片{n}</a>'),
    "dates before, unboxed": f"<dl>{rows('<dt>2024-05-0{n}<dd>{a}')}</dl>",
    "dates after, unboxed": rows("<h2>{a}</h2><p>2024-05-0{n}</p>"),
    "lines": rows("2024-05-0{n} {a}<br>"),
    "a labelled edit": rows("<li>{a}<span>更新于</span> <b>2023-01-01</b> | 发表于 2024-05-0{n}"),
    "an unlabelled edit": rows("<li>{a}<time>2024-09-09</time><time>2024-05-0{n}</time>"),
    "a hidden date": rows("<li>{a}<span hidden>2020-01-01</span> 2024-05-0{n}"),
    "a year heading": "<h2>2024</h2>" + rows("<li><span>05-0{n}</span>{a}"),
    "a month heading": "<h2>2024年5月</h2>" + rows("<li>{a} (5月{n}日)"),
}


@pytest.mark.parametrize("name", DATED)
def test_each_post_gets_its_own_date(name):
    found = [(entry.title, entry.date) for entry in entries(DATED[name])]
    assert found == list(zip(["胶片3", "胶片2", "胶片1"], MAY, strict=True))


P = '<a href="/posts/{n}/">胶片{n}</a>'
UNDATED = {
    "an edit": rows(f"<li>{P} 更新于 2024-05-0{{n}}"),
    "an edit, labelled after": rows(f"<li>{P} 2024-05-0{{n}} 更新"),
    "an edit in English": rows(f"<li>{P} Last updated on <time>May {{n}}, 2024</time>"),
    "an edit by name": rows(f"<li>{P}<time itemprop=dateModified>2024-05-0{{n}}</time>"),
    "the title": rows('<li><a href="/posts/{n}/">2024-05-0{n} 出行</a>'),
    "the summary": rows(f"<li>{P}<p>2024年5月{{n}}日，我们去了山里。"),
    "an English summary": rows(f"<li>{P}<p>On May {{n}}, 2024, we walked up the hill."),
    "the future": rows(f"<li>{P} 2099-05-0{{n}}"),
    "a relative date": rows(f"<li>{P} {{n}}天前"),
    "day or month": rows(f"<li>{P} 0{{n}}/05/2024"),
    "no year": rows(f"<li>{P} 05-0{{n}}"),
    "a menu of years": "<b>2024</b> <span>2023</span> <b>2022</b>" + rows(f"<li>{P} 05-0{{n}}"),
    "either neighbour": "<p>2024-06-01</p>" + rows(f"<h2>{P}</h2><p>2024-05-0{{n}}</p>"),
}


@pytest.mark.parametrize("name", UNDATED)
def test_no_date_is_better_than_a_wrong_one(name):
    assert dates(UNDATED[name]) == [None] * 3


def test_a_post_without_a_date_takes_no_neighbours():
    assert dates(rows("<li>{a} 2024-05-0{n}").replace("2024-05-02", "")) == [MAY[0], None, MAY[2]]


def test_the_list_settles_day_and_month():
    assert dates(rows("<li>{a} 0{n}/05/2024").replace("03/", "23/")) == ["2024-05-23", *MAY[1:]]


def test_each_year_heads_its_own_rows():
    row = '<li><a href="/{0}">胶片{0}</a> {0}</li>'.format
    body = f"<h2>2024</h2><ul>{row('02-03')}{row('01-20')}</ul><h2>2022 (1)</h2><ul>{row('12-31')}"
    assert dates(body) == ["2024-02-03", "2024-01-20", "2022-12-31"]


def test_a_title_that_ends_in_update_labels_nothing():
    assert dates(rows('<li><a href="/{n}">Trip {n} update</a> <span>2024-05-0{n}</span>')) == MAY


def test_a_blogs_only_post():
    assert dates('<article><h2><a href="/hi/">你好</a></h2><time>2024-05-03</time>') == MAY[:1]


NO_POSTS = {
    "comments": rows('<li><a href="/posts/{n}/#comment-7">好文{n}</a> 2025-01-0{n}'),
    "named comments": f"<ul id=recentcomments>{rows(f'<li>{P} 2025-01-0{{n}}')}</ul>",
    "headed comments": f"<h3>最新评论</h3><ul>{rows(f'<li>{P} 2025-01-0{{n}}')}</ul>",
    "friends": rows('<li><a href="https://friend{n}.org/posts/a/">近作{n}</a> 2025-01-0{n}'),
    "months": rows('<li><a href="/2025/0{n}/">2025年{n}月</a>'),
    "tags": rows('<li><a href="/tags/{n}/">标签{n}</a> 2025-01-0{n}'),
    "products": rows('<li><h3><a href="/p/{n}">相机{n}</a></h3>¥{n}00 <i>2025-01-0{n}</i>'),
    "a menu": f"<nav><ul>{rows(f'<li>{P}')}</ul></nav>",
    "hidden posts": f'<ul style="display:none">{rows(f"<li>{P} 2025-01-0{{n}}")}</ul>',
    "links in prose": rows('<p>As I wrote at some length in <a href="/posts/{n}/">part {n}</a>.'),
}


@pytest.mark.parametrize("name", NO_POSTS)
def test_other_lists_are_not_posts(name):
    posts = rows("<article><h2>{a}</h2>2024-05-0{n}</article>")
    assert entries(NO_POSTS[name]) == []
    assert dates(f"{posts}<aside>{NO_POSTS[name]}</aside>") == MAY


def test_one_friends_posts_are_not_the_blogs():
    theirs = rows('<li><a href="https://friend.org/posts/{n}/">近作{n}</a> 2025-01-0{n}')
    assert dates(rows("<div><h2>{a}</h2>2024-05-0{n}</div>") + theirs) == MAY


def test_a_row_does_not_take_the_year_that_follows_it():
    row = '<p><a href="/{0}">Film of {0}</a> <span>{0}</span></p>'.format
    body = f"<h2>2024</h2>{row('Feb 3')}{row('Jan 20')}<h2>2022</h2>{row('Dec 31')}{row('May 1')}"
    body = body.replace("Film of", "A film made in the cold, on")
    assert dates(body) == ["2024-02-03", "2024-01-20", "2022-12-31", "2022-05-01"]


def test_a_post_may_have_the_name_of_a_section_or_the_number_of_a_year():
    row = '<li><a href="{}">{}</a> 2024-05-03'.format
    posts = ["/2024/05/03/post/", "/2024/05/rss.html", "/posts/friends/", "/archives/2019/"]
    body = "".join(row(href, f"胶片{n}") for n, href in enumerate(posts))
    body += row("/archives/2020/", "2020 年 (12 篇)") + row("/blog/about/", "关于本站")
    body += row("/posts/index.html", "所有文章")
    assert [entry.href for entry in entries(body)] == posts


def test_posts_are_not_looked_for_unless_they_are_wanted():
    assert parse_html(DATED["folders"], with_entries=False).entries == []


def test_a_date_in_a_posts_own_text_is_not_its_date():
    card = f"<article><h2>{{a}}</h2>2024-05-0{{n}}<p>{SUMMARY * 3}<p>2019-01-01</article>"
    assert dates(rows(card)) == MAY
