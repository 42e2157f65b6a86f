"""Filling in a login form."""

from typing import Any

from aggregator.net.messages import BadPage, FetchError, Query, Reply
from aggregator.seeker.element import Element
from aggregator.seeker.fields import find
from aggregator.seeker.model import Field, Login
from aggregator.seeker.requests import FORM, Pairs, encode_form
from aggregator.seeker.session import Session
from aggregator.seeker.source import Source
from aggregator.urls import Url

_PASSWORD_FORM = Field(
    xpath="//form[.//input[translate(@type, 'PASWORD', 'pasword') = 'password']]"
)
_SUBMIT = Field(
    xpath="(.//input[@type='submit'] | .//button[not(@type) or @type='submit'])[1][@name]"
)


async def log_in(session: Session, login: Login, url: Url, values: Pairs, encoding: str) -> None:
    try:
        page = _source(await session.open(Query(url)), encoding)
    except BadPage as error:
        if error.status not in (404, 405):  # an address that takes only the POST
            raise
        page = Source("", url)
    form = login_form(login, page)
    if form is not None:
        values = [pair for pair in _defaults(form) if pair[0] not in dict(values)] + list(values)
        url = page.resolve(form.attrs.get("action", "")) or page.url
    elif login.form:
        raise FetchError("the page has no form that login.form matches")
    body = encode_form(values, encoding).encode()
    result = _source(await session.open(Query(url, "POST", FORM, body)), encoding)
    if login.success and not any(found is not False for found in find(login.success, result.root)):
        raise FetchError("the answer does not show login.success")
    if not login.success and login_form(login, result) is not None:
        raise FetchError("the answer is the login form again. Check the name and the password")


def _source(reply: Reply, encoding: str) -> Source:
    text = reply.text()
    return Source(text, reply.url, content_type=reply.content_type, encoding=encoding)


def login_form(login: Login | None, page: Source) -> Element | None:
    found = find((login and login.form) or _PASSWORD_FORM, page.root)
    return next(
        (f for f in found if isinstance(f, Element) and f.is_html and f.tag == "form"), None
    )


def _defaults(form: Element) -> list[tuple[str, str]]:
    values: Any = form.node.form_values()
    buttons = [
        (button.attrs["name"], button.attrs.get("value", "")) for button in find(_SUBMIT, form)
    ]
    return [(name, value or "") for name, value in values] + buttons
