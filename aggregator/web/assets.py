"""Styles, scripts and the icon, read from the package, which may be a zip file."""

from importlib.resources import files

from aiohttp import web

routes = web.RouteTableDef()

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FILES = {file.name: file for file in (files("aggregator.web") / "static").iterdir()}


@routes.get(r"/static/{name:[\w-]+\.(?:css|js|svg)}")
async def asset(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    if name not in _FILES:
        raise web.HTTPNotFound
    kind = _TYPES[name.rpartition(".")[2]]
    return web.Response(text=_FILES[name].read_text("utf-8"), content_type=kind)
