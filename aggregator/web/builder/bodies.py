"""Reading what the builder's page sends."""

from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from aggregator.errors import Message
from aggregator.files import file_stem
from aggregator.learning.editing.errors import BuilderError
from aggregator.seeker.loader import known_plans

Body = TypeVar("Body", bound=BaseModel)


async def read_body(request: web.Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.read())
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        message = Message("The request is not understood: {cause}", cause=cause)
        raise BuilderError("bad_request", message) from None


def checked_name(typed: str) -> str:
    """A plan's name that is safe as a file's, or that a file has already."""
    name = typed.strip().removesuffix(".json")
    if not name or (file_stem(name) != name and f"{name}.json" not in known_plans()):
        raise BuilderError(
            "bad_name", Message("Name the plan with letters, digits, hyphens and dots.")
        )
    return name
