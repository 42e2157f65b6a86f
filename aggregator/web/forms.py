"""Reading what a browser or a program has sent."""

import re
from collections.abc import Awaitable, Mapping

from aiohttp import web

from aggregator.errors import InputError, Message

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_MALFORMED = (ValueError, TypeError, LookupError, RecursionError)


async def texts(body: Awaitable[object], *names: str) -> list[str]:
    try:
        fields = await body
        if isinstance(fields, Mapping):
            return [str.encode(fields.get(name, "")).decode() for name in names]
    except _MALFORMED:
        pass
    raise InputError(Message("expected the fields {names}, as text", names=", ".join(names)))


async def posted(request: web.Request) -> dict[str, str]:
    """A form's text fields, with plain line breaks. A body that can't be read has none."""
    try:
        fields = await request.post()
    except _MALFORMED:
        return {}
    return {
        name: text.replace("\r\n", "\n") for name, text in fields.items() if isinstance(text, str)
    }


def own_path(path: str) -> str:
    """`path` if a redirect to it stays on this server, or else the front page."""
    return path if _OWN_PATH.fullmatch(path) else "/"
