"""Text as the search indexes take it: a row of terms, in which a match is a phrase.

A term is a word, or one Chinese character, so that 学习 is found inside 机器学习 however either
would be cut. `pages/static/website.js` cuts a query in the same way.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from aggregator.text.language import HAN, KANA
from aggregator.text.lexicon import plain_letters, simplified

BREAK = "|"
"""A term that no phrase goes across."""
LABEL = "="
"""Starts the term that stands for a whole topic or tag."""
Snippet = list[tuple[str, bool]]
"""Pieces of text, each with whether it matches the query."""

_UNSPACED = f"{HAN}{KANA}가-힣"
_LETTER = f"[^\\W_{_UNSPACED}]"
_TERM_CHARS = 60
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(
    rf"""([{_UNSPACED}]+)
       | ( {_LETTER}{{1,{_TERM_CHARS}}} (?:\+\+|(?<=[cf])\#)?
         | (?:(?<!{_LETTER})|(?<=\basp)|(?<=\bvb)) \.net (?!{_LETTER}) )
       | [\n,;!?、。，；！？|]+""",
    re.VERBOSE,
)
# OpenCC changes these only within certain words, and a query may have just part of one.
_SAME_IN_SOME_WORDS = {"瞭": "了", "藉": "借", "覆": "复", "著": "着", "徵": "征", "乾": "干"}
_UNUSUAL = re.compile(f"[^\x00-\x7f{_UNSPACED}，。、：；！？（）“”]")
_SNIPPET_CHARS = 120
_BEFORE_THE_MATCH = 30


@cache
def simplified_characters() -> dict[str, str]:
    """Traditional to Simplified as a table, which also serves where OpenCC does not run."""
    characters = list(map(chr, range(0x3400, 0xA000)))
    converted = simplified("\n".join(characters)).split("\n")
    table = {old: new for old, new in zip(characters, converted, strict=True) if old != new}
    table |= _SAME_IN_SOME_WORDS
    # A few results have a simpler form of their own, and both must end as the same.
    return {old: table.get(new, new) for old, new in table.items()}


@cache
def _simplifying() -> list[int]:
    """As a list, since `translate` is slow on every character that a dict lacks."""
    table = list(range(0xA000))
    for old, new in simplified_characters().items():
        table[ord(old)] = ord(new)
    return table


def fold(text: str) -> str:
    text = plain_letters(text).lower()
    return text if text.isascii() else text.translate(_simplifying())


def terms_of(text: str) -> list[str]:
    """With a `BREAK` where a clause ends, and wherever Chinese characters are not neighbours."""
    terms: list[str] = []
    last_run = ""
    for run, word in _PIECE.findall(fold(text)):
        if run and last_run:
            terms.append(BREAK)
        terms += run or [word or BREAK]
        last_run = run
    return terms


def is_character(term: str) -> bool:
    """Whether it is of a script that has no spaces."""
    return bool(_CHARACTER.match(term))


def label(terms: Iterable[str]) -> str:
    """The same for Node.js and NodeJS."""
    return LABEL + "".join(terms).replace(BREAK, "")[:_TERM_CHARS]


def row_of(text: str = "", labels: Iterable[str] = ()) -> str:
    """The terms of `text` and of topics or tags, each term with a space on either side."""
    terms = terms_of(text)
    for name in map(terms_of, labels):
        terms += [BREAK, *name, label(name)]
    return f" {' '.join(terms)} "


def snippet(text: str, phrases: Iterable[str]) -> Snippet:
    """A stretch of `text` around the first of `phrases`."""
    folded = _fold_in_place(text)
    patterns = (_pattern(phrase.split()) for phrase in sorted(phrases, key=len, reverse=True))
    either = re.compile("|".join(patterns))
    first = either.search(folded)
    start = max(first.start() - _BEFORE_THE_MATCH, 0) if first else 0
    end = start + _SNIPPET_CHARS
    pieces, done = [("…" if start else "", False)], start
    for found in either.finditer(folded, start, end):
        pieces += [(text[done : found.start()], False), (text[found.start() : found.end()], True)]
        done = found.end()
    pieces.append((text[done:end] + ("…" if end < len(text) else ""), False))
    return [(piece.replace("\n", " "), matches) for piece, matches in pieces if piece]


def _pattern(terms: Sequence[str]) -> str:
    pattern = ""
    for place, term in enumerate(terms):
        if place and not (is_character(term) and is_character(terms[place - 1])):
            pattern += r"[\W_]{0,3}"
        pattern += re.escape(term)
        # Not `_LETTER`, which takes a millisecond to compile each time that it stands.
        if not is_character(term) and term[0].isalnum():
            pattern += f"(?<![0-9a-zà-ӿ]{re.escape(term)})"
        if not is_character(term) and term[-1].isalnum():
            pattern += r"(?![0-9a-zà-ӿ]|\+\+)"
    return pattern


def _fold_in_place(text: str) -> str:
    """`fold`, with each character staying where it was."""
    folded = fold(_UNUSUAL.sub(lambda char: char[0] if len(fold(char[0])) == 1 else " ", text))
    return folded if len(folded) == len(text) else text
