"""Answering a request that went wrong."""

from aiohttp import web
from aiohttp.typedefs import Handler

from aggregator.errors import AggregatorError, InputError, Message
from aggregator.store.directory.lookup import NotListed
from aggregator.strings import printable
from aggregator.web.access import Locked, TooManyGuesses, may_write
from aggregator.web.forms import posted
from aggregator.web.rendering import as_json, render, translated
from aggregator.web.unlocking import ask_for_token


@web.middleware
async def explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except TooManyGuesses as error:
        response = await _explained(request, error.status, error.message)
        response.headers["Retry-After"] = error.headers["Retry-After"]
        return response
    except web.HTTPNotFound as error:
        return await _explained(request, error.status, Message("There is no such page."))
    except web.HTTPClientError as error:
        if isinstance(error, Locked) and not request.path.startswith("/api/"):
            return await ask_for_token(request, request.raw_path, status=error.status)
        return await _explained(request, error.status, error.text or error.reason)
    except InputError as error:
        status = 404 if isinstance(error, NotListed) else 400
        return await _explained(request, status, error.args[0])
    except AggregatorError as error:
        # The details may name any site, or the database.
        vague = Message("The directory can't be read just now.")
        return await _explained(request, 503, str(error) if may_write(request) else vague)


async def _explained(request: web.Request, status: int, message: str) -> web.Response:
    if request.path.startswith("/api/builder/"):  # shown as it is
        return as_json({"error": translated(request, message)}, status)
    if request.path.startswith("/api/"):
        return as_json({"error": printable(message)}, status)
    is_too_large = status == web.HTTPRequestEntityTooLarge.status_code
    note = "" if is_too_large else (await posted(request)).get("note", "")
    data = {"status": status, "message": translated(request, message), "typed_note": note}
    return render(request, "error.html", data, status)
