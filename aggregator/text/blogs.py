"""Whether a site is a blog, by what it calls itself, what its menus offer and what it posts."""

import re
from collections import Counter

from aggregator.text.document import Document, Entry, Zone
from aggregator.text.lexicon import simplified
from aggregator.text.zones import count_posts

Signs = Counter[str | None]
"""How many different words of each menu a page has, and other signs of the same."""

_BLOG = r"blog|博客|部落格|网志|ブログ"
CALLED_A_BLOG = re.compile(_BLOG)
_CALLED_A_NOTEBOOK = re.compile(
    r"随笔|日记|日志|杂记|札记|手记|碎碎念|自留地|小[站窝屋]|周刊|日記|雑記|備忘録"
    r"|\b(?:musings|ramblings|diary|thoughts|essays|writings?|digital garden)\b"
)
_FOR_BLOGGERS = re.compile(
    rf"(?:{_BLOG})(?:s|ging)?[ -]?(?:framework|engine|theme|platform|generator|template|directory"
    r"|system|hosting|框架|系统|主题|平台|程序|模板|导航|聚合|大全|联盟|收录)"
    r"|\bfor (?:your blog|blog(?:ger)?s)\b"
)
_CALLED_A_BODY = re.compile(
    r"公司|集团|官网|官方网站|旗舰店|商城|协会|学会|基金会|政府|新闻网|门户|株式会社|公式サイト"
    r"|(?<!的)(?:研究[院所]|实验室|课题组|事务所|用户组|(?:[大中小]学|[学医]院|论坛|导航)\b)"
    r"|\b(?:inc|ltd|llc|gmbh|corporation|official (?:web)?site|breaking news"
    r"|(?:research|users?) group|association|conference|symposium|forums?)\b"
)
_CALLED_A_PRODUCT = re.compile(
    r"文档|手册|在线工具|生成器|转换器|工具箱|简历|\b(?:documentation|docs|manual|library|framework"
    r"|toolkit|generator|converter|plugin|open[- ]source|r[eé]sum[eé]|portfolio|cv)\b"
)
_OWNED_BY_A_COMPANY = re.compile(
    r"(?:©|copyright)[^\n]{0,60}(?:公司|株式会社|\b(?:inc|ltd|llc|gmbh|corporation|foundation)\b)"
)
# What an introduction says, and the menu whose words it counts among.
_INTRODUCTIONS = {
    "business": re.compile(
        r"\b(?:we (?:help|offer|provide|speciali[sz]e)|our (?:mission|clients|customers)"
        r"|trusted by)\b|我们致力于|为客户|服务商|供应商|弊社|当社"
    ),
    "project": re.compile(
        r"\bis an? (?:[\w,-]+ ){0,5}(?:library|framework|toolkit|package|tool|app)\b"
        r"|\b(?:app store|google play)\b|是一[个款].{0,24}(?:框架|库|工具|插件|软件)"
    ),
    "résumé": re.compile(
        r"\b(?:ph\.? ?d\.? (?:student|candidate)|professor|postdoc\w*|advised by|hire me)\b"
        r"|博士生|博士后|教授|求职"
    ),
}
_COMPANY_SIGN = "business"
_ALL_SIGNS_IN_TEXT = Signs([_COMPANY_SIGN, *_INTRODUCTIONS])
_RELEASE = re.compile(r"\d\.\d.*(?:released?|is out|available|发布)|(?:releas|announc).*\d\.\d")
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
    r"|(?:latest )?news|sponsors|testimonials|who we are|what we do|新闻"
    r"|clients|case studies|hire us|(?:book|buy|order) (?:now|online)|reservations|opening hours"
    r"|my account|wishlist|gift cards?|new arrivals|best sellers",
    "institution": r"people|members|alumni|faculty|staff|admissions|join|volunteer|get involved"
    r"|events|schedule|speakers|venue|tickets|call for \w+|code of conduct|committees?"
    r"|syllabus|lectures|assignments|homework|mailing lists?|\w\w概况|师资\w*|通知公告|组织机构"
    r"|(?:团队)?成员|活动|邮件列表|版块|发帖|提交网站|收录申请|申请收录",
    "project": r"docs|documentation|get(?:ting)? started|quick ?start|install(?:ation)?|downloads?"
    r"|features|api(?: reference)?|reference|changelog|releases?|roadmap|community|contribut\w+"
    r"|licen[cs]e|showcase|faq|q&a"
    r"|playground|examples|usage|(?:view|star|fork me) on github|(?:使用|开发)?文档"
    r"|快速(?:开始|上手|入门)|开始使用|安装|(?:立即)?下载|特性|功能特[性点色]|社区|常见问题|参与贡献"
    r"|(?:user )?guide|overview|configuration|(?:live )?demo|(?:bug|issue) tracker|source code"
    r"|preface|appendix|(?:使用)?指南|配置|更新日志|参考|在线演示|前言|附录",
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
_POSTS_OF_A_BLOG = 4


def is_plainly_a_blog(home: Document) -> bool:
    """Whether its title, or its menus and links, settle it without its entries."""
    title = simplified(home.title.lower())
    if CALLED_A_BLOG.search(title) and not _FOR_BLOGGERS.search(title):
        return True
    menus = _menu_signs(home, [text for _, text in home.anchors], set())
    if not menus["archive"] or _CALLED_A_BODY.search(title):
        return False
    # Posts that all announce releases would be two more offers, which don't outweigh an archive.
    lead = menus["archive"] - _offers(menus)
    if lead < _offers(_ALL_SIGNS_IN_TEXT) and lead < _offers(_signs_in_text(home, [])):
        return False
    if menus["archive"] >= 2:
        return True
    is_in_doubt = menus["news"] or menus["résumé"] or _FOR_BLOGGERS.search(title)
    return not is_in_doubt and count_posts(home) >= _POSTS_OF_A_BLOG


def is_a_blog(
    home: Document, link_texts: list[str], entries: list[Entry], *, has_feed: bool, has_posts: bool
) -> bool:
    """For one that is not plainly so. `entries` are those of the page that are the site's own."""
    title = simplified(home.title.lower())
    titles = {entry.title for entry in home.entries}
    signs = _menu_signs(home, link_texts, titles) + _signs_in_text(home, home.entries)
    if sum(bool(_RELEASE.search(title.lower())) for title in titles) > max(len(titles) / 2, 1):
        signs["project"] += 2
    name = f"{title} {simplified(home.description.lower())}"
    # Companies, shops, projects and portals have news too, so these go before any posts.
    lists_posts = sum(bool(entry.date) for entry in entries) >= 2
    if _offers_something_else(title, name, signs):
        return False
    if _is_a_manual(home.generator.lower(), title, name, signs, lists_posts):
        return False
    if signs["archive"] >= 2 or (signs["archive"] and entries):
        return True
    if signs["résumé"] >= _LEAST_RESUME_PARTS and not (has_posts and signs["blog"]):
        return False  # its dated lines are jobs and papers
    if lists_posts:
        return True
    # What is left is a splash, an introduction, a list without dates or a script's shell.
    if CALLED_A_BLOG.search(name) or _CALLED_A_NOTEBOOK.search(name):
        # "A library for writing", or "a theme for your blog".
        return not (_FOR_BLOGGERS.search(name) or _CALLED_A_PRODUCT.search(name))
    if _CALLED_A_PRODUCT.search(title) or (
        signs["résumé"] >= 2 and not (has_posts and signs["blog"])
    ):
        return False
    writes = has_posts or bool(entries)
    if _BLOG_ENGINE.match(home.generator.lower()):
        return bool(writes or signs["blog"] or signs["archive"] or not _offers(signs))
    if _FIRST_PERSON.search(f"{name} {simplified(home.text[:_INTRODUCTION_CHARS].lower())}"):
        return bool(writes or signs["blog"] or signs["archive"])
    if _offers(signs) or _CALLED_A_PRODUCT.search(name):
        return False
    return writes or sum(map(bool, (has_feed, signs["blog"], signs["archive"]))) >= 2


def _offers(signs: Signs) -> int:
    return signs["business"] + signs["project"] + signs["institution"]


def _offers_something_else(title: str, name: str, signs: Signs) -> bool:
    """A blogger may have a shop or a page of downloads, so an archive's menus count against it."""
    offers, archive = _offers(signs), signs["archive"]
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
    return offers >= 2 or bool(offers and _CALLED_A_PRODUCT.search(name))


def _is_a_manual(engine: str, title: str, name: str, signs: Signs, lists_posts: bool) -> bool:
    """Or a shop or a forum, by its engine. Some bloggers write with those too."""
    if signs["archive"] or _CALLED_A_NOTEBOOK.search(title) or CALLED_A_BLOG.search(name):
        return False
    opens_with_posts = lists_posts and signs["blog"] and not _offers(signs)
    return bool(_OTHER_ENGINE.search(engine)) and not opens_with_posts


def _menu_signs(home: Document, link_texts: list[str], titles: set[str]) -> Signs:
    """The `titles` of its posts are no menu."""
    texts = link_texts.copy()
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
    return Counter(menu for menu, _ in found)


def _signs_in_text(home: Document, entries: list[Entry]) -> Signs:
    signs = Signs()
    if _OWNED_BY_A_COMPANY.search(home.text[-_FOOTER_CHARS:].lower()):
        signs[_COMPANY_SIGN] += 1
    introduction = _introduction(home, entries)
    signs.update(menu for menu, words in _INTRODUCTIONS.items() if words.search(introduction))
    return signs


def _introduction(home: Document, entries: list[Entry]) -> str:
    """What it says of itself, before its first post."""
    text = home.text[:_INTRODUCTION_CHARS]
    if entries:
        text = text.partition(entries[0].title)[0]
    return simplified(f"{home.description}\n{text}".lower())
