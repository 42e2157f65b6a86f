"""Cutting a value out of a longer text: 后端 from 角色：后端."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_CONTEXT_SIZES = (12, 3, 1)
_DIGITS = r"\d+(?:[.,]\d+)*"
_DOTTED = r"\d+(?:\.\d+){2,}"  # a date or a version
_SIGN = "[-+−]?"
_MULTIPLE = r"(?:\s?[千万亿萬億]+|[kKMB]\b|\s[mb]illion)"
_TOKEN = re.compile(rf"{_DIGITS}|[A-Za-z]+|\s+|.")
_NUMBER = re.compile(_DIGITS)
_QUANTITY = re.compile(rf"(?:(?<![\w-])[-−])?{_DIGITS}(?:[-–~:/]{_DIGITS})*{_MULTIPLE}?")
_OUTSIDE_NUMBERS = r"(?!(?<=\d)[.,]?\d|(?<=\d[.,])\d)"


def squashed(text: str) -> str:
    """Without the differences that can't be seen, or that typing does not keep."""
    return re.sub(r"[\s\u200b-\u200d\ufeff]+", "", unicodedata.normalize("NFKC", text)).casefold()


def mentions(value: str, text: str) -> list[re.Match[str]]:
    """Where the text has the value, however it is spaced. 14.24 does not mention 4.24."""
    typed = r"\s*".join(map(re.escape, "".join(value.split())))
    return list(re.finditer(f"{_OUTSIDE_NUMBERS}{typed}{_OUTSIDE_NUMBERS}", text, re.IGNORECASE))


def trimming_pattern(value: str, text: str, others: Sequence[str], mention: int = 0) -> str | None:
    """A pattern that gives that `mention` of `value` from `text`, and fits most `others`.

    None of them is cut within a number, or otherwise than a stricter pattern would cut it.
    """
    if len(places := mentions(value, text)) <= mention:
        return None
    found = places[mention]
    # The user may ask for a part of a quantity, such as the month of a date.
    whole = _NUMBER if _splits(_QUANTITY, text, found.span()) else _QUANTITY
    known: dict[str, tuple[int, int]] = {}
    best, most = None, len(others) // 2
    others = others or [text]
    for pattern in dict.fromkeys(_patterns(found, text)):
        if not (own := re.search(pattern, text)) or own.span(1) != found.span():
            continue
        cuts = {other: cut.span(1) for other in others if (cut := re.search(pattern, other))}
        if any(
            _splits(whole, other, span) or known.get(other, span) != span
            for other, span in cuts.items()
        ):
            continue
        known |= cuts
        if (fits := sum(other in cuts for other in others)) > most:
            best, most = pattern, fits
    return best


def _splits(unit: re.Pattern[str], text: str, span: tuple[int, int]) -> bool:
    return any(one.start() < edge < one.end() for one in unit.finditer(text) for edge in span)


def _patterns(found: re.Match[str], text: str) -> Iterator[str]:
    """The strictest first."""
    before, after = text[: found.start()], text[found.end() :]
    starts, ends = _starts(before), _ends(after)
    framed = [f"{start}(.+?){end}" for start in starts for end in ends]
    yield framed[0]
    if _NUMBER.search(found[0]):
        shape = _SIGN + _loosely(_TOKEN.findall(found[0].lstrip("-+−")))
        is_scaled = re.match(_MULTIPLE, after)
        if found[0][-1].isdecimal() and not is_scaled:
            shape += f"{_MULTIPLE}?"
        yield from (f"{start}({shape}){end}" for start in starts for end in ends)
        # Where the value is missing, a shape with no word beside it would take another number.
        is_alone = not re.search(shape, f"{before}\0{after}")
        if after.strip() or is_alone:
            yield from (f"({shape}){end}" for end in ends)
        if not is_scaled and (before.strip() or is_alone):
            yield from (f"{start}({shape})" for start in starts)
        if not is_scaled and is_alone:
            yield f"({shape})"
    yield from framed


def _starts(before: str) -> list[str]:
    tokens = _TOKEN.findall(before.rstrip())
    if not tokens:
        return ["^"]
    gap = _gap(tokens[-1], is_spaced=before[-1].isspace())
    whole = [f"^{_loosely(tokens)}"] if len(tokens) <= _CONTEXT_SIZES[0] else []
    contexts = [_loosely(tokens[-size:]) for size in _CONTEXT_SIZES]
    return [context + gap for context in [*whole, *contexts]]


def _ends(after: str) -> list[str]:
    tokens = _TOKEN.findall(after.lstrip())
    if not tokens:
        return ["$"]
    gap = _gap(tokens[0], is_spaced=after[0].isspace())
    return [gap + _loosely(tokens[:size]) for size in _CONTEXT_SIZES]


def _gap(neighbour: str, *, is_spaced: bool) -> str:
    """What may stand between the value and the token beside it."""
    could_join = neighbour[0].isdecimal() or neighbour in ".,"
    if not is_spaced:
        return _OUTSIDE_NUMBERS if could_join else r"\s*"
    # Without its space, a dash or a word may be a piece of the value.
    is_ambiguous = could_join or neighbour in "-–—/" or neighbour.encode().isalpha()
    return r"\s+" if is_ambiguous else r"\s*"


def _loosely(tokens: Sequence[str]) -> str:
    """Any number may stand for a number, and any spacing for a space."""
    return "".join(map(_loose_token, tokens))


def _loose_token(token: str) -> str:
    if re.fullmatch(_DOTTED, token):
        return _DOTTED
    if token[0].isdecimal():
        return _DIGITS
    return r"\s*" if token.isspace() else re.escape(token)
