"""Which site a URL belongs to."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ada_url import join_url, normalize_url
from publicsuffixlist import PSLFILE, PublicSuffixList, encode_idn

from aggregator import limits
from aggregator.lists import numbered_lines, packaged_list, packaged_text

# Only ever applied to what the WHATWG parser has written.
_PARTS = re.compile(
    r"(https?)://(?:[^/]*@)?((?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}|\[[0-9a-f:]+\])\.?"
    r"(?::(\d+))?(/[^?#]*)(\?[^#]*)?"
)
# Most links are already as that parser would write them, and it is slow to call.
_PLAIN = r"[\w.~%!$&()*+,;=:@-]"
_PLAIN_LINK = re.compile(
    r"(?:(https?)://(?![^/]*xn--)((?:[a-z0-9_-]{1,63}\.){0,3}[a-z]{1,20})|(?=/(?!/)))"
    rf"((?:/(?!\.|%2[eE]){_PLAIN}*+)*+)(\?(?:{_PLAIN}++|/)*+)?(?:#{_PLAIN}*+)?",
    re.ASCII,
)
_RESERVED_SUFFIXES = {"test", "example", "localhost"}
_TILDE = re.compile(r"/(?:~|%7e)[\w.-]+(?=/|$)", re.IGNORECASE)
_SERVICES = frozenset(
    "about admin api app cdn developer docs files forums help login m open policy public-api"
    " static stats status subscribe support widgets www".split()
)
"""Subdomains that a platform keeps for itself."""

LANGUAGE_FOLDER = (
    r"(?:ar|cn|de|en|es|fa|fr|hk|id|it|ja|jp|ko|kr|nl|pl|pt|ru|sv|th|tr|tw|uk|vi|zh)"
    r"(?:[-_](?:[a-z]{2}|han[st]))?"
)
BLOG_FOLDER = r"(?:[a-z]{0,10}blogs?|%E5%8D%9A%E5%AE%A2)"
# Any site has these, so they are never worth a request.
_SECTION = (
    r"(?:about(?:[-_]?(?:me|us))?|account|admin|api|archives?|articles?|assets|authors?|blogroll"
    r"|categor(?:y|ies)|changelog|contact|cv|docs?|documentation|downloads?|events|faq|feed"
    r"|f?links?|forums?|friends?|go|guestbook|guides?|help|home|index|licen[cs]es?|login|manual"
    r"|pages?|posts?|pricing|privacy|products?|projects?|register|releases?|resume|rss|search"
    r"|shop|sign[-_]?(?:in|up)|sitemap|static|support|tags?|terms|wiki|\d+)"
)
# An article's slug has more words, or is in percent-encoded Chinese.
_WORDS = r"@?[a-z\d]{1,30}(?:[-_][a-z\d]{1,20}){0,2}"
_DOTTED = r"[a-z]{1,20}\.[a-z]{1,20}(?=/)"  # without the slash it is a file
_NAME = rf"(?!{_SECTION}(?:/|$)|index\.)(?:{_DOTTED}|{_WORDS})"
_PEOPLE = r"(?:u|users?|people|members?|staff|faculty|students?|personal|homes?|blogs)"
_FOLDER_END = r"(?:/(?=index\.\w+$)|/?$)"
_FOLDER = re.compile(
    rf"/{_PEOPLE}/{_NAME}{_FOLDER_END}"
    rf"|(?:/{LANGUAGE_FOLDER})?/{BLOG_FOLDER}(?:/|$)"  # whatever follows
    rf"|/{_NAME}(?:/{BLOG_FOLDER})?{_FOLDER_END}",
    re.IGNORECASE,
)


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
        """The site that the address alone tells: the host without `www.`, and a user's path."""
        return _site_name(self.host, self._user_path())

    @property
    def home(self) -> "Url":
        """The home page of `site`."""
        path = self._user_path()
        return Url(self.scheme, self.host, self.port, path if self._is_author(path) else path + "/")

    @property
    def likely_site(self) -> str:
        """`site`, or a folder of it that may be a blog of its own. Only a visit can tell."""
        return _site_name(self.host, self._folder() or self._user_path())

    @property
    def likely_home(self) -> "Url":
        """The home page of `likely_site`."""
        if folder := self._folder():
            return Url(self.scheme, self.host, self.port, folder)
        return self.home

    @property
    def exact_site(self) -> str:
        """The name of the site that has this very page for its home, whatever its path."""
        path = self.path.removesuffix("/index.html")
        return _site_name(self.host, path) if len(path) <= limits.USER_PATH_CHARS else self.site

    @property
    def is_home(self) -> bool:
        return not self.query and self.path.rstrip("/") == self._user_path()

    @property
    def is_on_platform(self) -> bool:
        """Whether its host has many sites, told apart by their paths."""
        return self.host.removeprefix("www.") in _platforms()

    def belongs_to(self, site: str) -> bool:
        own = self.site
        if own == site or not site.startswith(f"{own}/"):
            return own == site
        return f"{_site_name(self.host, self.path)}/".startswith(f"{site}/")

    def is_upgrade_of(self, other: "Url") -> bool:
        """Whether it is on https where `other` is on http, with or without `www.`."""
        is_secured = (other.scheme, self.scheme) == ("http", "https")
        return is_secured and without_www(self.host) == without_www(other.host)

    def has_server_of(self, other: "Url") -> bool:
        """The same host, `www.` aside, and port. Another port may be another service."""
        return (without_www(self.host), self.port) == (without_www(other.host), other.port)

    def _user_path(self) -> str:
        if self.path == "/":
            return ""
        found = _platforms().get(self.host.removeprefix("www."), _TILDE).match(self.path)
        return found[0] if found and len(found[0]) <= limits.USER_PATH_CHARS else ""

    def _is_author(self, user_path: str) -> bool:
        """Whether the path names an account on a platform, and not a folder."""
        return bool(user_path) and self.is_on_platform and "~" not in user_path

    def _folder(self) -> str:
        if self.path == "/" or self.is_on_platform:
            return ""
        user = self._user_path()
        found = _FOLDER.match(self.path, len(user))
        return self.path[: found.end()] if found and found.end() <= limits.USER_PATH_CHARS else ""

    def __str__(self) -> str:
        port = f":{self.port}" if self.port else ""
        return f"{self.scheme}://{self.host}{port}{self.path}{self.query}"


def _site_name(host: str, path: str) -> str:
    return without_www(host) + path.rstrip("/").lower().replace("/%7e", "/~")


def parse_url(text: str, base: str | None = None) -> Url | None:
    """Read a link as a browser would. None unless it leads to an http(s) address."""
    if len(text) > limits.URL_CHARS:
        return None
    if len(text) < limits.URL_CHARS // 2 and (plain := _PLAIN_LINK.fullmatch(text)):
        scheme, host, path, query = plain.groups("")
        page = _parse_base(base) if base else None
        if host and (page or not base):
            return Url(scheme, host, None, path or "/", query)
        if page:
            return Url(page.scheme, page.host, page.port, path, query)
    return _parse_any(text, base)


@lru_cache(maxsize=16)
def _parse_base(base: str) -> Url | None:
    return parse_url(base)


def _parse_any(text: str, base: str | None) -> Url | None:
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
    return bool(name) and (suffix in _RESERVED_SUFFIXES or _is_top_level_domain(suffix))


@lru_cache(maxsize=2048)
def registered_domain(site: str) -> str:
    """The name that someone registered: `b.com` for `a.b.com`, but all of `a.github.io`."""
    if "/" in site or _is_address(site):
        return site
    return str(_suffixes("xn--" in site).privatesuffix(site) or site)


def is_platform_blog(site: str) -> bool:
    """Whether it is one author's part of a blog platform, by its path or its subdomain."""
    host, _, path = site.partition("/")
    if path:
        return host in _platforms()
    author, _, platform = host.partition(".")
    return platform in _subdomain_platforms() and author not in _SERVICES


def is_platform(site: str) -> bool:
    return site in _platforms() or site in _subdomain_platforms()


def family_of(site: str) -> str:
    """The name of all the sites that may have one owner. A platform's authors are unrelated."""
    if is_platform_blog(site):
        return site
    host = site.partition("/")[0]
    return host if is_platform_blog(host) else registered_domain(host)


def covering_names(site: str) -> Iterator[str]:
    """The list entries that would cover `site`: itself, the paths and the domains above it."""
    host = site
    while "/" in host:
        yield host
        host = host.rpartition("/")[0]
    while host:
        yield host
        host = host.partition(".")[2]


def _is_address(host: str) -> bool:
    return host.startswith("[") or host.rpartition(".")[2].isdigit()


def _is_top_level_domain(label: str) -> bool:
    return label in _top_level_domains(label.startswith("xn--"))


@cache
def _top_level_domains(in_punycode: bool) -> frozenset[str]:
    """The last label of every rule, since some have no rule of their own: `co.za`, `*.ck`."""
    rules = re.findall(r"^[^/\s]\S*", Path(PSLFILE).read_text("utf-8"), re.MULTILINE)
    labels = {rule.rpartition(".")[2] for rule in rules}
    return frozenset(map(encode_idn, labels) if in_punycode else filter(str.isascii, labels))


@cache
def _suffixes(with_punycode: bool) -> PublicSuffixList:
    """Encoding the rules takes most of the time to load them, and few names need it."""
    return PublicSuffixList(accept_encoded_idn=with_punycode)


@cache
def _platforms() -> dict[str, re.Pattern[str]]:
    rows = (line.split() for _, line in numbered_lines(packaged_text("platforms.txt")))
    return {
        row[0]: re.compile(f"(?:{row[1]})(?=/|$)", re.IGNORECASE)
        for row in rows
        if not row[0].startswith("*.")
    }


@cache
def _subdomain_platforms() -> frozenset[str]:
    return frozenset(name[2:] for name in packaged_list("platforms.txt") if name.startswith("*."))
