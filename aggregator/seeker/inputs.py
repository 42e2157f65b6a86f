"""What a plan is run for: each address, with each combination of the values of `each`."""

import csv
import hashlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aggregator import limits
from aggregator.encoding import decode
from aggregator.errors import InputError, suggest
from aggregator.lists import read_file
from aggregator.seeker.model import Header
from aggregator.seeker.model.each import Value, listed
from aggregator.seeker.source import with_encoded_query
from aggregator.urls import Url, parse_typed_url

Given = str | Sequence[Value]
"""The values, or the name of a file with one on each line."""


_URL_HEADINGS = ("url", "urls", "address", "link", "网址", "链接")
_PADDING = re.compile(r"^[\s\ufeff\u200b]+|(?<![\s,;\u200b])[\s,;\u200b]+$")


class Input(NamedTuple):
    number: int
    url: Url | None
    """The address that stands in for the plan's own."""
    values: dict[str, Value]

    @property
    def name(self) -> str:
        """The same from run to run, wherever it stands among the inputs."""
        values = [f"{name}={value}" for name, value in self.values.items()]
        return ", ".join([str(self.url), *values] if self.url else values)

    def blame(self, reason: str) -> str:
        """The reason for a failure, with as much before it as it takes to name this input."""
        name = self._replace(url=None).name if reason.startswith(f"{self.url}: ") else self.name
        return f"{name}: {reason}" if name else reason


class FailedInput(NamedTuple):
    """With no secret in it."""

    name: str
    url: str
    values: dict[str, Value]
    reason: str
    is_partway: bool
    """Whether some of its list was read."""


class Inputs:
    """The first name of `each` changes slowest, and the address more slowly still."""

    def __init__(self, header: Header, urls: Sequence[Url], each: Mapping[str, Given]) -> None:
        for name in each.keys() - header.each.keys():
            hint = suggest(name, header.each) if header.each else "the plan has none"
            raise InputError(f"each_{name}: {name!r} is no name in header.each; {hint}")
        # Another address leaves the placeholders of the plan's own with nothing to fill.
        unused = header.each.keys() - header.placeholders(in_address=False) if urls else set()
        for name in unused & each.keys():
            raise InputError(f"each_{name}: {{{name}}} is only in the address, which was replaced")
        self._urls = list(dict.fromkeys(urls))
        self._values = {
            name: _values(name, listed(planned), each.get(name))
            for name, planned in header.each.items()
            if name not in unused
        }
        self.count = math.prod(map(len, self._values.values())) * (len(self._urls) or 1)
        if self.count > limits.MOST_INPUTS:
            raise InputError(
                f"{self.count:,} inputs are more than the limit of {limits.MOST_INPUTS:,}"
            )

    def __getitem__(self, number: int) -> Input:
        rest, values = number, {}
        for name, choices in reversed(self._values.items()):
            rest, index = divmod(rest, len(choices))
            values[name] = choices[index]
        url = self._urls[rest] if self._urls else None
        return Input(number, url, dict(reversed(values.items())))

    @property
    def digest(self) -> str:
        """Changes when the inputs do, even if the names of their files don't."""
        return hashlib.sha256(ascii([self._urls, self._values]).encode()).hexdigest()


def read_address(text: str, encoding: str) -> Url | None:
    return parse_typed_url(with_encoded_query(text.strip(), encoding))


def read_urls(given: Given, encoding: str) -> list[Url]:
    if isinstance(given, str):
        lines = [(f"{given}, line {n}: ", line) for n, line in _lines(given, "urls", _URL_HEADINGS)]
    else:
        lines = [("", str(address)) for address in given]
    urls = []
    for where, line in lines:
        address = re.split(r"\s+#", line, maxsplit=1)[0]
        if re.search(r"[\s,;]https?://", address.partition("?")[0]):
            raise InputError(f"urls: {where}give one address on each line, and nothing else")
        if (url := read_address(address, encoding)) is None:
            raise InputError(f"urls: {where}{address[:200]!r} is not a web address")
        urls.append(url)
    if not urls:
        raise InputError("urls: there is no address in it")
    return urls


def _values(name: str, planned: Sequence[Value], given: Given | None) -> list[Value]:
    values = planned if given is None else given
    if isinstance(values, str):
        lines = [line for _, line in _lines(values, f"each_{name}", (name.lower(),))]
        are_numbers = planned and isinstance(planned[0], int) and all(map(_is_count, lines))
        values = list(map(int, lines)) if are_numbers else lines
    if not values and given is None:
        raise InputError(f"each.{name} has no values: list them, or pass -a each_{name}=FILE")
    if not values:
        raise InputError(f"each_{name}: there is no value in it")
    return list(dict.fromkeys(values))


def _is_count(text: str) -> bool:
    return bool(re.fullmatch(r"0|[1-9][0-9]{0,17}", text))


def _lines(path: str, what: str, headings: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The entries of a file that was typed, or saved as one column of a spreadsheet."""
    text = decode(read_file(path, what))
    if "\0" in text:
        raise InputError(f"{what}: {path} is not a text file. Save it as CSV or plain text")
    is_first = True
    for number, line in enumerate(text.splitlines(), 1):
        line = _PADDING.sub("", line)
        if not line or re.match(r"#(?:\s|$|https?:)", line):  # "#tag" is a value
            continue
        if len(line) > limits.INPUT_CHARS:
            raise InputError(
                f"{what}: {path}, line {number} is over {limits.INPUT_CHARS:,} characters"
            )
        cells = next(csv.reader([line])) if path.lower().endswith(".csv") else line.split("\t")
        if len(cells) > 1 and not cells[1].startswith("# "):
            raise InputError(f"{what}: {path}, line {number} has several columns. Keep only one")
        if not (line := cells[0].strip()):
            continue
        if not (is_first and line.lower() in headings):
            yield number, line
        is_first = False
