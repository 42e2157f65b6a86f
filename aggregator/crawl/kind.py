"""Whether a site is a blog, by what it calls itself, what its menus offer and what it posts."""

import re
from collections import Counter
from collections.abc import Sequence

from aggregator.crawl.links import Page
from aggregator.models.post import Post
from aggregator.text.document import Zone
from aggregator.text.lexicon import simplified

_BLOG = r"blog|博客|部落格|网志|ブログ"
_CALLED_A_BLOG = re.compile(_BLOG)
_CALLED_A_NOTEBOOK = re.compile(
    r"随笔|日记|日志|杂记|札记|手记|碎碎念|自留地|小[站窝屋]|周刊|日記|雑記|備忘録"
    r"|\b(?:musings|ramblings|diary|thoughts|essays|writings?|digital garden)\b"
)
_FOR_BLOGGERS = re.compile(
    rf"(?:{_BLOG})(?:s|ging)?[ -]?(?:framework|engine|theme|platform|generator|template|directory"
    r"|system|hosting|框架|系统|主题|平台|程序|模板|导航|聚合|大全|联盟|收录)"
)
_CALLED_A_BODY = re.compile(
    r"公司|集团|官网|官方网站|旗舰店|商城|协会|学会|基金会|研究[院所]|实验室|政府|新闻网|门户|株式会社"
    r"|公式サイト|\b(?:inc|ltd|llc|gmbh|corporation|official (?:web)?site|breaking news)\b"
)
_CALLED_A_PRODUCT = re.compile(
    r"文档|手册|在线工具|生成器|转换器|网址导航|简历|\b(?:documentation|docs|manual|library|framework"
    r"|toolkit|generator|converter|plugin|open[- ]source|r[eé]sum[eé]|portfolio|cv)\b"
)
_OWNED_BY_A_COMPANY = re.compile(
    r"(?:©|copyright)[^\n]{0,60}(?:公司|株式会社|\b(?:inc|ltd|llc|gmbh|corporation|foundation)\b)"
)
_FIRST_PERSON = re.compile(
    r"\b(?:i am|i['’]m|i write|my name|about me|personal)\b|我是|我叫|关于我(?!们)|个人|自己紹介"
)
_BLOG_ENGINE = re.compile(
    r"hexo|typecho|gridea|halo|ghost|z-blog|emlog|blogger|pelican|octopress|movable type|hatena"
    r"|nikola|publii|writefreely|bear ?blog|solo"
)
_OTHER_ENGINE = re.compile(
    r"mkdocs|sphinx|docutils|docusaurus|gitbook|mdbook|doxygen|starlight|docfx|antora|mediawiki"
    r"|discuz|discourse|phpbb|flarum|shopify|woocommerce|prestashop|magento"
)

# The whole text of a link or a heading. Each word of a line is one sign, however often it stands.
_MENUS = {
    "business": r"(?:about|contact|join) us|pricing|plans|products|solutions|services|customers"
    r"|careers|jobs|company|partners|investors|press|enterprise|our \w+|team|advertise.*|sales"
    r"|(?:book|request|get) a (?:demo|quote)|free trial|shop(?: now)?|store|(?:add to )?cart"
    r"|checkout|shipping|returns|terms of (?:service|use)|(?:关于|联系|联络|加入)我们"
    r"|产品(?:中心|介绍|展示|服务)?|解决方案|(?:客户|成功)?案例|(?:公司|企业)\w\w|新闻(?:中心|动态|资讯)"
    r"|最新消息|(?:人才)?招聘|招贤纳士|合作伙伴|[商广][务告](?:合作|服务)|定价|价格|免费试用|立即购买"
    r"|购物车|我的订单|门[店市]\w*|服务(?:项目|条款)|招生\w*|会社概要|企業情報|採用情報|事業内容|お知らせ"
    r"|(?:latest )?news|sponsors|testimonials|who we are|what we do|新闻",
    "project": r"docs|documentation|get(?:ting)? started|quick ?start|install(?:ation)?|downloads?"
    r"|features|api(?: reference)?|reference|changelog|releases?|roadmap|community|contribut\w+"
    r"|licen[cs]e|showcase|faq|q&a"
    r"|playground|examples|usage|(?:view|star|fork me) on github|(?:使用|开发)?文档"
    r"|快速(?:开始|上手|入门)|开始使用|安装|(?:立即)?下载|特性|功能特[性点色]|社区|常见问题|参与贡献",
    "news": r"world|politics|business|opinion|sports?|entertainment|weather|markets|local"
    r"|国内|国际|时政|财经|体育|娱乐|军事|社会|房产|汽车|要闻",
    "résumé": r"(?:selected )?publications|education|(?:work )?experiences?|skills|honou?rs.*"
    r"|awards|biography|teaching|research(?: interests)?|cv|r[eé]sum[eé]"
    r"|(?:教育|工作|项目)(?:经[历验]|背景)|(?:专业)?技能|(?:个人)?简历|研究方向|发表论文",
    "archive": r"archives?|tags|categories|friends|blogroll|timeline|(?:older|recent|all) posts"
    r"|(?:文章)?(?:归档|存档)|标签云?|分类|友链|时间[轴线]|留言板?|说说|アーカイブ|タグ|カテゴリー?",
    "blog": r"(?:my )?blog|posts|articles|writings?|essays|musings|notes|journal"
    r"|(?:我的|进入)?(?:博客|部落格)|博文|文章|日志|随笔|笔记|ブログ|記事一覧",
}
_MENU = re.compile(
    r"\W*(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _MENUS.items()) + r")[\W\d]*"
)
_LONGEST_MENU_TEXT = 24
_MOST_MENU_TEXTS = 300
_INTRODUCTION_CHARS = 1000
_FOOTER_CHARS = 500
_LEAST_NEWS_DESKS = 5
_LEAST_RESUME_PARTS = 3


def kind_of(home: Page, feeds: Sequence[str], posts: Sequence[Post]) -> str:
    """`blog` or `other`."""
    has_feed = bool(feeds or home.document.feeds)
    return "blog" if _is_a_blog(home, has_feed, bool(posts)) else "other"


def _is_a_blog(page: Page, has_feed: bool, has_posts: bool) -> bool:
    home = page.document
    title = simplified(home.title.lower())
    if _CALLED_A_BLOG.search(title) and not _FOR_BLOGGERS.search(title):
        return True
    signs = _count_signs(page)
    name = f"{title} {simplified(home.description.lower())}"
    # Companies, shops, projects and portals have news too, so these go before any posts.
    if _offers_something_else(title, name, home.generator.lower(), signs):
        return False
    if signs["archive"] >= 2 or (signs["archive"] and home.entries):
        return True
    if signs["résumé"] >= _LEAST_RESUME_PARTS and not (has_posts and signs["blog"]):
        return False  # its dated lines are jobs and papers
    if sum(bool(entry.date) for entry in home.entries) >= 2:
        return True
    # What is left is a splash, an introduction, a list without dates or a script's shell.
    if _CALLED_A_BLOG.search(name) or _CALLED_A_NOTEBOOK.search(name):
        # "A library for writing", or "a theme for your blog".
        return not (_FOR_BLOGGERS.search(name) or _CALLED_A_PRODUCT.search(name))
    if _CALLED_A_PRODUCT.search(title) or (signs["résumé"] >= 2 and not has_posts):
        return False
    if _BLOG_ENGINE.match(home.generator.lower()):
        return True
    writes = has_posts or bool(home.entries)
    if _FIRST_PERSON.search(f"{name} {simplified(home.text[:_INTRODUCTION_CHARS].lower())}"):
        return bool(writes or signs["blog"] or signs["archive"])
    if signs["business"] or signs["project"] or _CALLED_A_PRODUCT.search(name):
        return False
    return writes or sum(map(bool, (has_feed, signs["blog"], signs["archive"]))) >= 2


def _offers_something_else(title: str, name: str, engine: str, signs: Counter[str | None]) -> bool:
    """A blogger may have a shop or a page of downloads, so an archive's menus count against it."""
    offers, archive = signs["business"] + signs["project"], signs["archive"]
    if offers >= 3 + archive:
        return True
    if _CALLED_A_BODY.search(title) and (offers or archive < 2):
        return True
    if archive >= 2:
        return False
    if signs["news"] >= _LEAST_NEWS_DESKS or _FOR_BLOGGERS.search(title):
        return True
    if archive or _CALLED_A_NOTEBOOK.search(title):
        return False
    is_a_product = bool(offers and _CALLED_A_PRODUCT.search(name))
    is_a_manual = bool(_OTHER_ENGINE.search(engine)) and not _CALLED_A_BLOG.search(name)
    return offers >= 2 or is_a_product or is_a_manual


def _count_signs(page: Page) -> Counter[str | None]:
    """How many different words of each menu the page has."""
    home = page.document
    texts = [text for href, text in home.anchors if not _is_a_blog_elsewhere(page, href, text)]
    titles = {entry.title for entry in home.entries}
    tags: set[str] = set()
    for zone, text in home.passages:
        if zone is Zone.HEADING:
            texts += text.split("\n")
        elif zone is Zone.LABEL:
            tags.update(text.split())
    short = [
        text
        for text in dict.fromkeys(texts)
        if len(text) <= _LONGEST_MENU_TEXT and text not in titles and text not in tags
    ]
    words = set(simplified("\n".join(short[:_MOST_MENU_TEXTS]).lower()).split("\n"))
    found = {(m.lastgroup, m[m.lastindex or 0]) for m in map(_MENU.fullmatch, words) if m}
    signs = Counter(menu for menu, _ in found)
    if _OWNED_BY_A_COMPANY.search(home.text[-_FOOTER_CHARS:].lower()):
        signs["business"] += 1
    return signs


def _is_a_blog_elsewhere(page: Page, href: str, text: str) -> bool:
    """A link to its owner's blog on another site shows that this is not the one."""
    if "//" not in href or not _CALLED_A_BLOG.search(text.lower()):
        return False
    url, named = page.resolve(href), page.resolve(page.document.canonical)
    return url is not None and url.site not in (page.url.site, named and named.site)
