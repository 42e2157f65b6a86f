"""Telling an earlier export, which may be replaced, from a file of someone else's."""

from pathlib import Path

from aggregator.errors import InputError

MARK = "Written by Aggregator. Changes made here will be lost."
_OPENING_BYTES = 300


def is_ours(path: Path, mark: str = MARK) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(_OPENING_BYTES)


def refuse_someone_elses(path: Path, mark: str = MARK) -> None:
    if not path.exists() or is_ours(path, mark) or (path.is_file() and not path.stat().st_size):
        return
    raise InputError(
        f"{path} was not written by Aggregator and would be overwritten: "
        "move it, or choose another place with --to PATH"
    )
