"""Which language a text is in, and how common a word is in that language."""

import gzip
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

import msgpack

HAN = "㐀-䶿一-鿿"
KANA = "ぁ-ヿ"
UNDETERMINED = "und"
RAREST = 3.0
"""The Zipf frequency given to a word that occurs less than once in a million."""

_SAMPLE_CHARS = 2000
_LANGUAGES_IN_MEMORY = 8  # the frequencies of each take about 4 MB
_HAN = re.compile(f"[{HAN}]+")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_LATIN = "en de fr es pt it nl sv da nb fi pl cs ro hu tr id vi ca".split()
# Each script with the letters that make up an average word, and the languages written in it.
_SCRIPTS: list[tuple[re.Pattern[str], float, list[str]]] = [
    (_HAN, 1.0, ["zh"]),  # counted high: Chinese pages are full of English terms and menus
    (re.compile("[A-Za-zÀ-ɏḀ-ỿ]+"), 7.0, _LATIN),
    (re.compile("[가-힣]+"), 1.5, ["ko"]),
    (re.compile("[Ѐ-ӿ]+"), 4.0, ["ru", "uk", "bg"]),
    (re.compile("[Ͱ-Ͽ]+"), 4.0, ["el"]),
    (re.compile("[\u0600-\u06ff]+"), 3.0, ["ar", "fa", "ur"]),
    (re.compile("[\u0590-\u05ff]+"), 3.0, ["he"]),
    (re.compile("[\u0900-\u097f]+"), 3.0, ["hi"]),
    (re.compile("[\u0e00-\u0e7f]+"), 3.0, ["th"]),
]
_RARER_SCRIPTS = re.compile("|".join(script.pattern[:-1] for script, _, _ in _SCRIPTS[2:]))
_OTHER_CHARACTER = re.compile(f"[^\x00-\xb4\xb6-\xbf\u2000-\u206f€\u3000-\u303f{HAN}！-～￥]")
_ONLY_LETTERS = re.sub(b"[^a-z]", b" ", bytes(range(256)).lower())
_FUNCTION_WORD_ZIPF = 5.5


def is_japanese(text: str) -> bool:
    sample = text[:_SAMPLE_CHARS]
    if sample.isascii() or not _HIRAGANA.search(sample):
        return False
    hiragana = _letters(_HIRAGANA, sample)
    return hiragana > 3 and hiragana * 3 > _letters(_HAN, sample)


def detect_language(text: str) -> str:
    """An ISO 639-1 code, from the text alone: themes declare a language and authors leave it."""
    sample = text[:_SAMPLE_CHARS]
    if is_japanese(sample):
        return "ja"
    if sample.isascii():
        script, _, languages = _SCRIPTS[1]
    elif _letters(_HAN, sample) * 4 > len(sample):
        return "zh"
    else:
        scripts = _SCRIPTS if _RARER_SCRIPTS.search(sample) else _SCRIPTS[:2]
        script, _, languages = max(scripts, key=lambda row: _letters(row[0], sample) / row[1])
    words = script.findall(sample.casefold())
    if not words:
        return UNDETERMINED
    if len(languages) == 1 or _share(words, languages[0]) > 0.4:
        return languages[0]
    # The script's commonest language keeps a text too short to tell.
    speakers = _speakers(tuple(languages))
    spoken = list(filter(None, map(speakers.get, words)))
    if all(languages[0] in codes for codes in spoken):
        return languages[0]
    hits, total = Counter(chain(*spoken)), len(words)
    shares = {code: count / total for code, count in hits.items()}
    shares[languages[0]] = hits[languages[0]] / total + 0.05
    best = max(shares.values())
    return next(code for code in languages if shares.get(code) == best)


def is_plainly_english_or_chinese(text: str) -> bool:
    """If so, `detect_language` finds no other. It is several times quicker."""
    if len(text) >= _SAMPLE_CHARS or (not text.isascii() and _OTHER_CHARACTER.search(text)):
        return False
    words = text.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()
    return _foreign_function_words().isdisjoint(words)


def zipf(word: str, language: str) -> float:
    """log10 of a case-folded word's occurrences in a billion words of general text."""
    return _zipfs(language).get(word, RAREST)


def _letters(script: re.Pattern[str], text: str) -> int:
    return len("".join(script.findall(text)))


def _share(words: list[str], language: str) -> float:
    return sum(map(_function_words(language).__contains__, words)) / len(words)


@cache
def _speakers(languages: tuple[str, ...]) -> dict[str, list[str]]:
    """The languages that have each function word."""
    speakers: dict[str, list[str]] = {}
    for code in languages:
        for word in _function_words(code):
            speakers.setdefault(word, []).append(code)
    return speakers


@cache
def _foreign_function_words() -> frozenset[str]:
    return frozenset(_speakers(tuple(_LATIN))) - _function_words("en")


@cache
def _function_words(language: str) -> frozenset[str]:
    bands = islice(_bands(language), int((9 - _FUNCTION_WORD_ZIPF) * 100))
    return frozenset(word for band in bands for word in band if len(word) > 1)


@lru_cache(maxsize=_LANGUAGES_IN_MEMORY)
def _zipfs(language: str) -> dict[str, float]:
    zipfs: dict[str, float] = {}
    for centibels, band in enumerate(_bands(language)):
        zipfs |= dict.fromkeys(band, 9 - centibels / 100)
    return zipfs


def _bands(language: str) -> Iterator[list[str]]:
    """wordfreq's words, grouped from the commonest down in steps of a centibel.

    Read from its files, whose "cBpack" format it documents: importing it would cost every
    process 7 MB and a tenth of a second.
    """
    package = find_spec("wordfreq")
    assert package and package.origin
    path = Path(package.origin).with_name("data") / f"small_{language}.msgpack.gz"
    if path.exists():
        with gzip.open(path) as file:
            unpacker = msgpack.Unpacker(file, read_size=2**14)
            length = unpacker.read_array_header()
            yield from islice(unpacker, 1, length)  # after the header
