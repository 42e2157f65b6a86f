"""The two builds of jieba, behind one face."""

import logging
import warnings
from collections.abc import Callable
from typing import Any, Protocol

from aggregator.errors import InputError, suggest

_NAMES = ("rjieba", "jieba")


class Engine(Protocol):
    cut: Callable[[str], list[str]]

    def add_word(self, word: str) -> None: ...

    def part_of_speech(self, word: str) -> str:
        """jieba's tag for a word of its dictionary, and "x" for any other."""


class RustJieba:
    def __init__(self, private: bool) -> None:
        import rjieba

        # Importing it builds one dictionary already, and another takes 35 MB.
        self._jieba: Any = rjieba.Jieba() if private else rjieba
        self.cut = self._jieba.cut

    def add_word(self, word: str) -> None:
        self._jieba.add_word(word, self._jieba.suggest_freq(word) + _HEAD_START, "n")

    def part_of_speech(self, word: str) -> str:
        tags = self._jieba.tag(word, False)
        return (tags[0][1] or "x") if len(tags) == 1 else "x"


class PythonJieba:
    def __init__(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it has old escapes, and imports pkg_resources
            import jieba

        jieba.setLogLevel(logging.WARNING)
        self._jieba = jieba.Tokenizer()
        # initialize() would trust, and write, a cache in the shared temporary folder.
        self._jieba.FREQ, self._jieba.total = self._jieba.gen_pfdict(self._jieba.get_dict_file())
        self._jieba.initialized = True
        self.cut = self._jieba.lcut
        with self._jieba.get_dict_file() as dictionary:
            self._tags = {row[0]: row[2] for row in (line.decode().split() for line in dictionary)}

    def add_word(self, word: str) -> None:
        self._jieba.add_word(word, self._jieba.suggest_freq(word) + _HEAD_START, "n")

    def part_of_speech(self, word: str) -> str:
        return str(self._tags.get(word, "x"))


# The suggested frequency keeps a word whole on its own, but not always beside its neighbours.
_HEAD_START = 200


def engine_name(name: str) -> str:
    """As `load_engine` takes it."""
    if (plain := name.strip().lower()) not in _NAMES:
        raise InputError(f"AGGREGATOR_TOKENIZER: no engine {name!r}; {suggest(name, _NAMES)}")
    return plain


def load_engine(name: str, *, private: bool) -> Engine:
    """A `private` one keeps the words that are added to it from other users of the library."""
    return PythonJieba() if name == "jieba" else RustJieba(private)
