"""Finding a plan, reading it, and saying exactly what is wrong with it."""

import hashlib
import re
from importlib.resources import files
from importlib.resources.abc import Traversable
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import json5
from pydantic import ValidationError

from aggregator import limits
from aggregator.encoding import decode
from aggregator.errors import InputError, suggest
from aggregator.lists import is_file, read_file
from aggregator.seeker.model import Plan, UnknownKey
from aggregator.strings import display_width

_TOKEN = re.compile(
    r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|//.*|/\*(?s:.*?)(?:\*/|\Z)|[\[\]{}]"""
)
_ESCAPE = re.compile(r"\\.")
_JSON_ESCAPES = "\"'\\/bfnrtu"
_POSITION = re.compile(r"<string>:(\d+) (.*) at column (\d+)", re.DOTALL)
_MOST_PROBLEMS = 5
_SHOWN_AROUND = 60


def load_plan(reference: str | PathLike[str]) -> Plan:
    """From a path, the name of a plan in `plans/`, or the JSON itself."""
    reference = fspath(reference)
    if reference.lstrip().startswith("{"):
        digest = hashlib.sha256(reference.encode(errors="replace")).hexdigest()
        plan, name = parse_plan(reference), f"plan-{digest[:8]}"
    else:
        source, content = _find(reference)
        plan, name = parse_plan(decode(content), source), Path(source).stem
    return plan if plan.name else plan.model_copy(update={"name": name})


def parse_plan(text: str, source: str = "plan") -> Plan:
    if len(text) > limits.PLAN_BYTES:
        raise InputError(f"{source} is larger than the limit of {limits.PLAN_BYTES >> 10} KiB")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if not text.strip():
        raise InputError(f"{source} is empty")
    _check_tokens(text, source)
    try:
        data = json5.loads(text, allow_duplicate_keys=False)
    except ValueError as error:
        if position := _POSITION.match(str(error)):
            raise _at(
                source, text, int(position[1]), int(position[3]), position[2].lower()
            ) from None
        raise InputError(f"{source}: {error}") from None
    try:
        return Plan.model_validate(data)
    except ValidationError as error:
        problems = (_problem(source, text, detail) for detail in error.errors()[:_MOST_PROBLEMS])
        raise InputError("\n".join(problems)) from None


def known_plans() -> dict[str, Traversable]:
    """By file name. The working folder's come before the packaged ones."""
    # Inside the package once installed, and beside it in a checkout.
    installed = files("aggregator").joinpath("plans")
    packaged = installed if installed.is_dir() else Path(__file__).parents[2] / "plans"
    return {
        entry.name: entry
        for folder in (packaged, Path("plans"))
        if folder.is_dir()
        for entry in folder.iterdir()
        if entry.name.endswith(".json") and entry.is_file()
    }


def _find(reference: str) -> tuple[str, bytes]:
    names = (reference, f"{reference}.json")
    for path in filter(is_file, names):
        return path, read_file(path, "plan", limits.PLAN_BYTES)
    known = known_plans()
    for name in names:
        if entry := known.get(name.removeprefix("plans/")):
            return str(entry), entry.read_bytes()
    raise InputError(
        f"no plan {reference!r}, as a file or in plans/; {suggest(reference, sorted(known))}"
    )


def _check_tokens(text: str, source: str) -> None:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += {"[": 1, "{": 1, "]": -1, "}": -1}.get(token[0], 0)
        if depth > limits.PLAN_NESTING:
            message = f"nested deeper than the limit of {limits.PLAN_NESTING} brackets"
            raise _at_offset(source, text, token.start(), message)
        # JSON5 would drop the backslash of "\d+" without a word.
        for escape in _ESCAPE.finditer(token[0]) if token[0][0] in "\"'" else ():
            if escape[0][1] not in _JSON_ESCAPES:
                message = f"a backslash must be doubled: write \\{escape[0]}"
                raise _at_offset(source, text, token.start() + escape.start(), message)


def _at_offset(source: str, text: str, offset: int, message: str) -> InputError:
    column = offset - text.rfind("\n", 0, offset)
    return _at(source, text, text.count("\n", 0, offset) + 1, column, message)


def _at(source: str, text: str, line: int, column: int, message: str) -> InputError:
    content = [*text.split("\n"), ""][line - 1].replace("\t", " ")
    start = max(column - 1 - _SHOWN_AROUND, 0) if len(content) > 3 * _SHOWN_AROUND else 0
    before = content[start : column - 1]
    indent = display_width(before)
    shown = content[start : start + 3 * _SHOWN_AROUND]
    return InputError(f"{source}:{line}:{column}: {message}\n  {shown}\n  {' ' * indent}^")


def _problem(source: str, text: str, detail: Any) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
    path = "".join(steps).removeprefix(".") or "the plan"
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKey):
        uses = list(re.finditer(rf"(?<!\w){re.escape(cause.key)}['\"]?\s*:", text))
        if len(uses) == 1:
            return str(_at_offset(source, text, uses[0].start(), f"{path}: {cause}"))
    if cause and not detail["loc"] and not isinstance(cause, UnknownKey):  # it names its own place
        return f"{source}: {cause}"
    if cause or detail["type"] == "missing":
        return f"{source}: {path}: {cause or 'is missing'}"
    if detail["type"] == "model_type":
        return f"{source}: {path}: should be an object in {{ }}"
    wish = detail["msg"].removeprefix("Input ")
    return f"{source}: {path}: {wish}, not {repr(detail['input'])[:_SHOWN_AROUND]}"
