"""An outcome in brief, so that those of different sites can be compared."""

from typing import NamedTuple

from aggregator.models.outcomes import Claim, Moved, NoAnswer, Outcome, Read, Skipped, Unchanged


class Answer(NamedTuple):
    kind: str
    """page, redirect or failure."""
    detail: str
    """The title, the site that it leads to, or the reason."""

    @property
    def is_about_tls(self) -> bool:
        return self.kind == "failure" and "certificate" in self.detail

    def __str__(self) -> str:
        wording = {"page": "a page called {!r}", "redirect": "a redirect to {}"}
        return wording.get(self.kind, "{}").format(self.detail)


def page_answer(domain: str, title: str) -> Answer:
    """By the title alone, since a login page has a new token in its text each time."""
    return Answer("page", _without_name(title, domain))


def answer_of(claim: Claim, outcome: Outcome) -> Answer | None:
    """None if nothing came from the other end."""
    match outcome:
        case Read():
            return page_answer(claim.domain, outcome.document.title)
        case Unchanged() | Moved(is_same_blog=True):
            return page_answer(claim.domain, claim.title or "")
        case Moved():
            return Answer("redirect", outcome.to.site)
        case Skipped(is_failure=True) | NoAnswer():
            answer = Answer("failure", _without_name(outcome.reason, claim.domain))
            return answer if isinstance(outcome, Skipped) or answer.is_about_tls else None
    return None


def _without_name(text: str, domain: str) -> str:
    host = domain.partition("/")[0]
    return text.replace(f"www.{host}", host).replace(host, "…") if text != host else text
