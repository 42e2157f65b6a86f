"""Unlocking the pages in a browser, and locking them again."""

from aiohttp import web

from aggregator.web.access import ACCESS, KNOWN_COOKIE, PASS_COOKIE, TooManyGuesses
from aggregator.web.forms import own_path, posted
from aggregator.web.rendering import YEAR, render, translated

routes = web.RouteTableDef()
_OWN_FIELDS = ("token", "next")


async def ask_for_token(
    request: web.Request, back: str, wrong: str = "", status: int = 200
) -> web.Response:
    """The form carries along what was posted, so that nothing typed is lost."""
    fields = await posted(request)
    carried = {name: text for name, text in fields.items() if name not in _OWN_FIELDS}
    data = {"back": own_path(back), "wrong": translated(request, wrong), "carried": carried}
    return render(request, "unlock.html", data, status)


@routes.get("/unlock")
async def unlock_page(request: web.Request) -> web.Response:
    return await ask_for_token(request, request.query.get("back", ""))


@routes.post("/unlock")
async def unlock(request: web.Request) -> web.Response:
    access, fields = request.app[ACCESS], await posted(request)
    back = own_path(fields.get("next", ""))
    try:
        if not access.accepts(request, fields.get("token", "")):
            return await ask_for_token(request, back, "That is not the token.", 403)
    except TooManyGuesses as error:
        refusal = await ask_for_token(request, back, error.message, error.status)
        refusal.headers["Retry-After"] = error.headers["Retry-After"]
        return refusal
    has_carried = any(name not in _OWN_FIELDS for name in fields)
    # After a 307 the browser posts the same fields again.
    response = web.Response(status=307 if has_carried else 303, headers={"Location": back})
    response.set_cookie(PASS_COOKIE, access.new_pass(), httponly=True, samesite="Strict")
    response.set_cookie(
        KNOWN_COOKIE, access.known_mark, max_age=YEAR, httponly=True, samesite="Strict"
    )
    return response


@routes.post("/lock")
async def lock(request: web.Request) -> web.Response:
    request.app[ACCESS].revoke_pass(request)
    response = web.Response(status=303, headers={"Location": "/"})
    response.del_cookie(PASS_COOKIE)
    return response
