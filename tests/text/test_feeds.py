"""Feeds as blogs really publish them."""

import html
import json

import pytest

from aggregator import limits
from aggregator.encoding import decode
from aggregator.text.document import Entry
from aggregator.text.feeds import parse_feed


def item(title="甲", link="/a", date="", more=""):
    return f"<item><title>{title}</title><link>{link}</link><pubDate>{date}</pubDate>{more}</item>"


def rss(*items):
    return f'<rss version="2.0"><channel><title>博客</title>{"".join(items)}</channel></rss>'


def atom(entry):
    return (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>甲</title>{entry}</entry></feed>'
    )


def entries(text):
    return parse_feed(text, summaries=20).entries


def by_day(days):
    return [item(f"第{day}篇", f"/{day}", f"2024-05-{day:02}") for day in days]


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("Wed, 01 May 2024 00:30:00 +0800", "2024-05-01"),
        ("Wed, 01 May 2024 23:30 PST", "2024-05-01"),
        ("<![CDATA[2024-05-01T23:30:00.123-07:00]]>", "2024-05-01"),
        ("Wed May 01 2024 00:30:00 GMT+0800 (CST)", "2024-05-01"),
        ("Wed May 1 00:30:00 CST 2024", "2024-05-01"),
        ("May 1, 2024", "2024-05-01"),
        ("2024年5月1日 8:05", "2024-05-01"),
        ("周三, 01 5月 2024 00:30:00 +0800", "2024-05-01"),
        ("Mon, 01 Jan 0001 00:00:00 +0000", None),
        ("Thu, 01 Jan 1970 08:00:00 +0800", None),
        ("May 2024", None),
        ("10:30", None),
        ("Invalid Date", None),
        ("", None),
    ],
)
def test_the_day_is_the_authors_own_or_none(written, day):
    (entry,) = entries(rss(item(date=written, more='<guid isPermaLink="false">20200304</guid>')))
    assert entry.date == day


@pytest.mark.parametrize(
    ("link", "dates", "day"),
    [
        ("/a", "<updated>2024-05-01T00:00:00Z</updated><published>2019-01-02T00:00:00Z</published>", "2019-01-02"),
        ("/2019/01/02/a/", "<updated>2024-05-01T00:00:00Z</updated>", "2019-01-02"),
        ("/2019/01/02/a/", "<published>2019-01-01T17:00:00Z</published>", "2019-01-02"),
        ("/2019/01/02/a/", "<published>2019-02-01T17:00:00Z</published>", "2019-02-01"),
    ],
)  # fmt: skip
def test_the_day_is_that_of_publishing(link, dates, day):
    assert entries(atom(f'<link href="{link}"/>{dates}'))[0].date == day


def test_the_time_of_a_build_dates_no_post():
    built = [item(link=f"/{n}", date=f"2024-05-01T10:20:3{n}Z") for n in range(3)]
    assert [entry.date for entry in entries(rss(*built))] == [None] * 3
    one_day = [item(link=f"/{n}", date="2024-05-01") for n in range(3)]
    assert [entry.date for entry in entries(rss(*one_day))] == ["2024-05-01"] * 3


def test_text_survives_sloppy_markup():
    summary = "<![CDATA[<style>p{}</style><p>一 &amp;\n二</p><p>三\b</p>]]>"
    text = rss(
        item("Q&A&nbsp;&#8;vector&lt;int&gt;", "/?a=1&copy=2", more=f"<description>{summary}</description>"),
        item("&lt;b&gt;粗&lt;/b&gt; &amp;#8211; 体", more="<category>茶 & 酒</category>"),
        item("", more="<description>没有标题的短文</description>"),
    )  # fmt: skip
    declared = f'\n<b>Warning</b>: PHP<?xml version="1.0" encoding="gbk"?>{text}'
    assert entries(decode(declared.encode("gbk"), "text/xml")) == [
        Entry("/?a=1&copy=2", "Q&A vector<int>", summary="一 & 二 三"),
        Entry("/a", "粗 – 体", tags=("茶 & 酒",)),
        Entry("/a", "没有标题的短文", summary="没有标题的短文"),
    ]


def test_entities_are_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    dtd = f'<!DOCTYPE feed [<!ENTITY a "expanded"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    (entry,) = entries(dtd + atom('<link href="/&a;"/><summary>&a; &b;</summary>'))
    assert (entry.href, entry.summary) == ("/&a;", "&a; &b;")


def test_what_is_no_feed(web):
    web.add("127.0.0.1", {"/": rss(item())})
    for text in ["", "<html><p>404", '{"items": [7]}', '{"a": 1}', web.url("127.0.0.1")]:
        assert parse_feed(text, 20) is None
    assert not web.hits


def test_a_feed_that_is_cut_gives_its_whole_entries_unless_the_newest_are_missing(monkeypatch):
    assert [entry.href for entry in entries(rss(*by_day([1, 2, 3])))] == ["/3", "/2", "/1"]
    assert [entry.href for entry in entries(rss(*by_day([3, 2, 1]))[:-40])] == ["/3", "/2"]
    assert entries(rss(*by_day([1, 2, 3]))[:-40]) == []
    monkeypatch.setattr(limits, "FEED_ENTRIES", 2)
    assert [entry.href for entry in entries(rss(*by_day([4, 3, 2, 1])))] == ["/4", "/3"]


def test_json_feed():
    first = {"url": "/a", "title": "甲", "date_published": "2024-05-01T01:00:00+08:00"}
    first |= {"content_html": "<p>正文</p>", "tags": ["茶", 7]}
    text = json.dumps({"items": [first, {"url": "/b", "title": "乙", "summary": "abc"}]})
    assert entries("\ufeff" + text)[1] == Entry("/b", "乙", summary="abc")
    assert entries(text[:-5]) == [Entry("/a", "甲", "2024-05-01", "正文", ("茶",))]


def test_the_time_of_a_build_is_told_among_real_dates():
    built = [item(link=f"/b{n}", date=f"2024-06-01T10:20:3{n}Z") for n in range(3)]
    found = entries(rss(item(date="2099-01-01"), *built, *by_day([1])))
    assert [entry.date for entry in found] == ["2099-01-01", "2024-05-01", None, None, None]
    in_utc = [item(link=f"/{n}", date="2024-05-01T16:00:00Z") for n in range(3)]
    assert [entry.date for entry in entries(rss(*in_utc))] == ["2024-05-01"] * 3


def test_what_an_engine_adds_is_left_out():
    signed = "<![CDATA[<p>Film.</p><p>The post <a>甲</a> appeared first on <a>Li</a>.</p>]]>"
    kind = "<category>http://schemas.google.com/blogger/2008/kind#post</category>"
    found = entries(rss(item(more=f"<description>{signed}</description>{kind}")))
    assert found == [Entry("/a", "甲", summary="Film.")]


def test_rarer_ways_to_give_a_title_an_address_and_a_text():
    title = '<title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">甲<b>乙</b></div>'
    feed = atom("<id>https://a.test/p</id>").replace("<title>甲", title)
    assert entries(feed) == [Entry("https://a.test/p", "甲乙")]
    items = [{"id": "https://a.test/p", "title": "甲", "content_text": "a<b & c"}]
    feed = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})
    assert entries(feed) == [Entry("https://a.test/p", "甲", summary="a<b & c")]


@pytest.mark.parametrize(
    ("tag", "days", "expected"),
    [
        ("updated", [13, 12, 28, 10], [13, 12, 10, None]),
        ("updated", [11, 10, 14, 13, 12], [14, 13, 12, 11, 10]),
        ("updated", [10, 11, 12], [12, 11, 10]),
        ("published", [13, 12, 28, 10], [28, 13, 12, 10]),
    ],
)
def test_an_edit_is_told_by_its_place_where_only_edits_are_dated(tag, days, expected):
    listed = (f'<link href="/{day}"/><{tag}>2024-05-{day}</{tag}>' for day in days)
    found = entries(atom("</entry><entry><title>甲</title>".join(listed)))
    assert [entry.date and int(entry.date[-2:]) for entry in found] == expected


@pytest.mark.parametrize("written", [html.escape, "\n<![CDATA[ {}]]>\n".format])
@pytest.mark.parametrize("element", ["summary", "content"])
def test_a_long_article_gives_its_beginning(element, written):
    article = f"<style>p{{}}</style><p>用<b>a</b> &lt;int&gt; &amp; b</p><p>{'茶' * 9000}</p>"
    feed = atom(f'<link href="/a"/><{element} type="html">{written(article)}</{element}>')
    beginning = f"用a <int> & b {'茶' * 9000}"[: limits.POST_SUMMARY_CHARS]
    assert entries(feed) == [Entry("/a", "甲", summary=f"{beginning}…")]


def test_an_article_may_quote_a_feed():
    quoted = f"<summary>{'茶' * 300}</summary>"
    (entry,) = entries(rss(item(f"<![CDATA[{quoted}]]>")))
    assert entry.title == quoted
    sample = f"<![CDATA[<p>甲</p>{item('乙', '/b')}</channel></rss>]]>"
    found = entries(rss(item(more=f"<description>{sample}</description>")))
    assert [entry.href for entry in found] == ["/a"]


@pytest.mark.parametrize(
    "article",
    [
        "<figure><figcaption>one</figcaption></figure><section>two</section>three",
        "<dl><dt>one</dt><dd>two</dd></dl>three",
        "one<hr/>two<p class='last'>th<b>ree</b>",
        "<P>one<BR>two<LI>three",
    ],
)
def test_the_words_of_an_articles_blocks_stay_apart(article):
    (entry,) = entries(atom(f'<link href="/a"/><content><![CDATA[{article}]]></content>'))
    assert entry.summary == "one two three"


def test_an_xhtml_article_keeps_its_own_summaries():
    folds = "<details><summary><![CDATA[one]]></summary></details>" * 2
    (entry,) = entries(atom(f'<link href="/a"/><content type="xhtml"><div>{folds}</div></content>'))
    assert entry.summary == "one one"
