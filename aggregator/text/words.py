"""Text to words. Only Chinese goes to jieba, so both engines agree on everything else."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Self

from aggregator import limits
from aggregator.text.boilerplate import text_by_zone
from aggregator.text.document import HEAD_ZONES, PageText, Zone
from aggregator.text.engines import load_engine
from aggregator.text.labels import label_names
from aggregator.text.language import HAN, KANA, is_japanese
from aggregator.text.lexicon import Lexicon, plain_letters, simplified, topic_key
from aggregator.text.memo import Memo

if TYPE_CHECKING:
    from aggregator.text.analyzer import Analysis

# Vowel signs and accents are not \w, and words must not break at them.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
_LETTERS = f"[^\\W_{HAN}{KANA}]++(?:[{_MARKS}]++[^\\W_{HAN}{KANA}]*+)*+"
_PIECE = re.compile(
    rf"""[{HAN}]{{1,200}}
       | (?:https?://|www\.|@)[!-~]++
       | {_LETTERS}(?:[._-]{_LETTERS})*+
         (?:\+\+(?:\d\d\b)?|(?<=\b[CFcf])\#|(?<=[{HAN}][CFcf])\#|@[!-~]++)?
       | \.(?i:net)(?![a-zA-Z])
       | [ァ-ヺー]++
       | (?<=[{HAN}])[ ](?=[{HAN}])
       | [^ ]""",
    re.VERBOSE,
)
_HANGUL = re.compile("[가-힣]")
_WITH_A_PARTICLE = re.compile("([가-힣]{2,}?)(?:에서는?|으로|에게|[은는이가을를의에와과도로])")
_CHINESE = re.compile(f"[{HAN}]+")
_WORD = re.compile(r"(?!www\.)(?=.*[^\W\d_])[\w.][^@/]+")
_NEVER_TOPICS = (Zone.CHROME, Zone.CODE)
_LONGEST_TERM = 4  # in tokens


class Words(list[str]):
    """The words of a text, as a plain list that also remembers where each stood."""

    tokens: dict[Zone, list[str]]
    """Punctuation and single characters too, which show where a phrase ends."""

    labels: Sequence[str]
    """Tag and category names, uncut."""

    analysis: "tuple[str, Analysis] | None" = None
    """A title and what was made of it and these words, if another process has done that."""

    @classmethod
    def of(
        cls, words: list[str], tokens: dict[Zone, list[str]], labels: Sequence[str] = ()
    ) -> Self:
        made = cls(words)
        made.tokens, made.labels = tokens, labels
        return made

    def __reduce__(self) -> tuple[object, ...]:
        """Once analysed, the places are no longer needed, and one string is cheap to send."""
        if self.analysis:
            return _from_lines, ("\n".join(self),), {"analysis": self.analysis}
        return Words.of, (list(self), self.tokens, self.labels)


def _from_lines(lines: str) -> Words:
    return Words.of(lines.split("\n") if lines else [], {})


def is_word(token: str) -> bool:
    """Not punctuation, a bare number, a single character or an address."""
    return len(token) <= limits.WORD_CHARS and bool(_WORD.fullmatch(token))


def is_chinese(token: str) -> bool:
    return bool(_CHINESE.fullmatch(token))


def join(tokens: Sequence[str]) -> str:
    """Tokens back to a phrase, with spaces only where the script has them."""
    phrase = tokens[0]
    for token in tokens[1:]:
        phrase += token if is_chinese(phrase[-1]) or is_chinese(token[0]) else f" {token}"
    return phrase


def _without_particles(tokens: dict[Zone, list[str]]) -> dict[Zone, list[str]]:
    """Korean joins them to its nouns. A stem is believed if the text has it in two forms."""
    distinct = {token for run in tokens.values() for token in run}
    stems = {token: found[1] for token in distinct if (found := _WITH_A_PARTICLE.fullmatch(token))}
    forms = Counter(stems.values())
    stems = {token: stem for token, stem in stems.items() if stem in distinct or forms[stem] > 1}
    return {zone: [stems.get(token, token) for token in run] for zone, run in tokens.items()}


class Tokenizer:
    reads_everything = True
    """Turn it off to pass over navigation and code blocks."""

    def __init__(self, lexicon: Lexicon | None = None, engine: str = "rjieba") -> None:
        self.lexicon = lexicon or Lexicon()
        self.engine = load_engine(
            engine, private=bool(self.lexicon.own_terms or self.lexicon.own_stop_words)
        )
        self._engine_name = engine
        self._is_word = Memo(is_word, 20_000)
        self._phrases: set[str] = set()
        self._phrase_starts: set[str] = set()
        self._phrase_seconds: set[str] = set()
        whole = {**self.lexicon.stop_words, **self.lexicon.terms}
        for term in filter(is_chinese, whole.values()):
            if len(self.engine.cut(term)) > 1 or self.engine.part_of_speech(term) == "x":
                self.engine.add_word(term)
        for key, term in whole.items():
            if len(parts := self._cut(term)) > 1:
                self._phrases.add(key)
                first = parts[0]
                self._phrase_starts |= {first, first.lower(), first.title(), first.upper()}
                self._phrase_seconds.add(topic_key(parts[1]))

    def __reduce__(self) -> tuple[object, ...]:
        """Another process builds its own, since an engine can't be pickled."""
        return type(self), (self.lexicon, self._engine_name)

    def words(self, text: str) -> Words:
        if isinstance(text, PageText) and text.words is not None:
            return text.words
        zones = text_by_zone(text.passages) if isinstance(text, PageText) else {Zone.BODY: text}
        convert = not is_japanese(text)
        tokens = {
            zone: self.tokens(part, simplify=convert)
            for zone, part in zones.items()
            if self.reads_everything or zone not in _NEVER_TOPICS
        }
        if _HANGUL.search(text, 0, 2000):
            tokens = _without_particles(tokens)
        words: list[str] = []
        for zone, run in tokens.items():
            if zone not in HEAD_ZONES:
                words += self._only_words(run)
        labels = unicodedata.normalize("NFKC", zones.get(Zone.LABEL, ""))
        return Words.of(words, tokens, list(label_names(simplified(labels) if convert else labels)))

    def _only_words(self, tokens: list[str]) -> list[str]:
        is_word, longest = self._is_word, limits.WORD_CHARS
        return [t for t in tokens if 1 < len(t) <= longest and ("一" <= t <= "鿿" or is_word[t])]

    def tokens(self, text: str, *, simplify: bool = True) -> list[str]:
        text = plain_letters(text)
        return self._join_phrases(self._cut(simplified(text) if simplify else text))

    def _cut(self, text: str) -> list[str]:
        tokens: list[str] = []
        cut = self.engine.cut
        for piece in _PIECE.findall(text):
            if len(piece) > 1 and "㐀" <= piece[0] <= "鿿":
                tokens += cut(piece)
            else:
                tokens.append(piece)
        return tokens

    def _join_phrases(self, tokens: list[str]) -> list[str]:
        """Rejoin the listed terms that jieba can't hold: "machine learning", C语言."""
        joined: list[str] = []
        done = 0
        for start in compress(
            range(len(tokens) - 1), map(self._phrase_starts.__contains__, tokens)
        ):
            if start < done or topic_key(tokens[start + 1]) not in self._phrase_seconds:
                continue
            keys = [topic_key(token) or "-" for token in tokens[start : start + _LONGEST_TERM]]
            for length in range(len(keys), 1, -1):
                if "".join(keys[:length]) in self._phrases:
                    joined += tokens[done:start]
                    done = start + length
                    joined.append(join(tokens[start:done]))
                    break
        return joined + tokens[done:]
