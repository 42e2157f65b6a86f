"""Numbers as pages write them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from math import prod

_DIGITS = r"(?:\d{1,3}(?:[, '’]\d{3}){1,9}|\d{1,100}|(?<![\w.])(?=\.\d))(?:\.\d{1,100})?(?![.,]?\d)"
_MULTIPLE = r" ?(?:[百千]?[万萬]?[亿億]?(?<!\d)(?<! )(?![克米瓦卡焦帕])|[kKwW](?![a-zA-Z]))"
_NUMBER = re.compile(rf"(?:(?<!\w)([-−])[$€£¥]?)?((?:{_DIGITS}{_MULTIPLE})+|{_DIGITS})")
_PART = re.compile(r"([\d.]+)(\D*)")
_FACTORS = {
    "百": 100,
    "千": 1000,
    "k": 1000,
    "w": 10**4,
    "万": 10**4,
    "萬": 10**4,
    "亿": 10**8,
    "億": 10**8,
}
_SEAM = "\N{FRACTION SLASH}"
# Millions or megabytes; watts or 万; and the 5 of 1万5, which is 5,000.
_UNSURE = re.compile(rf"[MB](?![a-zA-Z])|\d|{_SEAM}")


def joined(text_nodes: Iterable[str]) -> str:
    """For `first_number`. Digits that meet at a tag may be two numbers, as in 12<sup>99</sup>."""
    return re.sub(r"(?<=\d)\0(?=\d)", _SEAM, "\0".join(text_nodes)).replace("\0", "")


def first_number(text: str) -> int | float | None:
    """None also where it could be misread, as 1.234,5 could."""
    # ³, ½ and ① would become plain digits, and run into their neighbours.
    text = "".join(f"0{_SEAM}" if unicodedata.category(char) == "No" else char for char in text)
    text = unicodedata.normalize("NFKC", text.replace("，", "、"))
    digit, found = re.search(r"\d", text), _NUMBER.search(text)
    if not (digit and found) or found.start() > digit.start():
        return None
    if _UNSURE.match(text, found.end()) or "W" in found[2]:
        return None
    parts = _PART.findall(re.sub("[, '’]", "", found[2].lower()))
    number = sum(Decimal(digits) * prod(_FACTORS[char] for char in unit) for digits, unit in parts)
    number = -number if found[1] else number
    is_whole = number == int(number) and (bool(parts[0][1]) or "." not in found[2])
    return int(number) if is_whole else float(number)
