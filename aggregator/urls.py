"""Which site a URL belongs to."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ada_url import join_url, normalize_url
from publicsuffixlist import PSLFILE, PublicSuffixList, encode_idn

from aggregator import limits
from aggregator.lists import numbered_lines, packaged_text

# Only ever applied to what the WHATWG parser has written.
_PARTS = re.compile(
    r"(https?)://(?:[^/]*@)?((?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}|\[[0-9a-f:]+\])\.?"
    r"(?::(\d+))?(/[^?#]*)(\?[^#]*)?"
)
_RESERVED_SUFFIXES = {"test", "example", "localhost"}


class Url(NamedTuple):
    """An http(s) URL in normal form, without credentials or a fragment."""

    scheme: str
    host: str
    port: int | None
    path: str
    query: str = ""

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}" + (f":{self.port}" if self.port else "")

    @property
    def location(self) -> str:
        return self.path + self.query

    @property
    def site(self) -> str:
        """The host without `www.`, plus the user's path on a blog platform."""
        return without_www(self.host) + self._user_path().lower()

    @property
    def home(self) -> "Url":
        return Url(self.scheme, self.host, self.port, self._user_path() or "/")

    @property
    def is_home(self) -> bool:
        return not self.query and self.path.rstrip("/") == self._user_path()

    @property
    def is_on_platform(self) -> bool:
        """Whether its host has many sites, told apart by their paths."""
        return self.host.removeprefix("www.") in _platforms()

    def belongs_to(self, site: str) -> bool:
        return self.site == site

    def has_server_of(self, other: "Url") -> bool:
        """The same host, `www.` aside, and port. Another port may be another service."""
        return (without_www(self.host), self.port) == (without_www(other.host), other.port)

    def _user_path(self) -> str:
        pattern = _platforms().get(self.host.removeprefix("www."))
        found = pattern and pattern.match(self.path)
        return found[0] if found and len(found[0]) <= limits.USER_PATH_CHARS else ""

    def __str__(self) -> str:
        return self.origin + self.location


def parse_url(text: str, base: str | None = None) -> Url | None:
    """Read a link as a browser would. None unless it leads to an http(s) address."""
    if len(text) > limits.URL_CHARS:
        return None
    try:
        normal = join_url(base, text) if base else normalize_url(text)
    except ValueError:
        return None
    parts = _PARTS.match(normal)
    if not parts or len(parts[2]) > 253 or len(normal) > limits.URL_CHARS:
        return None
    return Url(parts[1], parts[2], int(parts[3]) if parts[3] else None, parts[4], parts[5] or "")


def parse_typed_url(text: str) -> Url | None:
    """Read an address as people type it, where the scheme may be left out."""
    if "://" in text:
        return parse_url(text)
    if text.startswith(("/", ".", "\\")) or "@" in text.partition("/")[0]:
        return None
    url = parse_url(f"https://{text}")
    if url is None or (_is_address(url.host) and not text.startswith(url.host)):
        return None  # browsers read a bare "42" as an address; in a list it is a slip
    if url.port:
        return parse_url(f"http://{text}")
    return url if is_web_host(url.host) else None


def without_www(host: str) -> str:
    return host[4:] if host.startswith("www.") and "." in host[4:] else host


def is_web_host(host: str) -> bool:
    """Whether `host` could be a site, as `intranet` and `notes.txt` could not."""
    if _is_address(host) or host == "localhost":
        return True
    name, _, suffix = host.rpartition(".")
    return bool(name) and (suffix in _RESERVED_SUFFIXES or suffix in _top_level_domains())


def registered_domain(site: str) -> str:
    """The name that someone registered: `b.com` for `a.b.com`, but all of `a.github.io`."""
    if "/" in site or _is_address(site):
        return site
    return str(_suffixes().privatesuffix(site) or site)


def covering_names(site: str) -> Iterator[str]:
    """The list entries that would cover `site`: itself, its host and each parent domain."""
    yield site
    host = site.partition("/")[0]
    while host:
        yield host
        host = host.partition(".")[2]


def _is_address(host: str) -> bool:
    return host.startswith("[") or host.rpartition(".")[2].isdigit()


@cache
def _top_level_domains() -> frozenset[str]:
    """The last label of every rule, since some have no rule of their own: `co.za`, `*.ck`."""
    rules = re.findall(r"^[^/\s]\S*", Path(PSLFILE).read_text("utf-8"), re.MULTILINE)
    return frozenset(map(encode_idn, {rule.rpartition(".")[2] for rule in rules}))


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


@cache
def _platforms() -> dict[str, re.Pattern[str]]:
    rows = (line.split() for _, line in numbered_lines(packaged_text("platforms.txt")))
    return {host: re.compile(pattern + "(?=/|$)", re.IGNORECASE) for host, pattern in rows}
