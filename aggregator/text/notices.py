"""Whether a home page is a site to list."""

import re
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from aggregator import limits
from aggregator.text import zones
from aggregator.text.document import Document, Zone, prose
from aggregator.text.lexicon import simplified
from aggregator.text.spam import spam_reason

# The marks of text decoded in the wrong encoding at some point: 锟斤拷, ä¸­æ–‡, ÖÐÎÄ, ????
_GARBLED = re.compile(
    r"锟斤拷|烫烫烫|[Â-ß][\xa0-¿].?[Â-ß][\xa0-¿]|[ä-é][\xa0-¿Œ-™]{1,2}[ä-é]|[¡-ÿ]{6}|^[?\s]{2,}$"
)
_HOST = r"[\w-]+(?:\.[\w-]+)+"
_SAYS_NOTHING = re.compile(
    rf"|{_HOST}|home|index|welcome|error|wordpress|loading|maintenance|维护|首页|提示信息|温馨提示|错误"
)
_BETWEEN_TITLE_PARTS = re.compile(r"\s[-–—·]\s|[|｜_›‹]|-(?=[一-鿿])|(?<=[一-鿿])-")
_MAY_BE_A_NAME = re.compile(r"\d+|[a-z]+")
_BETWEEN_CLAUSES = re.compile(r"[\n,，。!！?？…:：;；~～]+|\.(?:\s|$|\.+)")
_SORRY = r"(?:(?:很|非常)?抱歉|对不起|sorry)?[,，!！ ]*"
_SITE_ZH = (
    r"(?:(?:[本该此]|当前|您访问的|我的)?(?:网站|站点|博客|小站|系统|服务器|主机|空间)|本站|本博)"
)
_SITE_EN = r"(?:(?:this|the|our|my) )?(?:(?:web ?)?site|blog|account|store|service|deployment)"
_OPENING_CLAUSES = 3
_MOST_LINKS_OF_A_NOTICE = 12
_LEAST_POSTS = 2
_LONGEST_UNTITLED_NOTICE = 250
_LONGEST_BARE_NOTICE = 400
_LONGEST_NOTICE = 5000

PARKED = "a parked or for-sale domain"

_Cause = Literal["wall", "closed", "spam", "failure"]


class _Notice(NamedTuple):
    """A page that stands where a site would."""

    reason: str
    title: re.Pattern[str]
    """Matches one whole part of its title."""
    text: re.Pattern[str]
    cause: _Cause
    keeps_title: bool
    """Whether it may stand under the site's own title. Then `title` matches its opening words."""


def _notice(
    reason: str, title: str, text: str, cause: _Cause = "closed", *, keeps_title: bool = False
) -> _Notice:
    return _Notice(reason, re.compile(title), re.compile(text), cause, keeps_title)


CHALLENGE = _notice(
    "a bot challenge",
    r"just a moment|attention required|one moment,? please|checking your browser.*|ddos-guard"
    r"|(?:vercel )?security check(?:point)?|(?:human|bot) verification"
    r"|are you (?:a )?(?:human|robot)"
    r"|making sure you're not a bot|captcha|请稍[候等后]|(?:百度)?(?:安全|人机|访问"
    r"|滑动)(?:验证|检测|检查)",
    r"checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
    r"|verif\w+ (?:that )?you(?: are|'re) (?:a )?(?:human|not a)|complete the security check|ray id"
    r"|正在(?:检查|验证|检测)您的|请完成(?:安全|人机|下方)?验证|拖动\w{0,4}滑块",
    cause="wall",
)
_NOTICES = (
    CHALLENGE,
    _notice(
        PARKED,
        rf"(?:(?:this|the) )?(?:{_HOST}|(?:web ?site|domain)(?: name)?(?: {_HOST})?)"
        r"(?: is| may be| has)? (?:for sale|parked|expired)"
        rf"|{_HOST} (?:steht zum verkauf|est à vendre|está en venta)"
        r"|(?:buy|get) this domain|parked domain|hugedomains(?:\.com)?|afternic|sedo(?:\.com)?"
        rf"|domain parking|(?:{_HOST} ?)?[此该本]?(?:域名|网站)(?:正在|可以|已经?)?(?:出售"
        r"|转让|售卖|停放|过期|到期)中?",
        r"domain(?: name)?(?: \S+)? (?:is|may be|has) (?:for sale|parked|expired)|buy this domain"
        r"|parked (?:free|by|domain)|域名\S{0,30}?(?:出售|转让|售卖|停放|已过期|已到期)",
    ),
    _notice(
        "a default server page",
        r"welcome to (?:nginx|openresty|tengine|centos|caddy)(?: on [\w ]+)?|it works|caddy works"
        r"|apache2? \w+ default page.*|(?:apache )?(?:http server )?test page(?: for"
        r"| powered by)?.*"
        r"|iis(?: windows)?(?: server)?\d*|apache tomcat.*|index of /.*|directory listing for /.*"
        r"|(?:web server's |domain )?default (?:web site )?page|恭喜.{0,2}站点创建成功"
        r"|没有找到站点",
        r"successfully installed and working|default (?:welcome |web )?page (?:for|used|of)"
        r"|test the proper operation|^it works|站点创建成功|默认的?\s*index\.html"
        r"|没有在web服务器中找到",
    ),
    _notice(
        "a maintenance page",
        rf"{_SORRY}(?:{_SITE_ZH}(?:目前)?(?:正在)?(?:进行)?(?:例行|临时|暂时)?"
        r"(?:维护|升级|改版){1,2}(?:中|公告|通知|模式)?|正在(?:执行例行)?(?:维护|升级){1,2}中?"
        r"|(?:维护|升级){1,2}中|维护模式"
        rf"|(?:(?:{_SITE_EN}|we)(?: is| are|'re)? )?(?:currently |temporarily )?"
        r"(?:(?:under(?:going)?|down for|offline for|closed for) (?:scheduled )?maintenance)"
        r"|(?:(?:web)?site|scheduled) maintenance|maintenance mode(?: is on)?"
        r"|briefly unavailable for scheduled maintenance|(?:we'll|we will) be (?:right )?back"
        r"(?: soon| shortly)?)",
        r"(?:for|under(?:going)?|performing)(?: some| scheduled)? maintenance"
        r"|(?:维护|升级)中|正在\w{0,4}(?:维护|升级)",
        keeps_title=True,
    ),
    _notice(
        "a closed or suspended site",
        rf"{_SORRY}(?:{_SITE_ZH}(?:已经?|暂时|现已)?(?:被管理员|被)?(?:永久|暂时|正式)?"
        r"(?:暂停|关闭|关停|停止(?:运行|运营|服务)|下线|停用|封禁|注销|到期|无法访问|[未没]有?备案)"
        r"(?:访问|服务|运营)?[了中]?|[关闭]站(?:公告|通知|中)"
        rf"|{_SITE_EN}(?: is| has been| has| was)?(?: now| temporarily| permanently)?"
        r" (?:suspended|closed|shut down|disabled|deactivated|deleted|removed|paused|expired"
        r"|no longer available)|site not found|there isn't a github pages site here"
        r"|(?:404: )?(?:deployment_)?not_found|no such app|non-compliance icp filing)",
        r"(?:account|site|blog) has been (?:suspended|closed|disabled|removed)|停止运行"
        r"|[未没]\w{0,20}备案|备案\w{0,6}(?:注销|取消)|(?:网站|站点)暂时无法访问"
        r"|isn't a github pages site|deployment_not_found|doesn't exist on netlify",
        keeps_title=True,
    ),
    _notice(
        "a coming-soon page",
        rf"(?:新?{_SITE_ZH}|新站)?(?:正在(?:建设|搭建|装修|备案)中?|(?:建设|搭建|装修|备案)中|即将(?:上线|开放))"
        rf"|敬请期待|(?:(?:new |our new )?{_SITE_EN}(?: is)? |something \w+ is )?"
        r"(?:(?:coming|launching) soon|(?:currently )?under construction)",
        r"(?:coming|launching) soon|under construction|建设中|即将上线|敬请期待",
        keeps_title=True,
    ),
    _notice(
        "a login page",
        r"(?:(?:please|admin|user) )?(?:log|sign)[ -]?in(?: to [\w. ]{1,30}| required| page)?"
        r"|password (?:protected|required)|protected (?:site|page)|private (?:site|blog)"
        r"|authentication required|(?:用户|账号|后台|管理员?|系统|请先?)?登[录陆入](?:页面?)?"
        r"|请输入(?:访问)?密码|宝塔(?:linux|windows)?面板|安全入口校验失败",
        r"(?:forgot|lost|enter)(?: your| the)? password|忘记密码|请输入\w{0,4}密码|请先登录",
    ),
    _notice(
        "an error page",
        r"(?:(?:http )?error:? ?|错误 ?)?[45]\d\d(?: ?error| ?错误)?"
        r"|(?:(?:error:? )?[45]\d\d[:. ]*)?"
        r"(?:this page could not be found"
        r"|(?:page |file |site )?not found|forbidden|access denied|bad gateway|gateway time-?out"
        r"|internal server error|service (?:temporarily )?unavailable|database error"
        r"|页面(?:不存在|未找到|找不到)了?|(?:找不到|未找到)(?:该?页面|网页)|(?:服务器"
        r"|数据库|系统)(?:内部|发生)?错误)",
        r"critical error on (?:this|your) website"
        r"|error establishing a database connection|requested (?:url|page) \S* ?(?:was|could) not"
        r"|page (?:you\D{0,25})?(?:was |could |can ?)?not (?:be )?found"
        r"|\b40[34] (?:not found|forbidden)"
        r"|页面不存在|建立数据库连接时出错",
        cause="failure",
    ),
)
MOVED = _notice(
    "a notice that it has moved",
    rf"{_SITE_ZH}(?:已经?|现已)?(?:正式|整体)?(?:搬家|搬迁|迁移|迁至|搬到|搬至|迁往|更换域名|启用新域名).*"
    r"|(?:我们?)?已经?(?:搬家|迁移)[了啦]?|(?:搬家|迁移|域名更换|域名变更)(?:[了啦]|公告|通知)"
    rf"|{_SITE_EN}(?: has| is)?(?: been| now)? (?:moved|relocated).*|(?:we|i)(?:'ve| have) moved"
    r"|moved",
    r"(?:blog|site) has (?:been )?moved|(?:博客|本站|网站)已经?(?:搬|迁)",
    keeps_title=True,
)


class Objection(NamedTuple):
    """Why a page is no site to list."""

    reason: str
    cause: _Cause


def objection_to(document: Document) -> Objection | None:
    if notice := next((n for n in _NOTICES if is_notice(document, n)), None):
        return Objection(notice.reason, notice.cause)
    if reason := spam_reason(document) if document.spam is None else document.spam:
        return Objection(reason, "spam")
    fault = _fault_of_title(document.title)
    return Objection(fault, "failure") if fault else None


def skip_reason(document: Document) -> str | None:
    """The reason to leave the site out, if there is one."""
    objection = objection_to(document)
    return objection.reason if objection else None


def _fault_of_title(title: str) -> str | None:
    if not title:
        return "no title"
    if len(title) > limits.TITLE_CHARS:
        return f"title too long: over {limits.TITLE_CHARS} characters"
    if _GARBLED.search(title) or title.count("\ufffd") * 4 > len(title):
        return "garbled title"
    return None


def is_notice(document: Document, notice: _Notice) -> bool:
    """A blog may write about such pages, or be named after one. It has posts, or more to say."""
    parts = _title_parts(document.title)
    named = [part for part in parts if notice.title.fullmatch(part)]
    if not named and notice.keeps_title and _opens_with(document, notice):
        return True
    if not (named or all(map(_SAYS_NOTHING.fullmatch, parts))):
        return False
    if zones.count_posts(document) >= _LEAST_POSTS:
        return False
    text = _plain(prose(document.passages))
    # "500 - Fiat Club" and "Forbidden - Cocktail Bar" are names.
    is_plain = named == parts or not all(map(_MAY_BE_A_NAME.fullmatch, named))
    if is_plain and len(text) <= _LONGEST_BARE_NOTICE:
        return True
    longest = _LONGEST_NOTICE if named else 2 * _LONGEST_BARE_NOTICE
    return len(text) <= longest and bool(notice.text.search(text))


@lru_cache(maxsize=8)  # each kind of notice asks
def _title_parts(title: str) -> list[str]:
    title = _plain(title[: limits.DESCRIPTION_CHARS])
    return [part.strip(" !.…?！。") for part in _BETWEEN_TITLE_PARTS.split(title)]


def _opens_with(document: Document, notice: _Notice) -> bool:
    """Whether a page with little else to say begins with the notice's words."""
    if len(document.anchors) > _MOST_LINKS_OF_A_NOTICE:
        return False
    text = "\n".join(t for zone, t in document.passages if zone in (Zone.HEADING, Zone.BODY))
    if len(text) > _LONGEST_UNTITLED_NOTICE:
        return False
    clauses = filter(None, map(str.strip, _BETWEEN_CLAUSES.split(_plain(text))))
    is_said = any(map(notice.title.fullmatch, islice(clauses, _OPENING_CLAUSES)))
    return is_said and zones.count_posts(document) < _LEAST_POSTS and not document.entries


def _plain(text: str) -> str:
    return simplified(text.lower().replace("’", "'"))
