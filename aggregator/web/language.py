"""Chinese or English. Templates are written in English, and chinese.json translates them."""

import json
import re
from importlib.resources import files

from aiohttp import web

routes = web.RouteTableDef()

_COOKIE = "aggregator_language"
_YEAR = 365 * 86400
_CHINESE: dict[str, str] = json.loads((files("aggregator.web") / "chinese.json").read_bytes())
_ACCEPTED = re.compile(r"(?:^|,)\s*(zh|en)\b[\w-]*\s*(?:;\s*q=([01](?:\.\d+)?))?")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def language_of(request: web.Request) -> str:
    if (chosen := request.cookies.get(_COOKIE, "")) in ("zh", "en"):
        return chosen
    accepted = _ACCEPTED.findall(request.headers.get("Accept-Language", "").lower())
    return str(max(accepted, key=lambda pair: float(pair[1] or 1), default=["en"])[0])


def translate(language: str, english: str, n: int | None = None) -> str:
    """With a count `n`, `english` is the singular and the plural: "{n} site|{n} sites"."""
    forms = (_CHINESE.get(english, english) if language == "zh" else english).split("|")
    return forms[0 if n == 1 else -1].replace("{n}", f"{n or 0:,}")


@routes.get("/language/{language:zh|en}")
async def choose(request: web.Request) -> web.Response:
    back = request.query.get("back", "")
    response = web.Response(
        status=303, headers={"Location": back if _OWN_PATH.fullmatch(back) else "/"}
    )
    response.set_cookie(_COOKIE, request.match_info["language"], max_age=_YEAR, samesite="Lax")
    return response
