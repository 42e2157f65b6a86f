"""From a request that a page's script made to a plan's header, without its secrets."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus

from aggregator.learning.drafts import Draft, plan_uri
from aggregator.learning.fields.naming import EPOCH
from aggregator.net.messages import Query, media_type
from aggregator.seeker.variables import is_secret_name, map_strings
from aggregator.urls import Url

_OPAQUE = re.compile(
    r"(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}"
    r"|^(?=.*\d)(?-i:(?=.*[A-Z])(?=.*[a-z]))[\w+/=.-]{20,}$"
    r"|(?-i:\beyJ)[\w-]+\.|\b[a-z]{2}_(?:live|test)_"  # a JWT, an API key
    r"|^(?-i:(?=.*[a-z])(?=(?:[^A-Z]*[A-Z]){8}))[\w+/=-]{16,}$"  # more capitals than words have
    r"|\w@[\w-]+\.[a-z]",  # an email address
    re.IGNORECASE,
)
_SHORT_TOKEN = re.compile(r"(?:t|k|h|tk)=(?=.*\d)(?=.*[a-z])[\w-]{4,}", re.IGNORECASE)
_MOMENT = re.compile(rf"{EPOCH.pattern}|0\.\d{{8,}}")
_CALLBACK = re.compile(r"(?:jsonp?)?_?(?:callback|cb)|jsonp", re.IGNORECASE)
_SHORTEST_COOKIE = 6


def plan_headers_for(query: Query, page: Url, cookies: Collection[str]) -> Iterator[Draft]:
    """Plan headers that may repeat a request of `page`, the plainest first.

    Whatever looks like a token, a signature or the time is left out, so each must be tried.
    """
    secrets = _SecretFilter(page, cookies)
    if query.method not in ("GET", "POST"):
        return
    if any(secrets.is_private("", unquote(part)) for part in query.url.path.split("/")):
        return
    header: Draft = {"uri": plan_uri(query.url._replace(query=secrets.query(query.url.query)))}
    if query.method == "POST":
        if (body := _body(query, secrets)) is None:
            return
        header |= map_strings(body, _literal)
    yield header
    usual = {"Referer": f"{page.origin}/"}
    for name in ("Accept", "X-Requested-With"):
        value = query.headers.get(name, "*/*")
        if value != "*/*" and not secrets.is_private("", value):
            usual[name] = _literal(value)
    yield header | {"headers": usual}


def typed_parts(page: Url) -> set[str]:
    """The names and values in the address that the user gave."""
    return set(re.split(r"[/?&=]", unquote_plus(page.path + page.query)))


def _body(query: Query, secrets: "_SecretFilter") -> Draft | None:
    """None if a plan can't send such a body."""
    try:
        text = query.body.decode()
        if text.lstrip().startswith(("{", "[")):
            return {"json": secrets.json(json.loads(text))}
        pairs = parse_qsl(text, keep_blank_values=True, errors="strict")
    except (ValueError, RecursionError):
        return None
    is_form = media_type(query.headers.get("Content-Type", "")).endswith("form-urlencoded")
    if text and not is_form:
        return None
    params: dict[str, list[str]] = {}
    for name, value in pairs:
        if not secrets.is_private(name, value):
            params.setdefault(name, []).append(value)
    return {"method": "post", "params": {k: v if v[1:] else v[0] for k, v in params.items()}}


def _literal(text: str) -> str:
    """A page must not be able to make the plan send it one of the user's variables."""
    return re.sub(r"\$(?=\{[A-Za-z_]\w*\})", "$$", text)


class _SecretFilter:
    def __init__(self, page: Url, cookies: Collection[str]) -> None:
        self._typed = typed_parts(page)
        self._cookies = [unquote(one) for one in cookies if len(one) >= _SHORTEST_COOKIE]

    def is_private(self, name: str, value: str) -> bool:
        """What the page's own address holds is no secret of the page's."""
        if not value or value in self._typed:
            return False
        inner_names = re.findall(r"""(\w+)["']?\s*(?:=|:\s*["'])""", value)
        return (
            any(map(is_secret_name, [name, *inner_names]))
            or any(cookie in value for cookie in self._cookies)
            or bool(_SHORT_TOKEN.fullmatch(f"{name}={value}"))
            or bool(_OPAQUE.search(value) or (name and _MOMENT.fullmatch(value)))
        )

    def query(self, query: str) -> str:
        kept = []
        for part in filter(None, query[1:].split("&")):
            name, _, value = map(unquote_plus, part.partition("="))
            if _CALLBACK.fullmatch(name):
                kept.append(f"{name}=callback")
            elif not (self.is_private(name, value) or self.is_private("", name)):
                kept.append(part)
        return f"?{'&'.join(kept)}" if kept else ""

    def json(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {k: self.json(v, k) for k, v in value.items() if self._keeps(k, v)}
        if isinstance(value, list):
            return [self.json(one, name) for one in value if self._keeps(name, one)]
        return value

    def _keeps(self, name: str, value: Any) -> bool:
        if isinstance(value, dict | list):
            return not is_secret_name(name)
        return value is None or isinstance(value, bool) or not self.is_private(name, str(value))
