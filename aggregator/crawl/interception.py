"""Telling sites that give one answer from a network that gives it for them, as a hotel's does."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from aggregator import limits
from aggregator.crawl.suspicion import (
    Held,
    Vote,
    are_the_sites_own,
    came_over_tls,
    complaint,
    may_be_one_login_page,
)
from aggregator.errors import CrawlError
from aggregator.models.answers import Answer, answer_of, page_answer
from aggregator.models.outcomes import (
    Claim,
    Interrupted,
    Outcome,
    PutOff,
    Read,
)
from aggregator.store.directory.listings import passages_of
from aggregator.store.queue.controls import controls
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.retraction import Settled
from aggregator.text.document import visible_text
from aggregator.urls import family_of

logger = logging.getLogger(__name__)

_MOST_HELD = 50
_PAGES_WEIGHED_AT_ONCE = 20
_CONTROLS_AT_ONCE = 4
_SECONDS_BETWEEN_PROBES = 2.0
_SECONDS_TRUSTED = 60.0


class _OwnPage(NamedTuple):
    """One that no other site gives, or that its site gave before."""

    started: float
    answer: Answer
    claim: Claim
    is_secure: bool
    tests_http: bool


class InterceptionDetector:
    """Holds an answer that many sites give, or that would change a listing, until it is checked.

    A later visit that finds a site's own page clears it. Failing that, listed sites are asked
    again as a control. Other answers pass at once, and can be taken back until they are cleared.
    """

    def __init__(
        self,
        frontier: Frontier,
        visit: Callable[[Claim], Awaitable[Outcome]],
        is_reading_seeds: Callable[[], bool],
        wake: Callable[[], None],
    ) -> None:
        self._frontier = frontier
        self._unconfirmed = frontier.unconfirmed
        self._visit = visit
        self._is_reading_seeds = is_reading_seeds
        self._awaits_seeds = False
        self._wake = wake
        self._held: list[Held] = []
        self._cleared: list[tuple[Claim, Outcome]] = []
        self._givers: dict[Answer, set[str]] = defaultdict(set)
        """The families that have given each answer that is not yet cleared."""
        self._over_http: set[Answer] = set()
        """Those of them that may have come over plain http, of which https says nothing."""
        self._trusted_until: dict[Answer, float] = {}
        self._false_answer: Answer | None = None
        self._probe: asyncio.Task[Vote] | None = None
        self._probed_at = self._listened_at = float("-inf")
        self._own_pages: list[_OwnPage] = []
        self._first_page: Answer | None = None
        self._has_seen_the_web = False
        self._new_texts: dict[int, Answer] = {}
        """By its hash, each text that came with a listed site's new title, and its first answer."""
        self._first_texts: dict[int, int] = {}
        """By its id, the hash of the text of each new site that is not yet cleared."""

    @property
    def is_settled(self) -> bool:
        return not (self._held or self._cleared or self._false_answer)

    @property
    def is_confirmed(self) -> bool:
        """Whether the run may end on what it has stored."""
        return self.is_settled and not self._unproven_answer()

    @property
    def should_pause(self) -> bool:
        return bool(self._false_answer) or len(self._held) >= _MOST_HELD

    def check(self, claim: Claim, outcome: Outcome, started: float) -> None:
        """The outcome comes back from `cleared`, unless its site is queued again."""
        answer, now = self._answer_of(claim, outcome), time.monotonic()
        is_as_known = _is_as_known(claim, answer)
        family, is_doubtful = family_of(claim.domain), isinstance(outcome, Interrupted)
        if answer:
            is_own = is_as_known or not (is_doubtful or answer in self._givers)
            if answer.kind == "page" and is_own:
                is_secure = came_over_tls(claim, outcome)
                self._own_pages.append(
                    _OwnPage(started, answer, claim, is_secure, outcome.over_http)
                )
                self._first_page = self._first_page or answer
                self._has_seen_the_web |= is_as_known or is_secure or answer != self._first_page
            if not is_as_known:
                if answer in self._givers:
                    self._weigh_own_pages()  # so that only recent givers count
                self._givers[answer].add(family)
                if outcome.over_http and not answer.is_about_tls:
                    self._over_http.add(answer)
                is_doubtful |= claim.is_revisit or self._is_suspect(answer)
        if is_doubtful or self._false_answer:
            self._held.append(Held(claim, outcome, answer, family, now))
            return
        if not isinstance(outcome, PutOff):
            self._unconfirmed.add(claim, answer, family, now)
        self._cleared.append((claim, outcome))

    def cleared(self) -> tuple[Claim, Outcome] | None:
        return self._cleared.pop(0) if self._cleared else None

    def review(self, *, idle: bool, storing: bool) -> None:
        """Settle what can be settled. Raises CrawlError when the network is at fault."""
        if self._held or len(self._own_pages) >= _PAGES_WEIGHED_AT_ONCE:
            self._weigh_own_pages()
        if self._probe and self._probe.done():
            vote, self._probe = self._probe.result(), None
            self._judge(vote)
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
                raise CrawlError(complaint(self._false_answer, self._held_with(self._false_answer)))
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

    def _answer_of(self, claim: Claim, outcome: Outcome) -> Answer | None:
        """A text that has replaced a listed site's is one answer, whatever its title."""
        answer = answer_of(claim, outcome)
        if not (answer and isinstance(outcome, Read)) or _is_as_known(claim, answer):
            return answer
        text = outcome.document.text
        if claim.title is None:
            self._first_texts[claim.id] = hash(text)
            return self._new_texts.get(hash(text), answer)
        if text in visible_text(passages_of(self._frontier.db, [claim.id])[claim.id]):
            return answer
        if hash(text) not in self._new_texts:
            self._new_texts[hash(text)] = answer
            self._recount({i for i, one in self._first_texts.items() if one == hash(text)}, answer)
        return self._new_texts[hash(text)]

    def _recount(self, sites: set[int], answer: Answer) -> None:
        """New sites may have given a text before any listed site did."""
        self._own_pages = [page for page in self._own_pages if page.claim.id not in sites]
        self._held = [h._replace(answer=answer) if h.claim.id in sites else h for h in self._held]
        self._unconfirmed.visits = [
            replace(visit, answer=answer) if visit.claim.id in sites else visit
            for visit in self._unconfirmed.visits
        ]
        self._count_givers()

    def _is_common(self, answer: Answer | None) -> bool:
        return (
            answer is not None and len(self._givers.get(answer, ())) >= limits.SITES_WITH_ONE_ANSWER
        )

    def _is_trusted(self, answer: Answer) -> bool:
        return self._trusted_until.get(answer, 0) > time.monotonic()

    def _is_suspect(self, answer: Answer) -> bool:
        return self._is_common(answer) and not self._is_trusted(answer)

    def _needs_a_vote(self, answer: Answer | None) -> bool:
        """Whether one working site is too little to clear it."""
        return answer is not None and answer.kind != "failure" and self._is_suspect(answer)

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
        pages.sort(key=lambda page: page.started, reverse=True)
        self._clear_by(pages[0])
        if not pages[0].tests_http and (plain := next((p for p in pages if p.tests_http), None)):
            self._clear_by(plain)

    def _clear_by(self, page: _OwnPage) -> None:
        started, own, claim, is_secure, tests_http = page
        # A login page may lead to the few sites that it lets by.
        spared = {v.answer for v in self._unconfirmed.visits if v.claim.domain == claim.found_on}
        spared.add(own)
        spared.discard(None)
        if not is_secure:
            spared |= {answer for answer in self._givers if answer.is_about_tls}
        if not tests_http:
            spared |= self._over_http
        if not claim.is_revisit:
            spared |= {held.answer for held in self._held if held.answer and held.leads_on}
        spared.update(filter(self._needs_a_vote, self._givers))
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
        self._count_givers()
        self._over_http &= self._givers.keys()
        self._new_texts = {text: a for text, a in self._new_texts.items() if a in self._givers}
        waiting = {visit.claim.id for visit in self._waiting()}
        self._first_texts = {i: text for i, text in self._first_texts.items() if i in waiting}

    def _held_with(self, answer: Answer) -> list[Held]:
        return [held for held in self._held if held.answer == answer]

    def _waiting(self) -> list[Settled | Held]:
        return [*self._unconfirmed.visits, *self._held]

    def _count_givers(self) -> None:
        self._givers.clear()
        for visit in self._waiting():
            if visit.answer and not _is_as_known(visit.claim, visit.answer):
                self._givers[visit.answer].add(visit.family)

    def _unproven_answer(self) -> Answer | None:
        """One that was stored, since too few sites gave it, though nothing speaks for it."""
        is_all_we_have = (
            not self._has_seen_the_web
            and self._frontier.worker_count <= 1
            # To add one seed should not cost a visit to another site.
            and not all(visit.claim.is_seed for visit in self._unconfirmed.visits)
        )
        for answer, families in self._givers.items():
            is_in_doubt = is_all_we_have or len(families) > 1
            if is_in_doubt and answer.kind != "failure" and not self._is_trusted(answer):
                return answer
        return None

    def _due_for_a_probe(self, now: float, idle: bool) -> Answer | None:
        if self._false_answer:
            return self._false_answer if now - self._probed_at > _SECONDS_BETWEEN_PROBES else None
        if self._awaits_seeds and self._is_reading_seeds():
            return None
        self._awaits_seeds = False
        for held in self._held:
            is_urgent = held.leads_on and self._is_common(held.answer)
            if idle or self.should_pause or is_urgent or now - held.at > _SECONDS_BETWEEN_PROBES:
                return held.answer
        return self._unproven_answer() if idle else None

    async def _ask_controls(self, answer: Answer, started: float) -> Vote:
        vote = Vote(answer, started, set(), set())
        left_out = set() if self._false_answer else {held.claim.id for held in self._held}
        # A site that is listed by this very answer can't speak against it.
        left_out |= {visit.claim.id for visit in self._unconfirmed.visits if visit.answer == answer}
        over_http = answer in self._over_http
        found = controls(self._frontier.db, answer, left_out, over_http=over_http)
        sites = list(islice(found, limits.CONTROLS))
        if self._false_answer and not sites:  # a first crawl has only its seeds to ask
            sites = [replace(held.claim, pages=1) for held in self._held[: limits.CONTROLS]]
        least = 2 if self._needs_a_vote(answer) else 1  # mostly the first ones settle it

        async def ask(control: Claim) -> None:
            outcome = await self._visit(control)
            given = self._answer_of(control, outcome)
            is_a_page = isinstance(outcome, Read) and (
                came_over_tls(control, outcome) or not answer.is_about_tls
            )
            # A site on https may have nothing but an error of its own on plain http.
            is_its_own_error = over_http and given and not given.is_about_tls
            if given == answer:
                vote.changed.add(family_of(control.domain))
            elif is_a_page or is_its_own_error:
                vote.unchanged.add(family_of(control.domain))

        at_once = least
        while sites:
            tasks = [asyncio.create_task(ask(control)) for control in sites[:at_once]]
            sites, at_once = sites[at_once:], _CONTROLS_AT_ONCE
            try:
                for asked in asyncio.as_completed(tasks):
                    await asked
                    if self._with_revisits(vote).is_disproved and len(vote.unchanged) >= least:
                        return vote
            finally:
                for task in tasks:
                    task.cancel()
        return vote

    def _with_revisits(self, vote: Vote) -> Vote:
        if self._false_answer:  # what is held says nothing of the network as it is now
            return vote
        revisited = {h.family for h in self._held if h.answer == vote.answer and h.claim.is_revisit}
        return vote._replace(changed=vote.changed | revisited)

    def _judge(self, vote: Vote) -> None:
        answer, vote = vote.answer, self._with_revisits(vote)
        if self._false_answer:
            if vote.is_disproved:  # what is held came while the network was at fault
                self._false_answer = self._unconfirmed.false_answer = None
                self._givers.clear()
                self._frontier.release(self.abandon())
        elif not vote.is_disproved and self._is_reading_seeds():  # they may speak for either side
            self._awaits_seeds = True
        elif not vote.is_disproved and self._is_false(vote):
            self._false_answer = self._unconfirmed.false_answer = answer
            if self._frontier.run.forever:
                logger.warning("Waiting: %s", complaint(answer, self._held_with(answer)))
        else:
            if answer.kind != "failure" and self._is_common(answer):
                now = time.monotonic()
                self._trusted_until = {a: t for a, t in self._trusted_until.items() if t > now}
                self._trusted_until[answer] = now + _SECONDS_TRUSTED

            def covers(other: Answer | None) -> bool:
                needs_its_own = bool(other and other.is_about_tls) or self._needs_a_vote(other)
                needs_its_own |= other in self._over_http and answer not in self._over_http
                return other == answer or (vote.is_disproved and not needs_its_own)

            self._clear(vote.started, covers)

    def _is_false(self, vote: Vote) -> bool:
        """Whether an answer that the controls have not disproved is our network's."""
        answer = vote.answer
        held = self._held_with(answer)
        if any(isinstance(one.outcome, Interrupted) for one in held):
            return True
        if self._frontier.is_check and (vote.unchanged or are_the_sites_own(answer, held)):
            return False  # a whole list may really be dead
        if answer.is_not_found:  # what dead sites say, and a small directory can die out
            return len(vote.changed) >= limits.CONTROLS
        if vote.changed:
            families = vote.changed | self._givers.get(answer, set())
            return len(families) >= limits.SITES_WITH_ONE_ANSWER
        if answer.kind == "failure" or not may_be_one_login_page(held):
            return False
        seeds = {v.family for v in self._waiting() if v.answer == answer and v.claim.is_seed}
        return len(seeds) >= limits.SEEDS_WITH_ONE_ANSWER


def _is_as_known(claim: Claim, answer: Answer | None) -> bool:
    return claim.title is not None and answer == page_answer(claim.domain, claim.title)
