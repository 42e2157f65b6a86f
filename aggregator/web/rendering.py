"""Data to a page or to JSON."""

import json
import zlib
from collections.abc import Mapping
from functools import partial
from urllib.parse import quote

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from aggregator import limits
from aggregator.urls import parse_url
from aggregator.web.access import ACCESS, may_write
from aggregator.web.language import language_of, translate
from aggregator.web.storage import STORAGE

COLOURS = 8  # .c0 to .c7 in style.css


def site_path(domain: str, page: str = "site") -> str:
    return f"/{page}/{quote(domain)}"


def _topic_path(word: str) -> str:
    # Browsers resolve a path of dots, and a hyphen makes no difference to a topic.
    return f"/topic/{quote(word, safe='')}" + ("-" if word in (".", "..") else "")


def _web_address(text: str) -> str:
    """Empty unless it is http(s)."""
    return str(parse_url(text) or "")


_templates = Environment(
    loader=PackageLoader("aggregator.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["limits"] = limits
_templates.filters.update(
    site_path=site_path,
    topic_path=_topic_path,
    web_address=_web_address,
    number="{:,}".format,
    colour=lambda name: f"c{zlib.crc32(name.encode()) % COLOURS}",
    initial=lambda name: next(filter(str.isalnum, name), "·").upper(),
)


def render(
    request: web.Request, template: str, data: Mapping[str, object], status: int = 200
) -> web.Response:
    language = language_of(request)
    page = _templates.get_template(template).render(
        data,
        request=request,
        language=language,
        t=partial(translate, language),
        has_directory=STORAGE in request.app,
        may_write=may_write(request),
        needs_token=request.app[ACCESS].needs_token,
    )
    return web.Response(body=page.encode(errors="replace"), status=status, headers=_HTML)


_HTML = {"Content-Type": "text/html; charset=utf-8"}


def as_json(data: Mapping[str, object], status: int = 200) -> web.Response:
    body = json.dumps(data, ensure_ascii=False).encode(errors="replace")
    return web.Response(body=body, status=status, content_type="application/json", charset="utf-8")
