"""How a site is doing, and what has happened to it."""

from typing import Literal, NamedTuple

Status = Literal["ok", "dormant", "failing", "moved", "replaced", "closed"]
Event = Literal["new", "gone", "back", "moved", "held"]


class Health(NamedTuple):
    status: Status = "ok"
    since: str | None = None
    """When it got this status, as a UTC timestamp."""
    detail: str = ""
    is_held: bool = False
    """Whether it is kept out of everything published, having turned into something else."""
