"""What a visit is asked to do, and what can come of it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from aggregator.models.post import Post
from aggregator.text.document import Document
from aggregator.urls import Url

NOT_A_BLOG = "not a blog, and the crawl had only=blogs"
SAME_BLOG = "the same blog as"

Validators = dict[str, dict[str, str]]
"""For each URL that was read, the headers that ask whether it has changed."""

Cause = Literal["failure", "private", "closed", "spam", "replaced", "wall", "unchecked"]
"""Why a visit gave no record. `wall` and `unchecked` say nothing of how the site is doing."""


class Trouble(NamedTuple):
    """What went wrong on a site's last visits."""

    reason: str | None = None
    failures: int = 0
    since: float | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    """A site taken from the queue."""

    id: int
    domain: str
    home: Url
    depth: int = 0
    found_on: str | None = None
    priority: int = 0
    """Lower goes first. A seed has the negative of its run's id."""
    is_revisit: bool = False
    pages: int = 1
    posts: int = 0
    """How many of its newest posts to keep."""
    only_blogs: bool = False
    entries: tuple[Url, ...] = ()
    """Pages that a seed or a redirect named, to read besides the home page."""
    validators: Validators = field(default_factory=dict)
    section_validators: Validators = field(default_factory=dict)
    """Of the pages by which a folder was last found to be a section."""
    title: str | None = None
    """Of a listed site, as it was last read."""
    trouble: Trouble = field(default_factory=Trouble)
    insists: bool = False
    """Whether the user has said that this very address is a site, so that it is never merged."""
    is_member: bool = False
    feed: Url | None = None
    """The feed that the list of members gives it."""

    @property
    def is_seed(self) -> bool:
        return self.priority < 0

    @property
    def is_folder(self) -> bool:
        """Whether it is under a path that does not by itself make a site."""
        return self.domain != self.home.site

    def may_list(self, kind: str) -> bool:
        return kind == "blog" or self.is_revisit or not self.only_blogs

    def may_follow(self, kind: str) -> bool:
        """Whether the links of a site of this kind are wanted. A seed's always are."""
        return kind == "blog" or self.depth == 0 or not self.only_blogs


@dataclass(slots=True)
class _Outcome:
    over_http: bool = field(default=False, kw_only=True, compare=False)
    """Whether the home page was last asked for on plain http, if only to be sent on."""


@dataclass(slots=True)
class Read(_Outcome):
    document: Document
    links: list[Url]
    fields: dict[str, Any] = field(default_factory=dict)
    """The fields of the site that the visit found. The pipelines find the others."""
    pages: list[tuple[str, str]] = field(default_factory=list)
    """The URL and title of each."""
    posts_wanted: int = 0
    unedited_posts: list[Post] | None = None
    """The posts as they were found, if a pipeline has changed those in `fields`."""
    validators: Validators = field(default_factory=dict)
    link_roles: dict[str, str] = field(default_factory=dict)
    """By site, `friend` or `comment`. Any other link is plain."""
    feed_trouble: str = ""
    """What is wrong with its feed."""
    wants_browser: bool = False
    """A page was a shell, and there was no browser."""
    missed_pages: int = 0
    """Pages that failed for a reason that may pass."""
    rejection: "Skipped | None" = None
    """What to store instead, if this is not the site that was here before."""


@dataclass(slots=True)
class Unchanged(_Outcome):
    pass


@dataclass(slots=True)
class Moved(_Outcome):
    to: Url
    is_same_blog: bool = False
    """Whether a listed site has been recognised at the new place."""
    is_to_a_section: bool = False
    """Whether the new place is known to be no site of its own."""
    rejection: "Skipped | None" = None
    """What to store instead, if the move is not to be followed."""


@dataclass(slots=True)
class Mirror(_Outcome):
    """The same blog answers under its canonical name."""

    of: Url


@dataclass(slots=True)
class Section(_Outcome):
    """The folder is no site of its own, but a part of the site above it."""

    validators: Validators = field(default_factory=dict)
    """Of the pages that show it."""


@dataclass(slots=True)
class Skipped(_Outcome):
    reason: str
    links: list[Url] = field(default_factory=list)
    final: bool = False
    """The site's own wish, or our rule. Anything else may pass, so a listing outlives it."""
    retry_in: float | None = None
    wants_browser: bool = False
    is_failure: bool = True
    """Whether it counts towards the failures that unlist a site."""
    was_asked: bool = True
    """False if our own middleware kept the request back."""
    link_roles: dict[str, str] = field(default_factory=dict)
    cause: Cause = "failure"
    text: str = ""
    """Of the page that was objected to."""


@dataclass(slots=True)
class Interrupted(_Outcome):
    """In mid-visit every page, even the home page, began to give one answer."""

    by: Read | Moved | Skipped


@dataclass(slots=True)
class PutOff(_Outcome):
    pass


@dataclass(slots=True)
class NoAnswer(_Outcome):
    """A failure that is the site's only if our own network works."""

    reason: str
    fake_address: bool = False
    was_refused: bool = False


Outcome = Read | Unchanged | Moved | Mirror | Section | Skipped | Interrupted | PutOff | NoAnswer
