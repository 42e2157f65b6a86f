"""A list of subjects with the words that tell each: the packaged one, or a keeper's own.

[tea, Tea, 茶]
oolong, green tea, 普洱
weak: kettle, 杯子
"""

import re
from functools import cache
from typing import NamedTuple

from aggregator.errors import InputError
from aggregator.lists import numbered_lines, packaged_text
from aggregator.text.language import HAN
from aggregator.text.lexicon import plain_letters
from aggregator.text.user_lists import read_text, split_words

_OPENS_HEADING = ("[", "［", "【")
_HEADING = re.compile(r"[\[［【]([^\[\]［］【】]*)[]］】]\s*[:：]?(.*)")
_LABEL = re.compile(r"([^,，、:：]*?)\s*[:：](.*)")
_IS_WEAK = {"weak": True, "弱": True, "strong": False, "强": False}
_KEY = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_HAS_CHINESE = re.compile(f"[{HAN}]")
_EXAMPLE = "[tea, Tea, 茶]"


class Subject(NamedTuple):
    key: str
    """What a site's `subjects` hold."""
    english: str
    chinese: str


class TellingWords(NamedTuple):
    strong: list[str]
    weak: list[str]
    """Words that other subjects use too."""


SubjectList = dict[Subject, TellingWords]
"""In browsing order."""


@cache
def packaged_subjects() -> SubjectList:
    return _parse(packaged_text("subjects.txt"), "subjects.txt")


def read_subjects(path: str, what: str) -> SubjectList:
    return _parse(read_text(path, what), f"{what}: {path}")


def _parse(text: str, source: str) -> SubjectList:
    subjects: SubjectList = {}
    headings: dict[str, int] = {}
    words = None
    for number, line in numbered_lines(text.replace("\ufeff", "")):
        where = f"{source}, line {number}"
        if line.startswith(_OPENS_HEADING):
            subject, line = _heading(line, where)
            if (first := headings.setdefault(subject.key, number)) != number:
                raise InputError(f"{where}: {subject.key!r} is already a subject, on line {first}")
            words = subjects[subject] = TellingWords([], [])
        if words is None:
            raise InputError(f"{where}: start with a subject's names in brackets, as in {_EXAMPLE}")
        _add_words(words, line, where)
    if not subjects:
        raise InputError(f"{source} has no subject: start each with a line like {_EXAMPLE}")
    for subject, words in subjects.items():
        if not (words.strong or words.weak):
            raise InputError(
                f"{source}, line {headings[subject.key]}: {subject.key!r} has no words"
            )
    return subjects


def _heading(line: str, where: str) -> tuple[Subject, str]:
    """The subject, and the rest of the line."""
    heading = _HEADING.fullmatch(line)
    names = split_words(plain_letters(heading[1]), where) if heading else []
    if not heading or not 1 <= len(names) <= len(Subject._fields):
        raise InputError(f"{where}: write a key, an English and a Chinese name, as in {_EXAMPLE}")
    key = names[0].lower().replace(" ", "-").replace("_", "-")
    if not _KEY.fullmatch(key):
        raise InputError(f"{where}: the key {names[0]!r} may have only letters, digits and hyphens")
    english = [name for name in names if not _HAS_CHINESE.search(name)] or names
    chinese = [name for name in names if _HAS_CHINESE.search(name)] or names
    return Subject(key, english[-1], chinese[-1]), heading[2]


def _add_words(words: TellingWords, line: str, where: str) -> None:
    is_weak = False
    if labelled := _LABEL.fullmatch(line):
        label, line = plain_letters(labelled[1]).lower(), labelled[2]
        if label not in _IS_WEAK:
            raise InputError(f"{where}: only 'weak' or 'strong' can stand before a colon")
        is_weak = _IS_WEAK[label]
    if re.search(r"[:：\[\]［］【】]", line):
        raise InputError(f"{where}: a subject's names, or 'weak:', must start a line")
    (words.weak if is_weak else words.strong).extend(split_words(line, where))
