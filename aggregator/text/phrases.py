"""Listed terms that are cut into several tokens, put together again."""

from collections.abc import Callable, Iterable, Sequence
from operator import length_hint

from aggregator.text.lexicon import topic_key

_LONGEST_TERM = 4  # in tokens


class Phrases:
    def __init__(
        self,
        terms: Iterable[str],
        cut: Callable[[str], list[str]],
        join: Callable[[Sequence[str]], str],
    ) -> None:
        self._join = join
        self._keys: set[str] = set()
        self._starts: set[str] = set()
        self._seconds: set[str] = set()
        for term in terms:
            if len(parts := cut(term)) > 1:
                self._keys.add(topic_key(term))
                first = parts[0]
                self._starts |= {first, first.lower(), first.title(), first.upper()}
                self._seconds.add(topic_key(parts[1]))

    def rejoin(self, tokens: list[str]) -> list[str]:
        """`tokens` itself, if there is nothing to join."""
        joined: list[str] = []
        done = 0
        rest = iter(tokens)
        for _ in filter(self._starts.__contains__, rest):
            if not (left := length_hint(rest)):  # this is quicker than numbering every token
                break
            start = len(tokens) - left - 1
            if start < done or topic_key(tokens[start + 1]) not in self._seconds:
                continue
            keys = [topic_key(token) or "-" for token in tokens[start : start + _LONGEST_TERM]]
            for length in range(len(keys), 1, -1):
                if "".join(keys[:length]) in self._keys:
                    joined += tokens[done:start]
                    done = start + length
                    joined.append(self._join(tokens[start:done]))
                    break
        return joined + tokens[done:] if done else tokens
