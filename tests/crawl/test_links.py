import pytest

from aggregator.crawl.links import Page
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
