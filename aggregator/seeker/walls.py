"""Pages that stand in the way of the one that was asked for."""

import re

from aggregator.seeker import wording
from aggregator.seeker.element import Element
from aggregator.seeker.endings import quoted
from aggregator.seeker.login import login_form
from aggregator.seeker.model import Login
from aggregator.seeker.selectors import Selection
from aggregator.seeker.source import Source
from aggregator.text.markup import parse_html
from aggregator.text.notices import CHALLENGE, is_notice
from aggregator.urls import Url

_HEADINGS = Selection("//title | (//h1)[1]", "xpath")
_OUTSIDE_FORMS = Selection(
    "//body//text()[not(ancestor::form or ancestor::a or ancestor::script or ancestor::style)]",
    "xpath",
)
_LOGIN_HEADING = re.compile(
    r"(?:^|[|_·:–—-])\s*(?:(?:please|user|member) |用户|会员|账号|请先?)?"
    r"(?:(?:log|sign)[ -]?(?:in|on)(?: to .{1,40}| required)?|登[录陆入](?:后\w{0,6}|/注册)?)"
    r"\s*(?:$|[|_·:–—‹-])",
    re.IGNORECASE,
)
_LOGIN_PATH = re.compile(r"(?:log|sign)[_-]?(?:in|on)(?![a-z])", re.IGNORECASE)
_COME_BACK = re.compile(r"稍[后後候]|重[试試]|try again|too many requests", re.IGNORECASE)
_MOST_TEXT_BESIDE_A_LOGIN = 200
_LONGEST_PLAIN_NOTICE = 150
_LONGEST_NOTICE = 600
_LONGEST_CHALLENGE = 5000


def wall(source: Source, asked: Url, login: Login | None, *, found: int, wanted: int) -> str | None:
    """What came in place of the page `asked`, on which `found` of the `wanted` things were."""
    is_html = isinstance(source.root, Element) and source.root.is_html
    text = " ".join(" ".join(_OUTSIDE_FORMS.apply(source.root)).split()) if is_html else source.text
    if _is_throttling_notice(text, found):
        return f"the site says {quoted(text)}"
    if not is_html:
        return None
    if len(text) <= _LONGEST_CHALLENGE and is_notice(
        parse_html(source.text, with_entries=False), CHALLENGE
    ):
        return CHALLENGE.reason
    if login_form(login, source) is None:
        return None
    is_bare = len(text) <= _MOST_TEXT_BESIDE_A_LOGIN
    if source.url != asked and _LOGIN_PATH.search(source.url.path):
        is_login = True
    elif any(_LOGIN_HEADING.search(heading.text) for heading in _HEADINGS.apply(source.root)):
        is_login = found < wanted or is_bare
    else:
        is_login = not found and is_bare
    return "the site asks us to log in" if is_login else None


def _is_throttling_notice(text: str, found: int) -> bool:
    """A broad selector may well match the notice, so a plain one counts whatever was found."""
    if len(text) > _LONGEST_NOTICE or not wording.THROTTLED.search(text):
        return False
    return not found or (len(text) <= _LONGEST_PLAIN_NOTICE and bool(_COME_BACK.search(text)))
