"""What a crawl is asked to do: its `-a` arguments, and the rules on which sites it visits."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from aggregator import limits
from aggregator.arguments import as_flag, as_integer, as_number, check_names
from aggregator.errors import InputError
from aggregator.lists import is_file, packaged_list, read_addresses, read_file
from aggregator.text.site_lists.entries import Entry, SiteList, Unreadable
from aggregator.text.site_lists.formats import parse_site_list
from aggregator.urls import Url, covering_names, is_platform_blog, parse_typed_url

NAMES = "seeds members max_sites depth pages posts only ignore refresh_days forever workers".split()


@dataclass(frozen=True, slots=True)
class Options:
    """None stands for an argument that was not given."""

    seeds: tuple[Url, ...] = ()
    members: SiteList | None = None
    """Without entries it ends all membership."""
    members_address: Url | None = None
    """Where on the web the list of members is to be fetched from."""
    bad_seeds: tuple[str, ...] = ()
    """What is wrong with lines of the seeds' file."""
    ignore: frozenset[str] = frozenset()
    max_sites: int | None = None
    depth: int | None = None
    depth_limit: int | None = None
    """Scrapy's DEPTH_LIMIT. It caps the depth of any run, and is not stored with it."""
    pages: int | None = None
    posts: int | None = None
    only_blogs: bool | None = None
    refresh_days: float | None = None
    forever: bool = False
    workers: int = 1
    run: int | None = None
    """The run that an extra worker is to join."""
    command: str = ""
    """A digest that tells the same command when it is run again. Empty for no arguments."""

    @classmethod
    def parse(cls, arguments: Mapping[str, str]) -> Self:
        check_names(arguments, NAMES)
        get = arguments.get
        seed_list = _read_list(get("seeds", ""), "seeds")
        seeds = [entry.page for entry in seed_list.entries]
        members = _read_members(arguments["members"]) if "members" in arguments else None
        if "seeds" in arguments and not seeds:
            raise InputError(f"seeds: {arguments['seeds']!r} holds no addresses")
        max_sites = as_integer("max_sites", get("max_sites"))
        forever = as_flag("forever", get("forever", "false"))
        if forever and max_sites:
            raise InputError("forever=true never stops, so it can't be given a max_sites")
        # How many workers do it does not change what is to be done.
        task = sorted(pair for pair in arguments.items() if pair[0] != "workers")
        digest = hashlib.sha256(repr(task).encode(errors="replace"))
        for seed in seeds:  # a file may have been edited since
            digest.update(str(seed).encode())
        return cls(
            seeds=tuple(seeds),
            members=members if isinstance(members, SiteList) else None,
            members_address=members if isinstance(members, Url) else None,
            bad_seeds=tuple(seed_list.complaints),
            ignore=read_sites(get("ignore", ""), "ignore"),
            max_sites=max_sites,
            depth=as_integer("depth", get("depth")),
            pages=as_integer("pages", get("pages"), least=1, most=limits.PAGES_PER_SITE),
            posts=as_integer("posts", get("posts"), most=limits.POSTS_PER_SITE),
            only_blogs=_only_blogs(get("only")),
            refresh_days=as_number("refresh_days", get("refresh_days")),
            forever=forever,
            workers=as_integer("workers", get("workers", "1"), least=1, most=limits.WORKERS),
            command=digest.hexdigest() if task else "",
        )


def _read_list(value: str, what: str) -> SiteList:
    if not is_file(value):
        return SiteList(value, list(map(Entry, read_addresses(value, what, parse_typed_url))))
    content = read_file(value, what)
    try:
        return parse_site_list(content, value)
    except Unreadable as error:
        raise InputError(f"{what}: {value} {error}") from None


def _read_members(value: str) -> SiteList | Url:
    """A single address is where the list is."""
    if value.strip().lower() == "none":
        return SiteList(value)
    found = _read_list(value, "members")
    if not found.entries:
        raise InputError(f"members: {value!r} holds no addresses. members=none ends all membership")
    return found if is_file(value) or found.entries[1:] else found.entries[0].url


def _only_blogs(value: str | None) -> bool | None:
    if value is None:
        return None
    if (choice := value.strip().lower()) not in ("blogs", "blog", "all"):
        raise InputError(f"only: {value!r} is neither blogs nor all")
    return choice != "all"


def read_sites(value: str, what: str) -> frozenset[str]:
    """A list of sites, or a file of them. `*.a.com` means what `a.com` does."""

    def site(entry: str) -> str | None:
        url = parse_typed_url(
            entry.removeprefix("*.") if entry.startswith("*") else entry.removeprefix(".")
        )
        return url.likely_site if url else None

    return frozenset(read_addresses(value, what, site))


_SIBLINGS_PER_HOP = 5


@dataclass(frozen=True, slots=True)
class Rules:
    common_hosts: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()
    sites_per_domain: int = 50

    def exclusion(self, site: str, nth_in_family: int = 0) -> str | None:
        for name in covering_names(site):
            if name in self.ignored:
                return f"ignored ({name})"
            if self._is_common_under(name, site):
                return f"a common host ({name}), which is crawled only as a seed"
        if nth_in_family >= self.sites_per_domain:
            return f"its domain already has {self.sites_per_domain} sites in the crawl"
        return None

    def is_common(self, site: str) -> bool:
        return any(self._is_common_under(name, site) for name in covering_names(site))

    def _is_common_under(self, name: str, site: str) -> bool:
        return name in self.common_hosts and (name == site or not _is_on_a_platform_blog(site))

    @property
    def digest(self) -> str:
        content = (sorted(self.common_hosts), sorted(self.ignored), self.sites_per_domain)
        platforms = packaged_list("platforms.txt")
        return hashlib.sha256(repr((content, platforms)).encode()).hexdigest()


def _is_on_a_platform_blog(site: str) -> bool:
    return is_platform_blog(site) or is_platform_blog(site.partition("/")[0])


def priority(depth: int, nth_in_family: int) -> int:
    """A site's depth, plus a hop for every few sites of its family found before it."""
    return depth + nth_in_family // _SIBLINGS_PER_HOP
