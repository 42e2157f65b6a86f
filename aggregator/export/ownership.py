"""Telling an earlier export, which may be replaced, from a file of someone else's."""

from pathlib import Path

from aggregator.errors import InputError

MARK = "Written by Aggregator. Changes made here will be lost."
SIGNATURE = f"*{MARK}*\n"
"""The last line of a Markdown file. Other files have their mark near the start."""
_OPENING_BYTES = 300


def is_someone_elses(path: Path, mark: str = SIGNATURE) -> bool:
    """Whether something is at `path` that is neither empty nor marked as ours."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
            file.seek(max(size - len(mark) - 2, 0) if mark == SIGNATURE else 0)
            return size > 0 and mark.rstrip().encode() not in file.read(_OPENING_BYTES)
    except FileNotFoundError:
        return False
    except IsADirectoryError:
        return True


def refuse_someone_elses(path: Path, mark: str = MARK) -> None:
    # Reading a device or a pipe, as in --to /dev/stdout, could block.
    if (path.exists() and not path.is_file()) or is_someone_elses(path, mark):
        raise InputError(
            f"{path} was not written by Aggregator and would be overwritten: "
            "move it, or choose another place with --to PATH"
        )
