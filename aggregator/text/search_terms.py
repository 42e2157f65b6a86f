"""Text as the search indexes take it: a row of terms, in which a match is a phrase.

A term is a word, or one Chinese character, so that 学习 is found inside 机器学习 however either
would be cut. `pages/static/website.js` cuts a query in the same way.

A crawl cuts all that it reads, so each step here takes a whole text, and none takes a term.
A pattern starts with a plain character or class, since `re` then skips quickly to the next one.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from string import ascii_lowercase, digits

from aggregator.text.language import HAN, KANA
from aggregator.text.lexicon import plain_letters, simplified
from aggregator.text.memo import Memo

BREAK = "|"
"""A term that no phrase goes across."""
LABEL = "="
"""Starts the term that stands for a whole topic or tag."""
COMMON = (
    "[的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过"
    "发后作里用道行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心她本"
    "前开但因只从想实很最什]"
)
"""A pattern for the characters that are in so many texts that they hardly narrow a search."""
UNSPACED = f"{HAN}{KANA}가-힣"
"""The characters that are each a term, for a pattern's class."""
Snippet = list[tuple[str, bool]]
"""Pieces of text, each with whether it matches the query."""

_LETTER = f"[^\\W_{UNSPACED}]"
_TERM_CHARS = 60
_CHARACTER = re.compile(f"[{UNSPACED}]")
_RUN = re.compile(f"([{UNSPACED}][{UNSPACED}]*+)")
# Folded text has no capitals. So they stand in for the signs that belong to a word.
_SIGNS = [
    (
        re.compile(
            rf"\.net(?:(?<!{_LETTER}\.net)|(?<=\basp\.net)|(?<=\bvb\.net))(?!{_LETTER})",
        ),
        " Dnet ",
    ),
    (re.compile(rf"\+\+(?<={_LETTER}\+\+)"), "PP "),
    (re.compile("#(?<=[cf]#)"), "H "),
]
_FOR_A_RUN, _BETWEEN_TEXTS = "R", "T"
_KEPT = {
    **{char: char for char in ascii_lowercase + digits + _FOR_A_RUN + _BETWEEN_TEXTS},
    **dict.fromkeys("\n,;!?|", BREAK),
    "D": ".",
    "P": "+",
    "H": "#",
}
_BYTES = bytes(ord(_KEPT.get(chr(byte), " ")) if byte < 128 else byte for byte in range(256))
_SHAPES = bytes(byte if byte == ord(" ") else ord("x") for byte in range(256))
_WIDE_BREAKS = "、。，；！？"
_WIDE_SIGN = re.compile(r"[^\x00-\x7f\w]")
_BREAKS = re.compile(rb"\|\|+")
_TOO_LONG = re.compile(f"[^ +#]{{{_TERM_CHARS}}}(?=[^ +#])")
# OpenCC changes these only within certain words, and a query may have just part of one.
_SAME_IN_SOME_WORDS = {"瞭": "了", "藉": "借", "覆": "复", "著": "着", "徵": "征", "乾": "干"}
_UNUSUAL = re.compile(f"[^\x00-\x7f{UNSPACED}，。、：；！？（）“”]")
_IN_ITS_PLACE = Memo(lambda char: char if len(fold(char)) == 1 else " ", 1000)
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
def _traditional() -> re.Pattern[str]:
    return re.compile(f"([{''.join(simplified_characters())}])")


def fold(text: str) -> str:
    return _simplified(plain_letters(text).lower())


def _simplified(text: str) -> str:
    if text.isascii():
        return text
    pieces = _traditional().split(text)
    pieces[1::2] = map(simplified_characters().__getitem__, pieces[1::2])
    return "".join(pieces)


def terms_of(text: str) -> list[str]:
    """With a `BREAK` where a clause ends, and wherever Chinese characters are not neighbours."""
    return _cut([text])[0].split()


def _cut(texts: Iterable[str]) -> list[str]:
    """The terms of each, with a space between each two."""
    text = _simplified(f" {_BETWEEN_TEXTS} ".join(map(str.lower, map(plain_letters, texts))))
    for sign, stand_in in _SIGNS:
        text = sign.sub(stand_in, text)
    pieces = _RUN.split(text)
    words = _words(f" {_FOR_A_RUN} ".join(pieces[::2]))
    for _ in range(2):  # since pairs overlap
        words = words.replace(f"{_FOR_A_RUN} {_FOR_A_RUN}", f"{_FOR_A_RUN} {BREAK} {_FOR_A_RUN}")
    runs = _FOR_A_RUN.join(pieces[1::2]).replace("", " ")[1:-1].split(f" {_FOR_A_RUN} ")
    if len(pieces) > 1:
        pieces[::2], pieces[1::2] = words.split(_FOR_A_RUN), runs
        words = "".join(pieces)
    return [terms.strip() for terms in words.split(_BETWEEN_TEXTS)]


def _words(text: str) -> str:
    """The terms of a text in scripts that have spaces."""
    for mark in _WIDE_BREAKS:
        text = text.replace(mark, BREAK)
    plain = _WIDE_SIGN.sub(" ", text).encode().translate(_BYTES)
    spaced = b" ".join(_BREAKS.sub(b"|", plain).replace(b"|", b" | ").split())
    if b"x" * _TERM_CHARS in spaced.translate(_SHAPES):
        return _TOO_LONG.sub(r"\g<0> ", spaced.decode())
    return spaced.decode()


def is_character(term: str) -> bool:
    """Whether it is of a script that has no spaces."""
    return bool(_CHARACTER.match(term))


def label(terms: Iterable[str]) -> str:
    """The same for Node.js and NodeJS."""
    return LABEL + "".join(terms).replace(BREAK, "")[:_TERM_CHARS]


def row_of(text: str = "", labels: Iterable[str] = ()) -> str:
    """The terms of `text` and of topics or tags, each term with a space on either side."""
    return rows_of([(text, list(labels))])[0]


def rows_of(texts: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """`row_of` each text with its labels. Many at once cost far less."""
    distinct = list({part for text, labels in texts for part in (text, *labels)})
    cut = dict(zip(distinct, _cut(distinct), strict=False))
    rows = []
    for text, labels in texts:
        parts = [cut[text]]
        for name in labels:
            parts += [BREAK, cut[name], label(cut[name].split())]
        rows.append(f" {' '.join(filter(None, parts))} ")
    return rows


def snippet(text: str, phrases: Iterable[str]) -> Snippet:
    """A stretch of `text` around the first of `phrases`."""
    folded = _fold_in_place(text)
    either = _any_of(frozenset(phrases))
    first = either.search(folded)
    start = max(first.start() - _BEFORE_THE_MATCH, 0) if first else 0
    end = start + _SNIPPET_CHARS
    pieces, done = [("…" if start else "", False)], start
    for found in either.finditer(folded, start, end):
        pieces += [(text[done : found.start()], False), (text[found.start() : found.end()], True)]
        done = found.end()
    pieces.append((text[done:end] + ("…" if end < len(text) else ""), False))
    return [(piece.replace("\n", " "), matches) for piece, matches in pieces if piece]


@lru_cache(maxsize=16)  # a search tries hundreds of texts
def _any_of(phrases: frozenset[str]) -> re.Pattern[str]:
    longest_first = sorted(phrases, key=len, reverse=True)
    return re.compile("|".join(_pattern(phrase.split()) for phrase in longest_first))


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
    folded = fold(_UNUSUAL.sub(lambda char: _IN_ITS_PLACE[char[0]], text))
    return folded if len(folded) == len(text) else text
