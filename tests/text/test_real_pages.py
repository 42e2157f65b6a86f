"""Pages as the web really has them give the same record as clean ones."""

import pytest

from aggregator.text.markup import parse_html
from aggregator.text.notices import skip_reason
from tests.support.web import Answer, page

TEXT = "<h1>山间的暗房</h1><p>周末冲洗胶片，也记录陶喆演唱会的摄影和旅行。</p>"


def test_odd_home_pages_give_the_clean_record(web, project):
    clean = page("暗房 手记", TEXT + web.anchors("end.test"))
    link = web.anchors("end.test")
    pages = {
        "clean": clean,
        "gbk": Answer(clean.encode("gbk")),
        "untyped": Answer(clean, headers={"Content-Type": None}),
        "sloppy": f"<TITLE>\n 暗房\n\t手记 </TITLE><BODY><svg><title>图标</title></svg>{TEXT.replace('</p>', '').upper()}<P><B>{link}",
        "base": page("暗房 手记", TEXT + '<a href="/">→</a>', f'<base href="{web.url("end.test")}">'),
        "refresh": '<META HTTP-EQUIV="Refresh" CONTENT="0; URL=\'/real\'">',
        "script": '<title>跳转中</title><script>window.location.href = "/real";</script>',
        "frames": '<frameset><frame src="/empty"><frame src="/real"></frameset>',
        "noscript": clean.replace("</head>", '<noscript><meta http-equiv=refresh content="0;url=/empty"></noscript></head>'),
        "my_blog": clean,
        "xn--fsqu00a": clean,
    }  # fmt: skip
    for name, home in pages.items():
        web.add(f"{name}.test", {"/": home, "/real": clean, "/empty": ""})
    web.site("end.test")
    project.crawl(
        *(f"{name}.test" for name in pages if name[:2] not in ("xn", "gb")),
        "例子.test",
        "GBK.TEST.",
    )
    same = ("title", "description", "language", "keywords", "title_words", "links")
    records = {name: [project.sites[f"{name}.test"][key] for key in same] for name in pages}
    assert records == dict.fromkeys(pages, records["clean"])
    assert records["clean"][0] == "暗房 手记"


@pytest.mark.parametrize(
    ("title", "text", "reason"),
    [
        ("example.com is for sale | Domains", "Make an offer", "a parked or for-sale domain"),
        ("example.cn", "您访问的域名正在出售中，请联系我们。", "a parked or for-sale domain"),
        ("Welcome to nginx!", "If you see this page, the server works.", "a default server page"),
        ("Apache2 Debian Default Page: It works", "This is the default welcome page used to test. " * 50, "a default server page"),
        ("恭喜，站点创建成功！", "这是默认index.html", "a default server page"),
        ("404 Not Found", "nginx", "an error page"),
        ("某站 - 页面不存在", "返回首页", "an error page"),
        ("404: This page could not be found.", "", "an error page"),
        ("頁面不存在_某某網", "", "an error page"),
        ("WordPress › Error", "There has been a critical error on this website.", "an error page"),
        ("500 - Fiat Club Berlin", "Treffen am Sonntag", None),
        ("Just a moment...", "Enable JavaScript and cookies to continue", "a bot challenge"),
        ("", "正在验证您的浏览器", "a bot challenge"),
        ("为什么我只看到 Welcome to nginx!", "successfully installed and working", None),
        ("我的域名出售记", "此域名正在出售，页面上这样写着。", None),
        ("Fixing 404 Not Found", "The requested URL was not found", None),
        ("404 Not Found", '<a href="/posts/1">一</a><a href="/posts/2">二</a>', None),
        ("Just a moment", "Photographs of small moments, one each day. " * 20, None),
    ],
    ids=lambda value: str(value)[:20],
)  # fmt: skip
def test_pages_that_are_not_sites(title, text, reason):
    assert skip_reason(parse_html(page(title, text))) == reason


def test_they_are_skipped_with_that_reason(web, project):
    web.site("a.test", "parked.test", "guarded.test")
    web.site("parked.test", text="This domain may be for sale")
    web.add("guarded.test", {"/": Answer(page("Just a moment..."), 403)})
    project.crawl("a.test")
    assert project.skipped == {
        "parked.test": "a parked or for-sale domain",
        "guarded.test": "turns crawlers away (a bot challenge)",
    }


@pytest.mark.parametrize(
    ("script", "forward"),
    [
        ("<!--\n top.location.replace( '//b.test/a' ); // moved\n-->", "//b.test/a"),
        ('setTimeout(function () { location = "/a"; }, 3000);', "/a"),
        ("""setTimeout("location.href='/a'", 10)""", "/a"),
        ('$("#b").click(function(){location.href="/a"})', ""),
        ('// location.href="/a"', ""),
        ('geo.location="Berlin"', ""),
        ('if (mobile) location.href="/m"', ""),
    ],
)
def test_only_a_script_that_just_jumps_is_a_forward(script, forward):
    assert parse_html(f"<script>{script}</script>").forward == forward
