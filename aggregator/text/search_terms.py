"""Text as a full-text index takes it.

Chinese is indexed by every pair of neighbouring characters, not by words, so that 学习 is found
inside 机器学习 however either would be cut.
"""

import re
import sys
from array import array
from operator import add

from aggregator.text.language import HAN, KANA
from aggregator.text.lexicon import plain_letters, simplified

_UNSPACED = f"{HAN}{KANA}가-힣"
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(f"[^\\W_{_UNSPACED}]{{1,60}}(?:\\+\\+|(?<=[cf])#)?")
_NATIVE_UTF16 = f"utf-16-{sys.byteorder[0]}e"
_UNUSUAL = re.compile(f"[^\x00-\x7f{_UNSPACED}，。、：；！？（）“”]")
_SNIPPET_CHARS = 120
_BEFORE_THE_MATCH = 30


def fold(text: str) -> str:
    return simplified(plain_letters(text)).lower()


def index_terms(folded: str) -> str:
    """With spaces between, and not without repeats. Every Chinese character starts some term."""
    # Laid out by slices, as a string for each pair would cost more than all the rest of indexing.
    runs = array("H", " ".join([*_RUN.findall(folded), ""]).encode(_NATIVE_UTF16))
    pairs = array("H", [ord(" ")]) * (3 * max(len(runs) - 1, 0))
    pairs[0::3], pairs[1::3] = runs[:-1], runs[1:]
    return " ".join([pairs.tobytes().decode(_NATIVE_UTF16), *set(_WORD.findall(folded))])


class Needle:
    """One word of a query."""

    def __init__(self, word: str) -> None:
        self.text = fold(word)
        runs = _RUN.findall(self.text)
        words = _WORD.findall(self.text)
        self.terms = [*words, *(pair for run in runs for pair in map(add, run, run[1:]))]
        self.prefixes = [run for run in runs if len(run) == 1]
        parts = re.findall(f"{_RUN.pattern}|{_WORD.pattern}", self.text)
        letter = f"[^\\W_{_UNSPACED}]"
        self.pattern = re.compile(
            r"\W{0,3}".join(
                re.escape(part)
                if _RUN.match(part)
                else f"{re.escape(part)}(?<!{letter}{re.escape(part)})"
                + (f"(?!{letter}|\\+\\+)" if part[-1].isalnum() else "")
                for part in parts
            )
        )

    def __bool__(self) -> bool:
        return bool(self.terms or self.prefixes)


def snippet(text: str, needles: list[Needle]) -> list[tuple[str, bool]]:
    """A stretch of `text` around the first match, in pieces, each with whether it matches."""
    folded = _fold_in_place(text)
    either = re.compile("|".join(needle.pattern.pattern for needle in needles))
    first = either.search(folded)
    start = max(first.start() - _BEFORE_THE_MATCH, 0) if first else 0
    end = start + _SNIPPET_CHARS
    pieces, done = [("…" if start else "", False)], start
    for found in either.finditer(folded, start, end):
        pieces += [(text[done : found.start()], False), (text[found.start() : found.end()], True)]
        done = found.end()
    pieces.append((text[done:end] + ("…" if end < len(text) else ""), False))
    return [(piece.replace("\n", " "), matches) for piece, matches in pieces if piece]


def _fold_in_place(text: str) -> str:
    """`fold`, with each character staying where it was."""
    folded = fold(_UNUSUAL.sub(lambda char: char[0] if len(fold(char[0])) == 1 else " ", text))
    return folded if len(folded) == len(text) else text
