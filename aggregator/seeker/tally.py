"""Whether a run's rows can be believed, judged as they come."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from typing import Any

from aggregator import limits
from aggregator.errors import CrawlError
from aggregator.seeker.batches import Batch, Batches
from aggregator.seeker.model import Plan
from aggregator.strings import plural

_FEW_DETAILS = 5
_CALM_DETAILS = 10


class NothingHarvested(CrawlError):
    """Raised after the empty harvests have been given."""


def filled(fields: Mapping[str, Any]) -> Iterator[str]:
    """The names of the fields that have a value."""
    for name, value in fields.items():
        if any(map(_is_value, value)) if isinstance(value, list) else _is_value(value):
            yield name


def _is_value(value: Any) -> bool:
    return value is not None and value != ""


def read_details(path: str, names: Iterable[str]) -> Counter[str]:
    """The counts for a page of the follow at `path`, which gave values for `names`."""
    found = [f"filled {path} {name}" for name in names]
    return Counter(["read", f"read {path}", *found, *(gave_values(path) if found else ())])


def gave_values(path: str) -> Counter[str]:
    return Counter([f"gave {path}"])


def failed_details(path: str, *, may_pass: bool) -> Counter[str]:
    return Counter(["failed", f"failed {path}", *(["blocked"] if may_pass else [])])


async def until_blocked(batches: Batches, is_blocked: Callable[[], Awaitable[bool]]) -> Batches:
    """Fail an input that gets no more details. The rows that lack them are left to a later try."""
    held: list[Batch] = []
    blocked = 0
    async with aclosing(batches):
        async for batch in batches:
            held.append(batch)
            blocked += batch.counts["blocked"]
            if blocked >= limits.MOST_BLOCKED_DETAILS:
                if await is_blocked():
                    raise CrawlError(f"{blocked} detail pages in a row failed. {_example(batch)}")
                blocked = 0
                for ready in held:
                    del ready.counts["blocked"]
            if not blocked or batch.counts["read"] or len(held) >= limits.ENOUGH_DETAILS:
                for ready in held:
                    yield ready
                held, blocked = [], 0
    for ready in held:
        yield ready


def _example(batch: Batch) -> str:
    return f"The last was {batch.harvests[-1].error}"


class Tally:
    """Counts `rows`, `known` rows, `empty` inputs, batches with `values` or `nodes`, details."""

    def __init__(self, plan: Plan, counts: Mapping[str, int]) -> None:
        self.counts = Counter(counts)
        self._follows = dict(plan.follows())
        self._example = self._file_error = ""
        self._blocked = 0
        self._calm = _CALM_DETAILS
        self._unsettled = 0

    @property
    def has_found_any(self) -> bool:
        return bool(self.counts["values"] or self.counts["nodes"])

    def add(self, batch: Batch) -> None:
        """Raises CrawlError once enough has been seen to know that the run is no good."""
        counts = batch.counts
        self.counts.update(counts)
        self._calm += counts["read"]
        self._unsettled += counts["read"] + counts["failed"]
        if counts["failed"]:
            self._calm, self._example = 0, _example(batch)
        if counts["failed files"]:
            self._file_error = next(filter(None, (row.error for row in batch.harvests)), "")
        self._blocked = 0 if counts["read"] else self._blocked + counts["blocked"]
        if self._blocked >= limits.ENOUGH_DETAILS:
            raise CrawlError(f"{self._blocked} detail pages in a row failed. {self._example}")
        if doubt := self._doubt(limits.ENOUGH_DETAILS, limits.ENOUGH_NULL_ROWS):
            raise doubt

    def settle(self) -> bool:
        """Whether a later run may build on all so far, rather than ask for the last rows again."""
        is_calm = self._calm >= _CALM_DETAILS or (
            self._calm and self._unsettled >= limits.ENOUGH_DETAILS
        )
        if not (is_calm and self.has_found_any) or self._doubt(1, 1):
            return False
        self._unsettled = 0
        return True

    def finish(self) -> None:
        # A daily run may well find one new row, and its page gone or bare.
        are_few_normal = self.counts["known"] and not self.counts["blocked"]
        if doubt := self._doubt(_FEW_DETAILS if are_few_normal else 1, 1):
            raise doubt

    def notes(self) -> Iterator[str]:
        for path, follow in self._follows.items():
            for name in follow.fields if self.counts[f"read {path}"] else ():
                if not self.counts[f"filled {path} {name}"]:
                    yield f"{path}: {name!r} is empty in every row."

    def _doubt(self, least_details: int, least_rows: int) -> CrawlError | None:
        counts = self.counts
        for path, follow in self._follows.items():
            read, failed = counts[f"read {path}"], counts[f"failed {path}"]
            if read + failed < least_details:
                continue
            if failed > read:
                tried = plural(read + failed, "detail page")
                return CrawlError(f"{path}: {failed} of {tried} failed. {self._example}".strip())
            if not counts[f"gave {path}"] and (follow.fields or follow.tracks):
                return NothingHarvested(
                    f"{path}: nothing was found on {plural(read, 'detail page')}. "
                    "Check its selectors: the site may have changed"
                )
        saved, failed = counts["saved files"], counts["failed files"]
        if saved + failed >= least_details and failed > saved:
            example = f" One was {self._file_error}" if self._file_error else ""
            return CrawlError(f"{failed} of {plural(saved + failed, 'file')} failed.{example}")
        if counts["rows"] >= least_rows and not counts["values"]:
            return NothingHarvested(
                f"every field is empty in {plural(counts['rows'], 'row')}. "
                "Check the selectors of the fields: the site may have changed"
            )
        return None
