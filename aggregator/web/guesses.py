"""Slowing down guesses at the token."""

import math
import time
from collections.abc import Callable

from aggregator import limits

_THE_REST = "the rest"


class Guesses:
    """Allows each guesser a few wrong tokens in a while. Asking early prolongs no wait."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._wrong: dict[str, list[float]] = {}

    def wait(self, guesser: str) -> int:
        """The seconds until this guesser may try again."""
        self._forget_old()
        times = self._wrong.get(self._counted_as(guesser), [])
        if len(times) < limits.WRONG_TOKENS:
            return 0
        return math.ceil(times[0] + limits.WRONG_TOKEN_SECONDS - self._clock())

    def count_wrong(self, guesser: str) -> None:
        self._wrong.setdefault(self._counted_as(guesser), []).append(self._clock())

    def _counted_as(self, guesser: str) -> str:
        """Those who don't fit share one allowance, so more addresses buy no more guesses."""
        fits = guesser in self._wrong or len(self._wrong) < limits.GUESSERS
        return guesser if fits else _THE_REST

    def _forget_old(self) -> None:
        oldest = self._clock() - limits.WRONG_TOKEN_SECONDS
        self._wrong = {
            guesser: recent
            for guesser, times in self._wrong.items()
            if (recent := [at for at in times if at > oldest])
        }
