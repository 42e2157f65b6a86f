"""A plan in the making, as its plain JSON."""

import json
from pathlib import Path
from typing import Any

from aggregator.errors import InputError
from aggregator.files import make_folder, storage_errors, write_whole
from aggregator.urls import Url

Draft = dict[str, Any]
"""A plan, or any object within one."""
Field = str | Draft

SELECTOR_KEYS = ("select", "css", "xpath")


class PlanExists(InputError):
    pass


def new_draft(url: Url, *tracks: Draft) -> Draft:
    return {"header": {"uri": plan_uri(url)}, "tracks": list(tracks)}


def plan_uri(url: Url | str) -> str:
    """With no `${name}`, or a redirect could make the plan send it a secret."""
    return str(url).replace("${", "$%7B")


def in_full(field: Field) -> Draft:
    """As an object, which can take more keys."""
    return {"select": field} if isinstance(field, str) else dict(field)


def as_text(draft: Draft) -> str:
    return json.dumps(draft, ensure_ascii=False, indent=2) + "\n"


def save_plan(path: Path, text: str, *, replace: bool) -> None:
    make_folder(path.parent)
    with storage_errors(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file")
    if replace:
        write_whole(path, [text])
        return
    with storage_errors(path):
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            raise PlanExists(f"{path} exists") from None
