"""Telling sites that give one answer from a network that gives it for them, as a hotel's does."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice
from typing import NamedTuple

from aggregator import limits
from aggregator.errors import CrawlError
from aggregator.models.answers import Answer, answer_of, page_answer
from aggregator.models.outcomes import Claim, Moved, NoAnswer, Outcome, PutOff, Read, Skipped
from aggregator.store.queue.controls import controls
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.retraction import Settled
from aggregator.urls import registered_domain

logger = logging.getLogger(__name__)

_MOST_HELD = 50
_PAGES_WEIGHED_AT_ONCE = 20
_CONTROLS_AT_ONCE = 4
_SECONDS_BETWEEN_PROBES = 2.0
_SECONDS_TRUSTED = 60.0


class _Held(NamedTuple):
    claim: Claim
    outcome: Outcome
    answer: Answer | None
    family: str
    at: float

    @property
    def leads_on(self) -> bool:
        return isinstance(self.outcome, Read | Moved) or bool(
            isinstance(self.outcome, Skipped) and self.outcome.links
        )


class _OwnPage(NamedTuple):
    """One that no other site gives, or that its site gave before."""

    started: float
    answer: Answer
    claim: Claim
    is_secure: bool


class _Finding(NamedTuple):
    answer: Answer
    started: float
    is_disproved: bool
    witnesses: list[Claim]
    """Controls that now give the answer too."""


class InterceptionDetector:
    """Holds an answer that many sites give, or that would change a listing, until it is checked.

    A later visit that finds a site's own page clears it. Failing that, listed sites are asked
    again as a control. Other answers pass at once, and can be taken back until they are cleared.
    """

    def __init__(
        self,
        frontier: Frontier,
        visit: Callable[[Claim], Awaitable[Outcome]],
        wake: Callable[[], None],
    ) -> None:
        self._frontier = frontier
        self._unconfirmed = frontier.unconfirmed
        self._visit = visit
        self._wake = wake
        self._held: list[_Held] = []
        self._cleared: list[tuple[Claim, Outcome]] = []
        self._givers: dict[Answer, set[str]] = defaultdict(set)
        """The families that have given each answer that is not yet cleared."""
        self._trusted_until: dict[Answer, float] = {}
        self._false_answer: Answer | None = None
        self._probe: asyncio.Task[_Finding] | None = None
        self._probed_at = self._listened_at = float("-inf")
        self._own_pages: list[_OwnPage] = []

    @property
    def is_settled(self) -> bool:
        return not (self._held or self._cleared or self._false_answer)

    @property
    def should_pause(self) -> bool:
        return bool(self._false_answer) or len(self._held) >= _MOST_HELD

    def check(self, claim: Claim, outcome: Outcome, started: float) -> None:
        """The outcome comes back from `cleared`, unless its site is queued again."""
        answer, now = answer_of(claim, outcome), time.monotonic()
        is_as_known = _is_as_known(claim, answer)
        family, is_doubtful = registered_domain(claim.domain), False
        if answer:
            is_trusted = self._trusted_until.get(answer, 0) > now
            if answer.kind == "page" and (is_as_known or answer not in self._givers):
                is_secure = _is_secure(claim, outcome)
                self._own_pages.append(_OwnPage(started, answer, claim, is_secure))
            if not is_as_known:
                if answer in self._givers:
                    self._weigh_own_pages()  # so that only recent givers count
                self._givers[answer].add(family)
                is_doubtful = claim.is_revisit or (self._is_common(answer) and not is_trusted)
        if is_doubtful or self._false_answer:
            self._held.append(_Held(claim, outcome, answer, family, now))
            return
        if not isinstance(outcome, PutOff):
            self._unconfirmed.visits.append(Settled(claim, answer, family, now))
        self._cleared.append((claim, outcome))

    def cleared(self) -> tuple[Claim, Outcome] | None:
        return self._cleared.pop(0) if self._cleared else None

    def review(self, *, idle: bool, storing: bool) -> None:
        """Settle what can be settled. Raises CrawlError when the network is at fault."""
        if self._held or len(self._own_pages) >= _PAGES_WEIGHED_AT_ONCE:
            self._weigh_own_pages()
        if self._probe and self._probe.done():
            finding, self._probe = self._probe.result(), None
            self._judge(finding)
        now = time.monotonic()
        if not self._false_answer and (idle or now - self._listened_at > 1):
            self._listened_at = now
            if (found := self._unconfirmed.false_answer) in self._givers:  # by another worker
                self._false_answer = found
        if self._false_answer:
            if storing or self._cleared:
                return
            if self._unconfirmed.visits:
                self._unconfirmed.retract(self._false_answer)
            if not self._frontier.run.forever:
                raise CrawlError(_complaint(self._false_answer))
        if not self._probe and (answer := self._due_for_a_probe(now, idle)):
            self._probed_at = now
            self._probe = asyncio.create_task(self._ask_controls(answer, now))
            self._probe.add_done_callback(lambda _: self._wake())

    def abandon(self) -> list[Claim]:
        """Forget the held outcomes, and return their claims."""
        if self._probe:
            self._probe.cancel()
        claims = [held.claim for held in self._held] + [claim for claim, _ in self._cleared]
        self._held, self._cleared, self._probe = [], [], None
        return claims

    def _is_common(self, answer: Answer | None) -> bool:
        return (
            answer is not None and len(self._givers.get(answer, ())) >= limits.SITES_WITH_ONE_ANSWER
        )

    def _weigh_own_pages(self) -> None:
        """Clear what ended before the latest visit began that found a site's own page."""
        doubted = {held.answer for held in self._held}
        pages = [
            page
            for page in self._own_pages
            if page.answer not in doubted
            and Answer("redirect", page.claim.domain) not in self._givers
        ]
        self._own_pages = []
        if self._false_answer or not pages:
            return
        started, own, claim, is_secure = max(pages, key=lambda page: page.started)
        # A login page may lead to the few sites that it lets by.
        spared = {v.answer for v in self._unconfirmed.visits if v.claim.domain == claim.found_on}
        spared.add(own)
        spared.discard(None)
        if not is_secure:
            spared |= {answer for answer in self._givers if answer.is_about_tls}
        if not claim.is_revisit:
            spared |= {held.answer for held in self._held if held.answer and held.leads_on}
        self._clear(started, lambda answer: answer not in spared)

    def _clear(self, before: float, covers: Callable[[Answer | None], bool]) -> None:
        held, self._held = self._held, []
        for one in held:
            if one.at <= before and covers(one.answer):
                self._cleared.append((one.claim, one.outcome))
                self._wake()
            else:
                self._held.append(one)
        visits = [v for v in self._unconfirmed.visits if v.at > before or not covers(v.answer)]
        self._unconfirmed.visits = visits
        self._givers.clear()
        waiting: list[Settled | _Held] = [*visits, *self._held]
        for visit in waiting:
            if visit.answer and not _is_as_known(visit.claim, visit.answer):
                self._givers[visit.answer].add(visit.family)

    def _due_for_a_probe(self, now: float, idle: bool) -> Answer | None:
        if self._false_answer:
            return self._false_answer if now - self._probed_at > _SECONDS_BETWEEN_PROBES else None
        for held in self._held:
            is_urgent = held.leads_on and self._is_common(held.answer)
            if idle or self.should_pause or is_urgent or now - held.at > _SECONDS_BETWEEN_PROBES:
                return held.answer
        return None

    async def _ask_controls(self, answer: Answer, started: float) -> _Finding:
        left_out = () if self._false_answer else {held.claim.id for held in self._held}
        sites = islice(controls(self._frontier.db, answer, left_out), limits.CONTROLS)
        witnesses: list[Claim] = []

        async def ask(control: Claim) -> bool:
            outcome = await self._visit(control)
            if answer_of(control, outcome) == answer:
                witnesses.append(control)
                return False
            is_own = isinstance(outcome, Read)
            return is_own and (_is_secure(control, outcome) or not answer.is_about_tls)

        at_once = 1  # mostly the first one settles it
        while some := list(islice(sites, at_once)):
            if await _any(map(ask, some)):
                return _Finding(answer, started, True, witnesses)
            at_once = _CONTROLS_AT_ONCE
        return _Finding(answer, started, False, witnesses)

    def _judge(self, finding: _Finding) -> None:
        answer = finding.answer
        if self._false_answer:
            if finding.is_disproved:  # what is held came while the network was at fault
                self._false_answer = self._unconfirmed.false_answer = None
                self._givers.clear()
                self._frontier.release(self.abandon())
        elif not finding.is_disproved and self._is_false(answer, finding.witnesses):
            self._false_answer = self._unconfirmed.false_answer = answer
            if self._frontier.run.forever:
                logger.warning("Waiting: %s", _complaint(answer))
        else:
            if answer.kind != "failure" and self._is_common(answer):
                now = time.monotonic()
                self._trusted_until = {a: t for a, t in self._trusted_until.items() if t > now}
                self._trusted_until[answer] = now + _SECONDS_TRUSTED

            def covers(other: Answer | None) -> bool:
                needs_its_own = other is not None and other.is_about_tls
                return other == answer or (finding.is_disproved and not needs_its_own)

            self._clear(finding.started, covers)

    def _is_false(self, answer: Answer, witnesses: list[Claim]) -> bool:
        """Whether many unrelated sites give it, and among them one that we knew otherwise."""
        revisited = [h.claim for h in self._held if h.answer == answer and h.claim.is_revisit]
        families = {registered_domain(claim.domain) for claim in witnesses}
        families |= self._givers.get(answer, set())
        return bool(witnesses or revisited) and len(families) >= limits.SITES_WITH_ONE_ANSWER


def _is_as_known(claim: Claim, answer: Answer | None) -> bool:
    return claim.title is not None and answer == page_answer(claim.domain, claim.title)


def _is_secure(claim: Claim, outcome: Outcome) -> bool:
    if isinstance(outcome, Read):
        return str(outcome.fields.get("url")).startswith("https:")
    return not isinstance(outcome, NoAnswer) and any(
        url.startswith("https:") for url in claim.validators
    )


async def _any(questions: Iterable[Awaitable[bool]]) -> bool:
    tasks = list(map(asyncio.ensure_future, questions))
    try:
        for next_done in asyncio.as_completed(tasks):
            if await next_done:
                return True
        return False
    finally:
        for task in tasks:
            task.cancel()


def _complaint(answer: Answer) -> str:
    return (
        f"unrelated sites, even listed ones, all give the same answer ({answer}), so this network "
        "is answering in their place. Log in to it, or check any proxy. "
        "No site was changed for this"
    )
