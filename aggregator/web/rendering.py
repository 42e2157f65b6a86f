"""Answering with a page in the visitor's language, or with JSON."""

import json
import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import quote

from aiohttp import web

from aggregator.errors import Message
from aggregator.pages.masthead import Masthead
from aggregator.pages.reasons import translate_reason
from aggregator.pages.templating import Paths, templates, translate
from aggregator.strings import printable
from aggregator.web.access import ACCESS, may_write
from aggregator.web.storage import STORAGE

MASTHEAD = web.AppKey("masthead", Masthead)
LANGUAGE_COOKIE = "aggregator_language"
YEAR = 365 * 86400
_ACCEPTED = re.compile(r"(?:^|,)\s*(zh|en)\b[\w-]*\s*(?:;\s*q=([01](?:\.\d+)?))?")


def language_of(request: web.Request) -> str:
    if (chosen := request.cookies.get(LANGUAGE_COOKIE, "")) in ("zh", "en"):
        return chosen
    accepted = _ACCEPTED.findall(request.headers.get("Accept-Language", "").lower())
    return str(max(accepted, key=lambda pair: float(pair[1] or 1), default=["en"])[0])


def translated(request: web.Request, message: str) -> str:
    """An error's message, in the visitor's language if there is a translation."""
    language = language_of(request)
    if isinstance(message, Message) and message.values:
        values = {
            name: translated(request, value) if isinstance(value, Message) else value
            for name, value in message.values.items()
        }
        if "reason" in values:
            values["reason"] = translate_reason(str(values["reason"]), language)
        return printable(translate(language, message.template).format(**values))
    is_plain = "|" not in message and "{n}" not in message  # the marks of a plural
    return printable(translate(language, message) if is_plain else message)


def site_path(domain: str, page: str = "site") -> str:
    return f"/{page}/{quote(domain)}"


def _topic_path(word: str) -> str:
    # Browsers resolve a path of dots, and a hyphen makes no difference to a topic.
    return f"/topic/{quote(word, safe='')}" + ("-" if word in (".", "..") else "")


def render(
    request: web.Request, template: str, data: Mapping[str, object], status: int = 200
) -> web.Response:
    language = language_of(request)
    paths = Paths(
        front="/",
        sites="/sites",
        posts="/posts",
        search="/search",
        subject=lambda key: f"/subject/{quote(key, safe='')}",
        site=site_path,
        topic=_topic_path,
        page=lambda page: f"?{request.rel_url.update_query(page=page).raw_query_string}",
    )
    page = templates.get_template(template).render(
        data,
        served=True,
        masthead=request.app[MASTHEAD],
        paths=paths,
        request=request,
        language=language,
        t=partial(translate, language),
        has_directory=STORAGE in request.app,
        may_write=may_write(request),
        needs_token=request.app[ACCESS].needs_token,
    )
    return respond(page, "text/html", status)


def as_json(data: Mapping[str, object], status: int = 200) -> web.Response:
    return respond(json.dumps(data, ensure_ascii=False), "application/json", status)


def respond(text: str, content_type: str, status: int = 200) -> web.Response:
    body = text.encode(errors="replace")
    return web.Response(body=body, status=status, content_type=content_type, charset="utf-8")
