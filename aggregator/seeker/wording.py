"""What sites write in a pager, past the end of a list, and in place of a page."""

import re
from functools import partial

_words = partial(re.compile, flags=re.IGNORECASE)

THROTTLED = _words(
    r"[频頻]繁|[太过過]快|[频頻]率(?:[过過太超]|限)|限流|繁忙|次数(?:过多|超|已达)|[异異]常(?:访问|请求|流量)|访问异常"
    r"|too (?:many|fast|frequent|quick|often)|rate.?limit|limit (?:exceeded|reached)|slow down"
    r"|throttl|quota|unusual traffic|(?:server|system|service) is (?:too )?busy"
)
NO_MORE = _words(
    r"[没沒]有?(?:更多|了|[数數][据據]|[内內]容|[记記][录錄]|相[关關]|符合|任何|[结結]果|文章|下一)"
    r"|[暂暫](?:时|時)?[无無没沒](?!法|有?[权權])|[无無](?:更多|[数數][据據]|[记記][录錄]|[结結]果)"
    r"|到底|底[线線]|最[后後]一[页頁]|全部加[载載]|加[载載]完|(?:[没沒]有?|未)(?:找|查[询詢]?|搜索?)到"
    r"|\bno (?:more|further|(?:\w+ )?(?:results?|items?|posts?|data|records?|entries|articles?"
    r"|products?|match\w*|rows?|content))\b|\bno \w+ (?:were |was )?(?:found|yet|to show)"
    r"|\bnothing\b|^\W*(?:none|empty|end)\W*$|\bthe end\b|\bend of\b|\bis empty|\b0 results"
    r"|out of range|超出.{0,2}[范範][围圍]|that'?s all"
)
PAST_THE_END = _words(r"更多|到底|最[后後]一[页頁]|\bno (?:more|further)\b|out of range")
"""The part of NO_MORE that no other error would say."""
PLACEHOLDER = _words(
    r"\W*(?:[没沒]有更多(?:[数數][据據]|[内內]容)?了?|[暂暫][无無](?:相[关關])?(?:[数數][据據]|[内內]容|[记記][录錄]|信息)"
    r"|已[经經]?到底[了啦]?|no (?:more |matching )?(?:results|data|records|items|posts|entries)"
    r"(?: found| available(?: in table)?)?)\W*"
)
"""The whole of a row that is only there to say that there are none."""
NOT_FOUND = _words(r"\b404\b|not (?:be )?found|[页頁]面?不存在|找不到|does(?: not|n't) exist")
FAILED = _words(
    r"[错錯][误誤]|出[错錯]|失[败敗]|[异異]常|稍[后後候]|重[试試]|[维維][护護]|超[时時]|拒[绝絕]|禁止|受限"
    r"|[验驗][证證]|[权權]限|登[录陆錄入]|[过過]期|开小差"
    r"|\b(?:errors?|exception|fail(?:ed|ure)|went wrong|try again|unavailable|maintenance|denied"
    r"|timed? ?out|forbidden|blocked|banned|captcha|verify|(?:log|sign) ?in|unauthori[sz]ed"
    r"|expired|please wait|bad gateway)\b"
)

FORWARD = _words(r"[下后後]一?[页頁]|次へ|(?<![a-z])(?:next(?!\.js)|older)|^[›>→]$")
BACKWARD = _words(r"[上前]一?[页頁]|前へ|(?<![a-z])(?:prev|newer)|^[‹<←«]+$")
TITLE = _words(
    r"\b(?:next|older) (?!page|post|entries|articles|stories|results|items|products|set)[a-z]"
)
"""A link that only happens to have a pager's word in it."""
FAR_END = _words(r"[首尾末][页頁]|(?:第一|最[后後]一?)[页頁]|^\W*(?:first|last)(?: page)?\W*$")

PAGE_TOTAL = _words(
    r"共\s*(\d{1,6})\s*[页頁]|\d\s*/\s*(\d{1,6})\s*[页頁]|\bpage \d+ (?:of|/) (\d{1,6})\b"
)
ROW_TOTAL = _words(
    r"共\s*(\d[\d,]{0,12})\s*[条條](?!\s*(?:评论|回复|留言))"
    r"|\b(\d[\d,]{0,12}) (?:results|records)\b|\bof (\d[\d,]{0,12}) (?:items|entries)\b"
)
LATER_PAGE = _words(
    r"""\b(?:page(?:_?(?:no|num|number|index)|d)?["=/_: -]+|pn?=)(?:[2-9]|[1-9]\d+)\b"""
    r"""|\b(?:offset|start|skip)["=: ]+(?:[2-9]|[1-9]\d+)(?![\w-])"""
)
"""In a request, a number that is not the first page's."""

# The keys of JSON, in lower case and without `_`.
STATUS_KEY = _words(r"(?:err(?:or)?|ret|status|result)?(?:code|no)|status|success|ok|ret|errors?")
MESSAGE_KEY = _words(r"\w*(?:msg|message)|errors?|detail|reason|info")
MORE_KEY = _words(r"has(?:more|next)(?:page)?|more")
ROW_TOTAL_KEY = _words(r"total(?:count|num|results|items|records|elements|rows)?")
PAGE_TOTAL_KEY = _words(r"totalpages?|pagecount|lastpage")
