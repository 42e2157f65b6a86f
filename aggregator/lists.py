"""Lists that people write by hand, and the packaged ones: seeds, hosts, words."""

import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import TypeVar

from aggregator import limits
from aggregator.arguments import as_path
from aggregator.encoding import decode
from aggregator.errors import InputError

T = TypeVar("T")

# A "#" inside a word is no comment: C#, a.com/#/links.
_COMMENT = re.compile(r"(?:^|\s)#.*")
_BETWEEN_ADDRESSES = re.compile(r"[\s,;|，；、\"'“”\ufeff\u200b]+")


def packaged_text(name: str) -> str:
    return files("aggregator").joinpath("data").joinpath(name).read_text("utf-8")


def packaged_list(name: str) -> list[str]:
    return [entry for _, line in numbered_lines(packaged_text(name)) for entry in line.split()]


def read_file(path: str, what: str, max_bytes: int = limits.LIST_FILE_BYTES) -> bytes:
    try:
        with as_path(what, path).open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{what}: can't read {path}: {error.strerror}") from None
    if len(content) > max_bytes:
        limit = f"{max_bytes >> 20} MiB" if max_bytes >> 20 else f"{max_bytes >> 10} KiB"
        raise InputError(f"{what}: {path} is larger than the limit of {limit}")
    return content


def is_file(value: str) -> bool:
    try:
        path = as_path("file", value)
        return path.exists() and not path.is_dir()
    except (OSError, InputError):  # too long for a file name, or an unknown ~user
        return False


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if line := _COMMENT.sub("", line).strip():
            yield number, line


def read_addresses(value: str, what: str, parse: Callable[[str], T | None]) -> list[T]:
    """Parse each entry of `value`, which is a list of addresses or the name of a file of them."""
    in_file = is_file(value)
    found = []
    for number, line in numbered_lines(decode(read_file(value, what)) if in_file else value):
        for entry in filter(None, _BETWEEN_ADDRESSES.split(line)):
            if (parsed := parse(entry)) is not None:
                found.append(parsed)
            elif in_file:
                raise InputError(f"{what}: {value}, line {number}: {entry!r} is not a web address")
            else:
                raise InputError(f"{what}: {entry!r} is not a web address, nor a file that exists")
    return found
