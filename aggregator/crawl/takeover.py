"""Noticing in a long visit that something, such as a login page, now answers for every page."""

from aggregator import limits
from aggregator.crawl.journal import Journal
from aggregator.crawl.links import Page
from aggregator.crawl.reader import Elsewhere, SiteReader, TurnedAway
from aggregator.models.answers import Answer, answer_of, page_answer
from aggregator.models.outcomes import Claim, Moved, Read, Skipped
from aggregator.net.chains import retry
from aggregator.net.messages import FetchError
from aggregator.store.queue.checkpoints import Checkpoints


class TakenOver(Exception):
    def __init__(self, by: Read | Moved | Skipped) -> None:
        self.by = by


class TakeoverWatch:
    """When page after page gives one answer, asks whether the home page now gives it too."""

    def __init__(
        self,
        claim: Claim,
        home: Page,
        reader: SiteReader,
        journal: Journal,
        checkpoints: Checkpoints | None,
    ) -> None:
        self._claim = claim
        self._home = home.url
        self._reader = reader
        self._checkpoints = checkpoints
        # A visit may be taken up while the login page is still there.
        title = journal.table("title", dict[str, str]()).setdefault("home", home.document.title)
        self._own_answers: set[Answer | None] = {None, page_answer(claim.domain, title)}
        self._last: Answer | None = None
        self._in_a_row = 0

    @property
    def is_in_doubt(self) -> bool:
        """While it is, no checkpoint may be saved."""
        return self._in_a_row > 1

    async def check(self, result: Page | FetchError) -> None:
        """Take note of what a page gave. Raises TakenOver."""
        outcome = _as_outcome(result)
        answer = answer_of(self._claim, outcome) if outcome else None
        is_repeat = answer == self._last and answer not in self._own_answers
        self._last, self._in_a_row = answer, self._in_a_row + 1 if is_repeat else 1
        if self._in_a_row < limits.EQUAL_ANSWERS_IN_A_ROW:
            return
        if (home := await self._ask_home()) and answer_of(self._claim, home) == answer:
            self._void_last_checkpoint()
            raise TakenOver(home)
        self._own_answers.add(answer)
        self._in_a_row = 0

    async def _ask_home(self) -> Read | Moved | Skipped | None:
        try:
            return _as_outcome(await retry(lambda: self._reader.read(self._home, for_links=True)))
        except FetchError as error:
            return _as_outcome(error)

    def _void_last_checkpoint(self) -> None:
        """It may hold the first of the false pages. A journal is read up to an empty part."""
        site = self._claim.id
        if self._checkpoints and (parts := self._checkpoints.load(site)):
            self._checkpoints.save(site, len(parts) - 1, b"")


def _as_outcome(result: Page | FetchError) -> Read | Moved | Skipped | None:
    """None for a broken link, and for a failure that the visit counts as a missed page."""
    match result:
        case Page():
            return Read(result.document, [])
        case Elsewhere():
            return Moved(result.url)
        case TurnedAway(may_be_rate_limit=False):
            return Skipped(str(result))
    return None
