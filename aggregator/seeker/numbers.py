"""Numbers as pages write them. One that could be misread is not read."""

import re
import unicodedata
from fractions import Fraction
from math import prod

from aggregator import limits
from aggregator.seeker.visible import TAG
from aggregator.text.dates import find_dates

_COMMA_LANGUAGES = frozenset(
    "bg ca cs da de el es et fi fr hr hu id it lt lv nb nl nn no pl pt ro ru sk sl sr sv tr uk vi"
    .split()
)  # fmt: skip
_FACTORS = {
    "十": 10,
    **dict.fromkeys(("百", "hundred"), 100),
    **dict.fromkeys(("千", "k", "thousand"), 1000),
    **dict.fromkeys(("万", "萬", "w"), 10**4),
    "lakh": 10**5,
    **dict.fromkeys(("million", "mln", "mn", "m", "mm"), 10**6),
    "crore": 10**7,
    **dict.fromkeys(("亿", "億"), 10**8),
    **dict.fromkeys(("billion", "bn", "b"), 10**9),
    **dict.fromkeys(("trillion", "tn", "t"), 10**12),
}
_FACTOR = re.compile("|".join(sorted(_FACTORS, key=len, reverse=True)))
_CONTEXT = 40

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CNY|RMB|JPY|HKD|CHF)"
_DASH = "[-−‐‒–—―]"
_SEAM = "\N{FRACTION SLASH}"
_END = "(?![a-zA-Z])"

_PLAIN = re.compile(r"[$£¥￥]?([1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4}(?=\.))(\.\d\d?)?")
# Digits that meet at a tag may be two numbers, as in 12<sup>99</sup>.
_MEETING = re.compile(rf"(?<=\d){TAG}+(?=\d| \d{{3}}(?!\d))")
_DIGITS = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_WITH_POINT = re.compile(
    r"(?:\d*|[1-9]\d{0,2}([, '’])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"
)
_WITH_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}([. '’])\d{3}(?:\1\d{3})*)(?:,\d+)?")
_IP_ADDRESS = re.compile(r"[12]\d\d(?:\.[0-2]\d\d){3}")
# The 千 of 千克 belongs to the unit.
_MULTIPLE = re.compile(
    r" ?(?=[十百千万萬亿億])(?:[十百千](?![克米瓦卡焦帕伏赫分]))?[万萬]?[亿億]?(?<! )"
    r"|(?i:(?:[ -]?(?:hundred|thousand|lakh|crore|[mb]illion|trillion|mln|mn|bn)s?)+)"
    rf"{_END}|[kKw]{_END}|W(?=\+)"
    r"| ?[KMB](?= (?i:views|followers|subscribers|likes|downloads|users|plays|votes)\b)"
)
_MULTIPLE_OF_MONEY = re.compile(rf"(?i:mm|tn|[kmbt]){_END}")
_NEXT_PART = re.compile(r"(\d{1,4})([十百千]?[万萬]|[十百千])")

_MINUS = re.compile(rf"(?:(?P<dash>{_DASH}+)(?P<gap> ?)|[负負]|零下|minus )(?:{_CURRENCY} ?)?\Z")
_MONEY_BEFORE = re.compile(rf"{_CURRENCY} ?{_DASH}?\Z")
_MONEY_AFTER = re.compile(rf" ?(?:{_CURRENCY}|%|zł|kr\b|Kč)")
_OPENING = re.compile(rf"(?P<outside>{_CURRENCY} ?)?\( ?(?P<inside>{_CURRENCY} ?)?\Z")
_CLOSING = re.compile(r" ?(%?) ?\)")
_UNSURE_BEFORE = re.compile(
    r"(?:[一二两三四五六七八九十][十百千万亿点]零?|±"
    # A fall may be meant as its size, or as a negative change.
    r"|(?:下[降跌滑]|减少|亏损?|负增长|[↓▼▽△]|\b(?i:down|fell))[了约达]? ?"
    rf"(?:{_CURRENCY} ?)?)\Z"
)
_UNSURE_AFTER = re.compile(
    "|".join(
        (
            rf"[\d{_SEAM}^]",
            rf" ?(?:[mMbBT]|[kK]){_END}(?!0{_SEAM}|/[sh])|W{_END}| w{_END}",  # metres or millions
            r" ?(?:兆|[多余餘几来][十百千万萬亿億]|[拾佰仟만억천]|тыс|млн|млрд)",
            r" ?(?i:mio|mrd|[mb]ill?|trill?|thou|grand|tsd|cr|lacs?|dozen|qu\w+illion)\b",
            r" ?(?i:mill?(?:i?[oó]n|iard|h[õã])\w*)\b",
            r"[eE][-+]?\d| ?[x×*] ?10(?:\^|0⁄)",  # a power of ten
            r"[块元米点]\d|零[\d一二三四五六七八九]|(?<=[十百千万亿])[一二两三四五六七八九半]",
            r" ?[十百千万]?分之|(?<=[十百千万亿]) \d+ ?[十百千万]",  # 3分之1, 3 万 5 千
            r" ?(?:个?小时|分钟?|天|(?i:h|hrs?|hours?|m|mins?|minutes?|ft|feet|lbs?)) ?"
            r"\d+ ?(?:小时|分|秒|(?i:m|mins?|minutes?|s|secs?|seconds?|in|inches|oz)\b)",  # 2h 30m
            r" \. ?\d|\. \d+ ?\Z|, \d{3}(?!\d)| \d\d\Z",  # one number in pieces, or two
            r"\] ?\S?\d|x[\da-fA-F]*[a-fA-F]\b",  # a footnote's mark, or hexadecimal
            r":\d|、\d{3}(?!\d)| \d+/\d",  # a time, a list or thousands, a mixed fraction
            rf"{_DASH}\s*\Z",  # a ledger's minus, or an open range
            # A range or a date.
            rf"(?:[%°℃C$€£]| ?[a-zA-Z]{{1,3}}|[\u4e00-\u9fff]{{1,2}})?"
            rf" ?(?:{_DASH}+|[~〜至到]|to(?= )) ?-?(?:{_CURRENCY} ?)?\d",
        )
    )
)
_FRACTION = re.compile(r" ?/ ?\d")


def first_number(text: str, language: str = "") -> int | float | None:
    """None also where it could be misread, or is part of a range, date or telephone number.

    `language` is the page's, such as `de-AT`. `TAG` may mark the tags within `text`.
    """
    if plain := _PLAIN.fullmatch(text):
        return float(plain[1].replace(",", "") + plain[2]) if plain[2] else int(plain[1])
    text = _normalized(text)
    found = _DIGITS.search(text)
    if not found or len(found[0]) > limits.NUMBER_CHARS:
        return None
    before = text[max(found.start() - _CONTEXT, 0) : found.start()]
    after = text[found.end() : found.end() + _CONTEXT]
    digits = _without_separators(found[0], before, after, language)
    if digits is None or _is_in_a_date(before, found[0], after):
        return None
    number, rest = _multiplied(Fraction(digits), before, after)
    if _UNSURE_BEFORE.search(before) or _UNSURE_AFTER.match(after, len(after) - len(rest)):
        return None
    if _MONEY_BEFORE.search(before) and re.match(f" ?L{_END}", after):  # lakhs or litres
        return None
    if re.match(r" [十百千](?![万萬亿億元人克米瓦卡])[\u4e00-\u9fff]", after):  # 3 百度
        return None
    if "." not in digits and _FRACTION.match(after):  # but 4.5/5 is a rating
        return None
    if _is_in_a_telephone_number(before, digits, after):
        return None
    is_count = found[0].isdecimal() and rest == after and not after.startswith("%")
    if not (sign := _sign(before, rest, is_count=is_count)):
        return None
    is_whole = number.denominator == 1 and (rest != after or "." not in digits)
    return int(sign * number) if is_whole else float(sign * number)


def _normalized(text: str) -> str:
    if text.isascii():
        return text
    text = _MEETING.sub(_SEAM, text).replace(TAG, "").replace("，", "、")
    text = "".join(map(_plain_character, text))
    return unicodedata.normalize("NFKC", text)


def _plain_character(char: str) -> str:
    category = unicodedata.category(char)
    if category == "No":  # ³, ½ and ① would become plain digits, and run into their neighbours
        return f"0{_SEAM}"
    return "" if category == "Cf" else {"٫": ".", "٬": ","}.get(char, char)


def _without_separators(written: str, before: str, after: str, language: str) -> str | None:
    with_point = _WITH_POINT.fullmatch(written) and re.sub("[, '’]", "", written)
    with_comma = _WITH_COMMA.fullmatch(written) and re.sub("[. '’]", "", written).replace(",", ".")
    if re.match(r"0\d{6}|0\d+ ", written) or _IP_ADDRESS.fullmatch(written):
        return None
    writes_commas = language[:2].lower() in _COMMA_LANGUAGES
    if with_point and with_comma and with_point != with_comma:  # 1,234 or 1.234
        in_euros = re.match(" ?(?:€|EUR)", after) or (
            "." in written and re.search(r"(?:€|EUR|R\$|Rp) ?\Z", before)
        )
        return None if writes_commas or in_euros else with_point
    if with_comma and re.fullmatch(r"\d+,\d+", written) and not with_point:  # 3,5 may be a list
        is_amount = _MONEY_BEFORE.search(before) or _MONEY_AFTER.match(after)
        has_cents = len(written.partition(",")[2]) <= 2
        return with_comma if writes_commas or (is_amount and has_cents) else None
    return with_point or with_comma or None


def _is_in_a_date(before: str, digits: str, after: str) -> bool:
    """One that names its month. Those in figures alone look like ranges and fractions."""
    text = before + digits + after
    return any(
        date.month
        and date.start <= len(before) < date.end
        and any(map(str.isalpha, text[date.start : date.end]))
        for date in find_dates(text)
    )


def _is_in_a_telephone_number(before: str, digits: str, after: str) -> bool:
    if "." in digits or _MONEY_BEFORE.search(before):
        return False
    is_country_code = before.endswith("+") and re.match(r" \(?\d", after)
    return bool(is_country_code or re.match(r" \d{4}| \d+[ -]\d\d|\) ?\d{3}", after))


def _multiplied(number: Fraction, before: str, after: str) -> tuple[Fraction, str]:
    """With the 万 or million that follows it, and then the text that is left."""
    found = _MULTIPLE.match(after)
    if not (found and found[0]) and _MONEY_BEFORE.search(before):
        found = _MULTIPLE_OF_MONEY.match(after)
    if not (found and found[0]):
        return number, after
    factor, rest = _factor(found[0]), after[found.end() :]
    number *= factor
    while (part := _NEXT_PART.match(rest)) and int(part[1]) * _factor(part[2]) < factor:  # 1万2千
        factor, rest = _factor(part[2]), rest[part.end() :]
        number += int(part[1]) * factor
    return number, rest


def _factor(words: str) -> int:
    return prod(_FACTORS[word] for word in _FACTOR.findall(words.lower()))


def _sign(before: str, after: str, *, is_count: bool) -> int | None:
    if (opening := _OPENING.search(before)) and _CLOSING.match(after):
        # An account's loss, or an aside such as Comments (12).
        if opening["outside"]:
            return -1
        is_aside = is_count and not opening["inside"] and before[: opening.start()].strip()
        return 1 if is_aside else None
    if not (minus := _MINUS.search(before)):
        return 1
    dash, lead = minus["dash"], before[: minus.start()]
    if not dash or dash == "−":
        return -1
    if minus["gap"] or dash not in ("-", "‐", "‒", "–") or lead.endswith(("+/", "+")):
        return None  # it may only set the number off
    if re.search(r"[a-zA-Z]\Z", lead) and not _MONEY_BEFORE.search(lead):
        return 1 if is_count else None  # No-7 has a hyphen, and EPS-0.5 may not
    return -1
