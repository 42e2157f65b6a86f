import re

import pytest

from aggregator.crawl.links import Page, to_page
from aggregator.net.messages import BadPage, Reply
from aggregator.text.markup import parse_html
from aggregator.urls import parse_url, registered_domain


def at(url, markup):
    return Page(parse_url(url), parse_html(markup))


@pytest.mark.parametrize(
    ("markup", "sites"),
    [
        ('<a href="//www.b.com/x">', ["b.com"]),
        ('<A HREF=" HTTP://B.COM. ">', ["b.com"]),
        ('<area href="http://b.com"><iframe src="https://c.com/"></iframe>', ["b.com", "c.com"]),
        ("<p>见https://b.com/x。还有www.c.net，和 d.cn</p>", ["b.com", "c.net", "d.cn"]),
        ("<p>main.py README.md ASP.NET me@b.com java.util.List com.b.org.Main</p>", []),
        ('<a href="/go?url=https%3A%2F%2Fb.com%2F">', ["b.com"]),
        ('<a href="/go/?url=aHR0cHM6Ly9iLmNvbS8=">', ["b.com"]),
        ('<a href="/goto/aHR0cHM6Ly9iLmNvbQ"><a href="go.php?http://c.com">', ["b.com", "c.com"]),
        ('<a href="https://link.zhihu.com/?target=https%3A//b.com">', ["b.com"]),
        ('<a href="//b.com/"><a href="//b.com/?URL=c.com"><a href="/?Target=d.com">', ["b.com", "c.com", "d.com"]),
        ('<a href="//b.com/a.png"><a href="//b.com/"><a href="//cnblogs.com/a1"><a href="//cnblogs.com/b2">', ["b.com", "cnblogs.com/a1", "cnblogs.com/b2"]),
        ('<a href="https://b.com/?url=https://me.com/"><a href="//c.com/?ref=http://d.com">', ["b.com", "c.com"]),
        ('<script src="//b.com/a.js">"http://c.com"</script><img src="//d.com/">', []),
        ('<link href="//b.com/"><a href="//c.com/a.png">http://d.com/a.css</a><!-- http://e.com -->', []),
        ('<a href="mailto:a@b.com"><a href="javascript:go()"><a href="ftp://b.com"><a href="/x">', []),
        ('<a href="http://[bad"><a href="http://a b/"><a href="http://:9"><a href="//b.com">', ["b.com"]),
        ('<a href="http://例子.中国/"><a href="http://my_blog.b.com">', ["xn--fsqu00a.xn--fiqs8s", "my_blog.b.com"]),
        ('<base href="http://b.com/"><a href="x">', ["b.com"]),
        ('<a href="//a.github.io"><a href="//b.github.io">', ["a.github.io", "b.github.io"]),
        ('<a href="//blog.csdn.net/Ann/article/1"><a href="//www.jianshu.com/u/1f">', ["blog.csdn.net/ann", "jianshu.com/u/1f"]),
    ],
)  # fmt: skip
def test_links_to_other_sites(markup, sites):
    markup = re.sub("(?i)<a [^>]*>", r"\g<0>站", markup)
    assert [url.site for url in at("https://me.com/", markup).other_sites] == sites


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<a href="/a">友链</a>', "/a"),
        ('<a href="/a">🔗 友情鏈接</a>', "/a"),
        ('<a href="/a"><i></i> Blogroll</a>', "/a"),
        ('<a href="friends.html">大家</a>', "/friends.html"),
        ('<a href="/link/">x</a><a href="/a">Friends</a>', "/a"),
        ('<a href="/a">和朋友去爬山</a><a href="/tags/links/">links</a>', None),
        ('<a href="https://b.com/links/">友链</a><a href="#links">Links</a>', None),
    ],
)
def test_friends_page(markup, path):
    assert next((url.path for url in at("https://me.com/", markup).friends_pages), None) == path


def test_domains_are_counted_by_the_public_suffix_list():
    sites = ["a.b.com", "a.b.com.cn", "a.github.io", "x.a.github.io", "a.b.test", "10.0.0.1"]
    domains = ["b.com", "b.com.cn", "a.github.io", "a.github.io", "b.test", "10.0.0.1"]
    assert list(map(registered_domain, sites)) == domains


LINK = '<a href="//b.com/">乙</a>'


def followed(markup, url="https://me.com/"):
    return [url.site for url in at(url, f'<a href="//a.com/">甲</a>{markup}').other_sites]


@pytest.mark.parametrize(
    "style",
    [
        "DISPLAY : none !important", "visibility:hidden", "opacity:0", "font-size:0",
        "position:absolute;left:-9999px", "position:absolute;top:-200px", "margin-left:-999em",
        "position:absolute;left:9999px", "text-indent:-5000px", "overflow:hidden;height:1px",
        "width:0!important;overflow:hidden", "max-height:0;overflow:hidden", "transform:scale(0)",
        "clip:rect(0,0,0,0)", "color:#fff;background:#fff", "position:fixed;bottom:-9999px",
        "overflow:hidden;height:3px", "display:/**/none", "clip-path:inset(100%)",
    ],
)  # fmt: skip
def test_links_hidden_by_a_style(style):
    assert followed(f'<div style="{style}"><p>{LINK}</div>') == ["a.com"]
    assert followed(f'<a style="{style}" href="//b.com/">乙</a>') == ["a.com"]


@pytest.mark.parametrize(
    "markup",
    [
        f"<div hidden>{LINK} https://c.com/</div>",
        f'<div class="x">{LINK}</div><style>/* x */ div.x{{display:none}}</style>',
        f'<style>#x{{position:absolute;left:-999px}}</style><p id="x">{LINK}',
        f'<style>.x a{{display:none}}</style><div class="x"><p>{LINK}</div>',
        f'<marquee width="1" height="1">{LINK}</marquee>',
        f'<marquee scrollamount="9000">{LINK}</marquee>',
        f'<div id="ab">{LINK}</div><script>document.getElementById("a"+"b").style.display="no"+"ne";</script>',
        f'<style>.x{{position:absolute;left:-9999px;opacity:0}}</style><div class="x">{LINK}</div>',
        f'<style>#w .x{{display:none}}</style><div id="w"><p class="x">{LINK}</div>',
        f'<style>.x{{font-size:0}}</style><div class="x">{LINK}</div>',
        f'<p id="q">{LINK}<script>var e = document.getElementById("q"); e.style.display = "none"</script>',
        f"""<script>document.write('<d'+'iv style="display:none">')</script><p>{LINK}</p><script>document.write('</div>')</script>""",
        '<style>body{background:white}</style><p><a style="color:#FFF" href="//b.com/">乙</a>',
        '<p>文<a href="//b.com/"></a><a href="//c.com/"></a>',
        '<iframe src="//b.com/" width="0" height="0"></iframe><iframe hidden src="//c.com/"></iframe>',
        f'<title>甲</title><h2>友情链接</h2><div class="tab-pane" hidden>{LINK}</div>',
    ],
)  # fmt: skip
def test_links_hidden_otherwise(markup):
    assert followed(markup) == ["a.com"]


@pytest.mark.parametrize(
    "markup",
    [
        f'<marquee height="30" scrollamount="3">{LINK}</marquee>',
        f'<div style="position:relative;top:-120px;margin-left:-100%">{LINK}</div>',
        f'<div style="height:0;padding-bottom:56%;overflow:hidden">{LINK}</div>',
        '<p style="font-size:0"><a href="//b.com/"><img src="logo.png"></a>',
        f'<style>.x{{display:none}}</style><div class="x" style="display:block">{LINK}</div>',
        f'<style>.x{{display:none}} li:hover .x{{display:block}}</style><div class="x">{LINK}</div>',
        rf'<style>.hidden{{display:none}}@media (min-width:9em){{.lg\:block{{display:block}}}}</style><p class="hidden lg:block">{LINK}',
        f'<style>.x{{position:fixed;left:-300px}}@media (min-width:9em){{.x{{left:0}}}}</style><p class="x">{LINK}',
        f'<style>#w .x{{display:none}}</style><p id="w"></p><p class="x">{LINK}',
        f'<style>.x{{opacity:0;visibility:hidden}}</style><p class="x">{LINK}',
        f'<ul style="font-size:0"><li>{LINK}</ul>',
        f'<style>.x{{font-size:0}} .x p{{font:14px serif}}</style><div class="x"><p>{LINK}</div>',
        '<style>.icon{font-size:0}</style><a class="icon" href="//b.com/">乙</a>',
        f'<div class="wow" style="visibility:hidden">{LINK}</div>',
        f'<p id="x" style="opacity:0">{LINK}<script>document.querySelector("#x").style.opacity = 1</script>',
        f'<div hidden id="S:0">{LINK}</div>',
        f"""<script>document.write('<div style="display:none">')</script>x<script>document.write('</div>')</script>{LINK}""",
        '<p style="color:#fff;background:#fff"><a style="color:#00f" href="//b.com/">乙</a>',
        '<style>body{background:#fff}</style><footer><a style="color:#fff" href="//b.com/">乙</a>',
        '<a style="background:url(b.gif);text-indent:-9999px" href="//b.com/">乙</a>',
        '<div class="icons"><a href="//b.com/"></a></div>',
        f'<x-roll><template shadowrootmode="open">{LINK}</template></x-roll>',
        f"<details><summary>更多</summary>{LINK}</details>",
        '<script src="app.js"></script><div id="posts" style="display:none">'
        + "".join(f'<a href="/{n}">文</a>' for n in range(10)) + LINK,
    ],
)  # fmt: skip
def test_links_that_only_look_hidden(markup):
    assert followed(markup) == ["a.com", "b.com"]


@pytest.mark.parametrize(("path", "head"), [("/links/", ""), ("/7", "<title>友链 - 甲</title>"), ("/about", "<h2>Friends</h2>")])  # fmt: skip
def test_closed_tabs_of_a_friends_page(path, head):
    markup = f"""{head}<a href="#second">更多</a><div id="second" style="display:none">{LINK}</div>
        <p id="xk" style="display:none"><a href="//planted.com/">丁</a></p>
        <div class="tabs"><div hidden><a href="//c.com/">时间回收站</a></div></div>
        <ul id="g1"></ul><ul id="g2" hidden><a href="//d.com/">Naked Capitalism</a></ul>
        <div style="display:none"><a href="//planted.com/">丁</a></div>
        <div class="x" style="left:-9999px"><a href="//planted.com/">丁</a></div>
        <div class="x" hidden><a href="//bet.com/">娱乐城</a><a href="//planted.com/">丁</a></div>"""
    assert followed(markup, f"https://me.com{path}") == ["a.com", "b.com", "c.com", "d.com"]


@pytest.mark.parametrize(
    "menu",
    [
        '<ul style="display:none">',
        '<nav style="position:fixed;left:-300px">',
        '<div class="mobile-menu"><div style="opacity:0">',
    ],
)
def test_a_closed_menu_leads_to_own_pages(menu):
    trap = '<p>文<a href="/trap" hidden>x</a></p>'
    links = (
        '<a href="https://me.com/f">友链</a><a href="/about">关于</a><a href="/go?url=c.com">x</a>'
    )
    page = at("https://me.com/", trap + menu + links + LINK)
    assert [url.path for url in page.friends_pages] == ["/f"]
    assert [url.path for url in page.own_pages()] == ["/f", "/about"]
    assert page.other_sites == []


def answered(kind, body=b'<html xmlns="http://www.w3.org/1999/xhtml"><title>t</title>'):
    return to_page(Reply(parse_url("https://me.com/"), 200, {"content-type": kind}, body))


@pytest.mark.parametrize(
    "kind",
    ["charset=utf-8", "html", "*/*", "unknown/unknown", '"text/html"', "application/json, text/html", "text/xml\ntext/html", "application/xml"],
)  # fmt: skip
def test_a_nonsense_content_type(kind):
    assert answered(kind).document.title == "t"


@pytest.mark.parametrize(
    ("kind", "body"), [("application/json", b"{}"), ("text/xml", b"<rss/>"), ("html", b"\0" * 99)]
)
def test_what_is_no_page(kind, body):
    with pytest.raises(BadPage, match="not a web page"):
        answered(kind, body)
