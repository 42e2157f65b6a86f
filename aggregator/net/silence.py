"""A server that does not answer, so that its many blogs don't each wait for it in turn."""

import time
from dataclasses import dataclass

from aggregator.net.messages import TimedOut

_TIMEOUTS_TO_BE_SURE = 2
_REMEMBER_SECONDS = 30


@dataclass(slots=True)
class Silence:
    _reason: str = ""
    _ended: float = float("-inf")
    _own_timeouts: int = 0

    def note(self, error: TimedOut, *, others_answered: bool) -> None:
        """Unless others answered meanwhile, our own network may have been down."""
        self._own_timeouts = self._own_timeouts + 1 if others_answered else 0
        self._reason, self._ended = str(error), time.monotonic()

    def check(self) -> None:
        """Raise TimedOut if a request surely would."""
        is_sure = self._own_timeouts >= _TIMEOUTS_TO_BE_SURE
        if is_sure and time.monotonic() - self._ended < _REMEMBER_SECONDS:
            raise TimedOut(self._reason)
