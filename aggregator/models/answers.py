"""An outcome in brief, so that those of different sites can be compared."""

import re
from typing import NamedTuple

from aggregator.models.outcomes import (
    Claim,
    Interrupted,
    Moved,
    NoAnswer,
    Outcome,
    Read,
    Skipped,
    Unchanged,
)

_WORD = re.compile(r"[A-Za-z0-9:.-]+")
_NOT_FOUND = re.compile(r"HTTP 4(?:04|10)")
_SERVER_ERROR = re.compile(r"HTTP 5\d\d")
_LEAST_TOKEN_DIGITS = 4
_LEAST_TOKEN_CHARS = 8


class Answer(NamedTuple):
    kind: str
    """page, redirect or failure."""
    detail: str
    """The title, the site that it leads to, or the reason."""

    @property
    def is_about_tls(self) -> bool:
        return self.kind == "failure" and "certificate" in self.detail

    @property
    def is_not_found(self) -> bool:
        return self.kind == "failure" and bool(_NOT_FOUND.search(self.detail))

    @property
    def is_error_of_one_page(self) -> bool:
        """Had the whole server given it, the reason would be that of its robots.txt."""
        return self.kind == "failure" and bool(_SERVER_ERROR.fullmatch(self.detail))

    def __str__(self) -> str:
        wording = {"page": "a page called {!r}", "redirect": "a redirect to {}"}
        return wording.get(self.kind, "{}").format(self.detail)


def page_answer(domain: str, title: str) -> Answer:
    """By the title alone, since a login page has a new token in its text each time."""
    return Answer("page", without_tokens(title, domain))


def without_tokens(text: str, domain: str) -> str:
    """Less what a login page fills in: the site's name, a session id, a time or our address."""
    if text == domain.partition("/")[0]:
        return text
    return _WORD.sub(
        lambda word: "…" if _is_token(word[0]) else word[0], _without_name(text, domain)
    )


def answer_of(claim: Claim, outcome: Outcome) -> Answer | None:
    """None if nothing came from the other end."""
    match outcome:
        case Read():
            return page_answer(claim.domain, outcome.document.title)
        case Unchanged() | Moved(is_same_blog=True):
            return page_answer(claim.domain, claim.title or "")
        case Moved():
            return Answer("redirect", outcome.to.site)
        case Interrupted():
            return answer_of(claim, outcome.by)
        case Skipped(was_asked=True) | NoAnswer():
            answer = Answer("failure", _without_name(outcome.reason, claim.domain))
            return answer if isinstance(outcome, Skipped) or answer.is_about_tls else None
    return None


def _is_token(word: str) -> bool:
    if word.isdigit():
        return len(word) >= _LEAST_TOKEN_DIGITS
    return len(word) >= _LEAST_TOKEN_CHARS and any(map(str.isdigit, word))


def _without_name(text: str, domain: str) -> str:
    host = domain.partition("/")[0]
    return text.replace(f"www.{host}", host).replace(host, "…") if text != host else text
