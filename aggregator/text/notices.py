"""Whether a home page is a site to list."""

import re
from typing import Literal, NamedTuple

from aggregator import limits
from aggregator.text import zones
from aggregator.text.document import Document, prose
from aggregator.text.lexicon import simplified
from aggregator.text.spam import spam_reason

# The marks of text decoded in the wrong encoding at some point: 锟斤拷, ä¸­æ–‡, ÖÐÎÄ, ????
_GARBLED = re.compile(
    r"锟斤拷|烫烫烫|[Â-ß][\xa0-¿].?[Â-ß][\xa0-¿]|[ä-é][\xa0-¿Œ-™]{1,2}[ä-é]|[¡-ÿ]{6}|^[?\s]{2,}$"
)
_HOST = r"[\w-]+(?:\.[\w-]+)+"
_SAYS_NOTHING = re.compile(
    rf"|{_HOST}|home|index|welcome|error|wordpress|loading|首页|提示信息|温馨提示|错误"
)
_BETWEEN_TITLE_PARTS = re.compile(r"\s[-–—·]\s|[|｜_›]|-(?=[一-鿿])|(?<=[一-鿿])-")
_MAY_BE_A_NAME = re.compile(r"\d+|[a-z]+")
_LEAST_POSTS = 2
_LONGEST_BARE_NOTICE = 400
_LONGEST_NOTICE = 5000

_Cause = Literal["wall", "closed", "spam", "failure"]


class _Notice(NamedTuple):
    """A page that stands where a site would."""

    reason: str
    title: re.Pattern[str]
    """Matches one whole part of its title."""
    text: re.Pattern[str]
    cause: _Cause


def _notice(reason: str, title: str, text: str, cause: _Cause = "closed") -> _Notice:
    return _Notice(reason, re.compile(title), re.compile(text), cause)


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
        "a parked or for-sale domain",
        rf"(?:(?:this|the) )?(?:{_HOST}|(?:web ?site|domain)(?: name)?(?: {_HOST})?)"
        r"(?: is| may be| has)? (?:for sale|parked|expired)"
        rf"|{_HOST} (?:steht zum verkauf|est à vendre|está en venta)"
        r"|(?:buy|get) this domain|parked domain"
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
        "an error page",
        r"(?:(?:http )?error:? ?|错误 ?)?[45]\d\d(?: ?error| ?错误)?"
        r"|(?:(?:error:? )?[45]\d\d[:. ]*)?"
        r"(?:this page could not be found"
        r"|(?:page |file |site )?not found|forbidden|access denied|bad gateway|gateway time-?out"
        r"|internal server error|service (?:temporarily )?unavailable|database error"
        r"|account suspended"
        r"|页面(?:不存在|未找到|找不到)了?|(?:找不到|未找到)(?:该?页面|网页)|(?:服务器"
        r"|数据库|系统)(?:内部|发生)?错误"
        r"|(?:网站|站点)(?:已?暂停|已?关闭|暂时无法访问))",
        r"critical error on (?:this|your) website"
        r"|error establishing a database connection|requested (?:url|page) \S* ?(?:was|could) not"
        r"|page (?:you\D{0,25})?(?:was |could |can ?)?not (?:be )?found"
        r"|\b40[34] (?:not found|forbidden)"
        r"|account has been suspended|页面不存在|建立数据库连接时出错|网站暂时无法访问|未完成备案",
        cause="failure",
    ),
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
    title = simplified(document.title[: limits.DESCRIPTION_CHARS].lower())
    parts = [part.strip(" !.…?！。") for part in _BETWEEN_TITLE_PARTS.split(title)]
    named = [part for part in parts if notice.title.fullmatch(part)]
    if not (named or all(map(_SAYS_NOTHING.fullmatch, parts))):
        return False
    if zones.count_posts(document) >= _LEAST_POSTS:
        return False
    text = simplified(prose(document.passages).lower())
    # "500 - Fiat Club" and "Forbidden - Cocktail Bar" are names.
    is_plain = named == parts or not all(map(_MAY_BE_A_NAME.fullmatch, named))
    if is_plain and len(text) <= _LONGEST_BARE_NOTICE:
        return True
    longest = _LONGEST_NOTICE if named else 2 * _LONGEST_BARE_NOTICE
    return len(text) <= longest and bool(notice.text.search(text))
