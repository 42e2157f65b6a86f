"""What speaks for and against an answer that several sites gave being our own network's."""

from typing import NamedTuple
from urllib.parse import urlsplit

from aggregator import limits
from aggregator.models.answers import Answer, page_answer, without_tokens
from aggregator.models.outcomes import Claim, Interrupted, Moved, NoAnswer, Outcome, Read, Skipped
from aggregator.text.notices import PARKED

_SITES_NAMED = 3


class Held(NamedTuple):
    """A visit that is not stored until its answer is cleared."""

    claim: Claim
    outcome: Outcome
    answer: Answer | None
    family: str
    at: float

    @property
    def leads_on(self) -> bool:
        return isinstance(self.outcome, Read | Moved | Interrupted) or bool(
            isinstance(self.outcome, Skipped) and self.outcome.links
        )


class Vote(NamedTuple):
    """What the listed sites say of an answer."""

    answer: Answer
    started: float
    changed: set[str]
    """The families of those that now give it too."""
    unchanged: set[str]
    """The families of those that give a page of their own."""

    @property
    def is_disproved(self) -> bool:
        # A login page may let a few sites by. A failure overwrites nothing, so it needs less proof.
        most_needed = 1 if self.answer.kind == "failure" else limits.CONTROLS // 2 + 1
        return len(self.unchanged) >= max(1, min(len(self.changed), most_needed))


def are_the_sites_own(answer: Answer, held: list[Held]) -> bool:
    """Whether it is nothing that a network says, or each site says it in its own words."""
    if answer.is_not_found or answer.is_error_of_one_page:
        return True
    texts = set()
    for claim, outcome, *_ in held:
        skipped = outcome.rejection if isinstance(outcome, Read | Moved) else outcome
        if isinstance(skipped, Skipped):
            if PARKED in skipped.reason:
                return True
            texts.add(without_tokens(skipped.text, claim.domain))
    return len(texts) >= limits.SITES_WITH_ONE_ANSWER


def may_be_one_login_page(held: list[Held]) -> bool:
    """With no listed site to go by, an equal title is too little: many blogs are called Home."""
    pages = set()
    for claim, outcome, *_ in held:
        if isinstance(outcome, Read):
            titles = {page_answer(claim.domain, title) for _, title in outcome.pages}
            if len(titles) > 1 or came_over_tls(claim, outcome) or not outcome.document.text:
                return False
            # A network answers every site in the same way, and so at the same path.
            path = urlsplit(outcome.fields.get("url", "")).path.removeprefix(claim.home.path)
            pages.add(without_tokens(f"{path}\n{outcome.document.text}", claim.domain))
    return len(pages) <= 1


def came_over_tls(claim: Claim, outcome: Outcome) -> bool:
    if isinstance(outcome, Read):
        return str(outcome.fields.get("url")).startswith("https:")
    home = next(iter(claim.validators), "")
    return not isinstance(outcome, NoAnswer) and home.startswith("https:")


def complaint(answer: Answer, held: list[Held]) -> str:
    advice = "Log in to it, or check any proxy. No site was changed for this"
    if cut := next((one for one in held if isinstance(one.outcome, Interrupted)), None):
        return (
            f"the pages of {cut.claim.domain} all began to give the same answer ({answer}), "
            f"so it seems that this network is answering in their place. {advice}"
        )
    if names := ",".join(one.claim.domain for one in held[:_SITES_NAMED]):
        advice += (
            ". If the sites really answer so, add new seeds that work, "
            f"or drop such sites with -a ignore={names}"
        )
    return (
        f"unrelated sites all give the same answer ({answer}), so it seems that this network "
        f"is answering in their place. {advice}"
    )
