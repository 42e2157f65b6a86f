"""The two builds of jieba, behind one face."""

import logging
import warnings
from collections.abc import Callable
from typing import Protocol

from aggregator.errors import InputError, suggest


class Engine(Protocol):
    def cut(self, chinese: str) -> list[str]: ...

    def add_word(self, word: str) -> None: ...

    def part_of_speech(self, word: str) -> str:
        """jieba's tag for a word of its dictionary, and "x" for any other."""


class RustJieba:
    def __init__(self) -> None:
        import rjieba

        self._jieba = rjieba.Jieba()  # our own, since we add words to it

    def cut(self, chinese: str) -> list[str]:
        words: list[str] = self._jieba.cut(chinese)
        return words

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
        with self._jieba.get_dict_file() as dictionary:
            self._tags = {row[0]: row[2] for row in (line.decode().split() for line in dictionary)}

    def cut(self, chinese: str) -> list[str]:
        words: list[str] = self._jieba.lcut(chinese)
        return words

    def add_word(self, word: str) -> None:
        self._jieba.add_word(word, self._jieba.suggest_freq(word) + _HEAD_START, "n")

    def part_of_speech(self, word: str) -> str:
        return str(self._tags.get(word, "x"))


# The suggested frequency keeps a word whole on its own, but not always beside its neighbours.
_HEAD_START = 200

ENGINES: dict[str, Callable[[], Engine]] = {"rjieba": RustJieba, "jieba": PythonJieba}


def load_engine(name: str) -> Engine:
    if build := ENGINES.get(name.strip().lower()):
        return build()
    raise InputError(f"AGGREGATOR_TOKENIZER: no engine {name!r}; {suggest(name, ENGINES)}")
