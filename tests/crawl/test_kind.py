import pytest

from aggregator.crawl.kind import kind_of
from aggregator.crawl.links import Page
from aggregator.text.markup import parse_html
from aggregator.urls import parse_url

NEWS = "".join(f'<li><a href="/n{n}/">Spring, part {n}</a> 2024-05-0{n}</li>' for n in "321")
POST = {"url": "https://a.com/n1/", "title": "Spring", "date": "2024-05-01"}


def kind(title, menu="", body="", generator="", posts=()):
    links = "".join(f'<a href="/m{n}/">{text}</a>' for n, text in enumerate(menu.split(",")))
    head = f'<title>{title}</title><meta name="generator" content="{generator}">'
    home = Page(parse_url("https://a.com/"), parse_html(f"{head}<nav>{links}</nav><ul>{body}</ul>"))
    return kind_of(home, ["https://a.com/feed"] if posts else [], posts)


BLOGS = {
    "a list of posts": ("山间", "", NEWS),
    "a shell that says so": ("小李的部落格",),
    "a splash": ("山间", "歸檔,標籤,關於"),
    "a blog's engine": ("山间", "", "", "Hexo 7.0"),
    "an introduction": ("Li Hua", "Writing", "I'm Li, and I mend cameras."),
    "a blogger with a shop": ("Li Hua", "Shop,Downloads,Archive,Tags", NEWS),
    "a blogger's workshop": ("小李的实验室", "首页,关于", NEWS),
    "a blog on a manual's engine": ("小李", "博客,项目", NEWS, "Docusaurus v3"),
    "a professor who blogs": ("Li Hua", "Publications,Posts", f"I am a professor.{NEWS}"),
    "a post about a library": ("山间", "Guide", f"{NEWS}<p>Quill is a small library."),
}
OTHERS = {
    "a company": ("Acme", "Products,Pricing,Careers,Blog", NEWS),
    "a company by name": ("山间科技有限公司", "", NEWS),
    "a shop": ("山间", "购物车,我的订单,联系我们", NEWS),
    "a project": ("Quill", "Docs,Download,Blog", NEWS),
    "a blog's framework": ("Quill, a fast blog framework", "Docs", NEWS, "Hexo 7.0"),
    "a manual": ("Quill", "", "", "mkdocs-1.6"),
    "a tool": ("Colour converter",),
    "a résumé": ("Li Hua", "Education,Publications,Awards", NEWS),
    "a portal": ("山间网", "国内,国际,财经,体育,娱乐", NEWS),
    "a scholar's page": ("Li Hua", "Publications,CV", f"I am a PhD student.{NEWS}"),
    "a laboratory": ("Vision", "People,Publications,Join", NEWS),
    "a conference": ("Quill 2024", "Schedule,Speakers,Venue", NEWS),
    "a school": ("山间中学", "", NEWS),
    "a restaurant": ("Luigi's", "Reservations,Opening hours", NEWS),
    "an agency": ("Pixel", "Clients,Journal", f"We help brands grow.{NEWS}"),
    "a tool for bloggers": ("Acme: charts for your blog", "Pricing"),
    "a list of releases": ("Quill", "", NEWS.replace("Spring, part ", "Announcing Quill 1.")),
    "a library on a blog's engine": ("Quill", "指南,配置", "", "Hexo 7.0"),
}


@pytest.mark.parametrize("posts", [[], [POST]])
@pytest.mark.parametrize("name", BLOGS | OTHERS)
def test_the_kind_is_the_same_whether_or_not_a_feed_was_read(name, posts):
    assert kind(*(BLOGS | OTHERS)[name], posts=posts) == ("blog" if name in BLOGS else "other")


def test_posts_decide_for_a_page_that_says_nothing():
    assert (kind("山间"), kind("山间", posts=[POST])) == ("other", "blog")


def test_a_link_to_a_blog_elsewhere_makes_no_blog():
    assert kind("Li Hua", body='I am Li. <a href="https://a.com/blog/">Blog</a>') == "blog"
    assert kind("Li Hua", body='I am Li. <a href="https://blog.b.com/">Blog</a>') == "other"
