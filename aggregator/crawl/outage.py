"""Telling a dead site from an outage of our own network, which makes every site look dead."""

import asyncio
import time
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from aggregator.errors import CrawlError
from aggregator.models.outcomes import Claim, NoAnswer
from aggregator.net.addresses import FAKE_DNS_ADVICE, AddressGuard
from aggregator.net.fetcher import Fetcher
from aggregator.store.queue.frontier import Frontier
from aggregator.urls import Url

_MOST_HELD = 50
_PROBED_SITES = 3
_SECONDS_BETWEEN_PROBES = 2.0
_SECONDS_OFFLINE_BEFORE_STOPPING = 20.0


class State(Enum):
    ONLINE = auto()  # no failure is held
    UNCERTAIN = auto()  # failures are held until a later request is answered
    OFFLINE = auto()  # a probe got no answer either, so no visit starts


class _Held(NamedTuple):
    claim: Claim
    failure: NoAnswer
    since: float


class OutageDetector:
    """Holds each failure until a later request is answered, and only then blames the site.

    When no answer comes by itself, it probes sites that have answered before.
    """

    def __init__(
        self,
        frontier: Frontier,
        fetcher: Fetcher,
        guard: AddressGuard,
        wake: Callable[[], None],
        blame: Callable[[Claim, NoAnswer], None],
    ) -> None:
        self._frontier = frontier
        self._fetcher = fetcher
        self._guard = guard
        self._wake = wake
        self._blame = blame
        self._held: list[_Held] = []
        self._probe: asyncio.Task[bool] | None = None
        self._probed_at = 0.0
        self._offline_since: float | None = None
        self._was_refused = False

    @property
    def state(self) -> State:
        if self._offline_since is not None:
            return State.OFFLINE
        return State.UNCERTAIN if self._held else State.ONLINE

    @property
    def should_pause(self) -> bool:
        if self.state is State.OFFLINE:
            return True
        # With no site to probe yet, the only way to find one is to go on through the seeds.
        return len(self._held) >= _MOST_HELD and bool(
            self._sites_to_probe() or self._held[-1].failure.fake_address
        )

    def hold(self, claim: Claim, failure: NoAnswer) -> None:
        self._frontier.mark_late(claim)
        self._held.append(_Held(claim, failure, time.monotonic()))
        self._was_refused |= failure.was_refused

    def review(self, *, idle: bool) -> None:
        """Settle the failures that can be settled. Raises CrawlError when the network is gone."""
        if self._probe and self._probe.done():
            self._end_probe(answered=self._probe.result())
        if self.state is State.UNCERTAIN:
            self._blame_sites()
        if self._probe or self.state is State.ONLINE:
            return
        now, sites = time.monotonic(), self._sites_to_probe()
        if self.state is State.OFFLINE:
            is_due = now - self._probed_at > _SECONDS_BETWEEN_PROBES
        elif sites and self._probed_at < self._held[-1].since:
            waited = now - max(self._held[0].since, self._probed_at)
            is_due = idle or waited > _SECONDS_BETWEEN_PROBES or self.should_pause
        elif idle:
            self._give_up()
            return
        else:
            is_due = False
        if is_due:
            self._probed_at = now
            self._probe = asyncio.create_task(self._any_answers(sites))
            self._probe.add_done_callback(lambda _: self._wake())

    def abandon(self) -> list[Claim]:
        """Forget the held failures, and return their claims."""
        if self._probe:
            self._probe.cancel()
        abandoned, self._held = self._held, []
        return [held.claim for held in abandoned]

    def _blame_sites(self) -> None:
        unsettled = []
        for held in self._held:
            fake = held.failure.fake_address
            if self._guard.dns_is_real if fake else self._fetcher.last_answered > held.since:
                self._blame(held.claim, held.failure)
            else:
                unsettled.append(held)
        self._held = unsettled

    def _sites_to_probe(self) -> list[Url]:
        recent = list({url.origin: url for url in reversed(self._fetcher.answered_by)}.values())
        return recent[:_PROBED_SITES] or self._frontier.recently_listed(_PROBED_SITES)

    async def _any_answers(self, sites: list[Url]) -> bool:
        for url in sites:
            if await self._fetcher.answers(url):
                return True
        return False

    def _end_probe(self, *, answered: bool) -> None:
        self._probe = None
        if answered or self._fetcher.last_answered > self._probed_at:
            if self.state is State.OFFLINE:  # what is held failed during the outage
                self._offline_since = None
                self._frontier.release(self.abandon())
        elif self._held:
            self._offline_since = self._offline_since or self._probed_at
            if not self._is_worth_waiting(time.monotonic() - self._offline_since):
                self._give_up()

    def _give_up(self) -> None:
        """A whole list may be dead. Then a host that refuses us is the only sign of a network."""
        is_list_dead = self._frontier.is_check and self._was_refused
        if not is_list_dead or self._fetcher.answered_by or self._fake_dns():
            raise self._why_stopped()
        held, self._held, self._offline_since = self._held, [], None
        for claim, failure, _ in held:
            self._blame(claim, failure)

    def _is_worth_waiting(self, seconds_offline: float) -> bool:
        if self._fake_dns():
            return False
        if self._frontier.run.forever:
            return True
        was_online = bool(self._fetcher.answered_by)
        return was_online and seconds_offline < _SECONDS_OFFLINE_BEFORE_STOPPING

    def _fake_dns(self) -> bool:
        return any(held.failure.fake_address for held in self._held)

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
