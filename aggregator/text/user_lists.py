"""A user's own words, stop words and synonyms, from plain text files."""

import re
from collections.abc import Iterator
from contextlib import suppress

from aggregator import limits
from aggregator.encoding import decode
from aggregator.errors import InputError
from aggregator.lists import numbered_lines, read_file
from aggregator.text.language import HAN
from aggregator.text.lexicon import topic_key

_BETWEEN_WORDS = re.compile(rf"\s*[,;，；、\t|]\s*|(?<=[{HAN}])\s+(?=[{HAN}])")
_JIEBA_COLUMNS = re.compile(rf"(?<=[{HAN}])\s+(?:\d+(?:\s+[a-z]{{1,3}})?|n[a-z]?)$")
_MEANS = re.compile(r"\s*(?:=>|->|[=＝→])\s*")
_TOO_FEW_TO_DETECT = 24  # bytes that are not ASCII


def read_text(path: str, what: str) -> str:
    content = read_file(path, what)
    if sum(byte > 127 for byte in content) < _TOO_FEW_TO_DETECT:
        for encoding in ("utf-8-sig", "gb2312"):  # a detector takes a few GBK words for Japanese
            with suppress(UnicodeDecodeError):
                return content.decode(encoding)
    return decode(content)


def read_words(path: str, what: str) -> list[str]:
    return [
        word
        for where, line in _lines(path, what)
        for word in split_words(_JIEBA_COLUMNS.sub("", line), where)
    ]


def read_synonyms(path: str, what: str) -> dict[str, str]:
    """Lines of `js, ecmascript = JavaScript`, as each word with the name that it is filed under."""
    names: dict[str, tuple[str, str]] = {}
    for where, line in _lines(path, what):
        sides = [split_words(side, where) for side in _MEANS.split(line)]
        if len(sides) != 2 or not sides[0] or len(sides[1]) != 1:
            raise InputError(f"{where}: write it as 'js = JavaScript', with one name on the right")
        name = sides[1][0]
        for word in sides[0]:
            _, earlier = names.setdefault(topic_key(word), (word, name))
            if topic_key(earlier) != topic_key(name):
                raise InputError(f"{where}: {word!r} already stands for {earlier!r}")

    def last_name(name: str) -> str:
        for _ in range(len(names) + 1):
            _, further = names.get(topic_key(name), (name, name))
            if topic_key(further) == topic_key(name):
                return further
            name = further
        raise InputError(f"{what}: {path}: the synonyms of {name!r} go round in a circle")

    return {word: last_name(name) for word, name in names.values()}


def _lines(path: str, what: str) -> Iterator[tuple[str, str]]:
    for number, line in numbered_lines(read_text(path, what)):
        yield f"{what}: {path}, line {number}", line


def split_words(text: str, where: str) -> list[str]:
    """The words of one line. `where` names the line in an error."""
    words = [" ".join(part.strip("\"'“” \ufeff\0").split()) for part in _BETWEEN_WORDS.split(text)]
    if any(len(word) > limits.WORD_CHARS for word in words):
        raise InputError(f"{where}: over {limits.WORD_CHARS} characters is too long for a word")
    return list(filter(None, words))
