"""Where a run can go on from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from aggregator.seeker.batches import Batch
from aggregator.seeker.paging import Position


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """All that came before is complete. A run resumed from it gives all that came after."""

    state: dict[str, Any]
    """Fit for JSON, and free of secrets."""


class Progress:
    """Which inputs are done, and how far the others are."""

    def __init__(self, resume: Checkpoint | None) -> None:
        state = resume.state if resume else {}
        self.counts: dict[str, int] = state.get("counts", {})
        self._begun: int = state.get("begun", 0)
        self._unfinished: dict[int, Position | None] = dict(state.get("unfinished", []))
        self._batches = 0

    def remaining(self, total: int) -> Iterator[tuple[int, Position | None]]:
        untouched = ((number, None) for number in range(self._begun, total))
        return chain(list(self._unfinished.items()), untouched)

    def add(self, batch: Batch) -> None:
        self._batches += 1
        self._begun = max(self._begun, batch.input + 1)
        if batch.failure:
            self._unfinished.setdefault(batch.input, None)
        elif batch.position:
            self._unfinished[batch.input] = batch.position
        else:
            self._unfinished.pop(batch.input, None)

    def is_partway(self, number: int) -> bool:
        return self._unfinished.get(number) is not None

    @property
    def is_due(self) -> bool:
        """A checkpoint grows with the failed inputs, so with very many there are fewer."""
        return self._batches > len(self._unfinished) // 100

    def checkpoint(self, counts: Mapping[str, int]) -> Checkpoint:
        self._batches = 0
        unfinished = [list(pair) for pair in self._unfinished.items()]
        return Checkpoint({"begun": self._begun, "unfinished": unfinished, "counts": dict(counts)})
