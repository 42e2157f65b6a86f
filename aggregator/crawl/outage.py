"""Failures that may be our own: a network that is down makes every site look dead."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from aggregator.errors import CrawlError
from aggregator.models.outcomes import Claim, NoAnswer, Skipped
from aggregator.net.addresses import FAKE_DNS_ADVICE, AddressGuard
from aggregator.net.fetcher import Fetcher
from aggregator.store.queue.frontier import Frontier
from aggregator.urls import Url

_MOST_HELD = 50
_WITNESSES = 3
_SECONDS_BEFORE_ASKING = 2.0
_SECONDS_OFFLINE_BEFORE_STOPPING = 20.0


@dataclass(frozen=True, slots=True)
class _Held:
    claim: Claim
    failure: NoAnswer
    since: float


class OutageDetector:
    """Holds each failure until a later request is answered, and only then blames the site.

    When no answer comes by itself, sites that have answered before are asked as witnesses.
    """

    def __init__(
        self, frontier: Frontier, fetcher: Fetcher, guard: AddressGuard, wake: Callable[[], None]
    ) -> None:
        self._frontier = frontier
        self._fetcher = fetcher
        self._guard = guard
        self._wake = wake
        self._held: list[_Held] = []
        self._inquiry: asyncio.Task[bool] | None = None
        self._asked_at = 0.0
        self._offline_since: float | None = None

    def __bool__(self) -> bool:
        return bool(self._held)

    @property
    def should_pause(self) -> bool:
        if self._offline_since is not None:
            return True
        # With no witness yet, the only way to find one is to go on through the seeds.
        return len(self._held) >= _MOST_HELD and bool(
            self._witnesses() or self._held[-1].failure.fake_address
        )

    def hold(self, claim: Claim, failure: NoAnswer) -> None:
        self._frontier.give_up_place(claim)
        self._held.append(_Held(claim, failure, time.monotonic()))

    def review(self, *, idle: bool) -> None:
        """Settle what can be settled. Raises when the crawl can't go on."""
        if self._inquiry and self._inquiry.done():
            self._hear(self._inquiry.result())
        if self._offline_since is None:
            self._blame()
        if not self._held or self._inquiry:
            return
        now, witnesses = time.monotonic(), self._witnesses()
        if self._offline_since is not None:
            if now - self._asked_at > _SECONDS_BEFORE_ASKING:
                self._ask(witnesses)
        elif idle and (not witnesses or self._asked_at > self._held[-1].since):
            raise self._why_stopped()
        elif witnesses and self._asked_at < self._held[-1].since:
            overdue = now - max(self._held[0].since, self._asked_at) > _SECONDS_BEFORE_ASKING
            if idle or overdue or self.should_pause:
                self._ask(witnesses)

    def abandon(self) -> list[Claim]:
        if self._inquiry:
            self._inquiry.cancel()
        held, self._held = self._held, []
        return [doubt.claim for doubt in held]

    def _blame(self) -> None:
        unsettled = []
        for doubt in self._held:
            fake = doubt.failure.fake_address
            if self._guard.dns_is_real if fake else self._fetcher.last_answered > doubt.since:
                self._frontier.recorder.record(
                    doubt.claim, Skipped(doubt.failure.reason, final=fake)
                )
            else:
                unsettled.append(doubt)
        self._held = unsettled

    def _witnesses(self) -> list[Url]:
        recent = {url.origin: url for url in reversed(self._fetcher.answered_by)}
        return list(recent.values())[:_WITNESSES] or self._frontier.recently_listed(_WITNESSES)

    def _ask(self, witnesses: list[Url]) -> None:
        async def any_answers() -> bool:
            for url in witnesses:
                if await self._fetcher.answers(url):
                    return True
            return False

        self._asked_at = time.monotonic()
        self._inquiry = asyncio.create_task(any_answers())
        self._inquiry.add_done_callback(lambda _: self._wake())

    def _hear(self, answered: bool) -> None:
        self._inquiry = None
        if answered or self._fetcher.last_answered > self._asked_at:
            if self._offline_since is not None:  # these failed during the outage
                self._offline_since = None
                self._frontier.release(self.abandon())
            return
        self._offline_since = self._offline_since or self._asked_at
        patient = (self._fetcher.answered_by or self._frontier.run.forever) and not self._fake_dns()
        waited = time.monotonic() - self._offline_since
        if self._held and not (
            patient and (self._frontier.run.forever or waited < _SECONDS_OFFLINE_BEFORE_STOPPING)
        ):
            raise self._why_stopped()

    def _fake_dns(self) -> bool:
        return any(doubt.failure.fake_address for doubt in self._held)

    def _why_stopped(self) -> CrawlError:
        if self._fake_dns():
            return CrawlError(FAKE_DNS_ADVICE)
        first = self._held[0]
        what = (
            "no site answers any more" if self._fetcher.answered_by else "no site could be reached"
        )
        return CrawlError(
            f"{what} ({first.claim.domain}: {first.failure.reason}). Check the address, the "
            "network and any proxy. No site was marked dead for this"
        )
