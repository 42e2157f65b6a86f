"""The settings, as values.

Our defaults are here and not in settings.py, so that the pipelines work in any project.
"""

import json
import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote as percent_encode
from urllib.parse import urlsplit
from urllib.request import url2pathname
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from aggregator import limits
from aggregator.arguments import as_integer, as_number, as_path
from aggregator.errors import InputError, suggest
from aggregator.files import make_folder
from aggregator.lists import is_file, packaged_list
from aggregator.models.options import Rules, read_sites
from aggregator.net.addresses import as_address
from aggregator.net.fetcher import Pace
from aggregator.net.network import Network
from aggregator.pages.masthead import Masthead
from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.directory.refiling import refile_if_due
from aggregator.strings import one_line
from aggregator.system import program, quote
from aggregator.text.analyzer import Analyzer
from aggregator.text.lexicon import Lexicon
from aggregator.text.subject_list import read_subjects
from aggregator.text.subjects import Subjects
from aggregator.text.user_lists import read_synonyms, read_words
from aggregator.text.words import Tokenizer
from aggregator.urls import parse_url, without_www

T = TypeVar("T")

DEFAULTS: dict[str, str | None] = {
    "AGGREGATOR_OUTPUT": "output",
    "AGGREGATOR_DATABASE": "",
    "AGGREGATOR_TITLE": "",
    "AGGREGATOR_ABOUT": "",
    "AGGREGATOR_URL": "",
    "AGGREGATOR_ALLOW_NETWORKS": "",
    "AGGREGATOR_DNS_SERVERS": "",
    "AGGREGATOR_CONTACT": "",
    "AGGREGATOR_COMMON_HOSTS": None,
    "AGGREGATOR_SITES_PER_DOMAIN": "50",
    "AGGREGATOR_RENDER": "auto",
    "AGGREGATOR_CHROMIUM": "",
    "AGGREGATOR_TOKEN": "",
    "AGGREGATOR_OPENSEARCH_USER": "",
    "AGGREGATOR_OPENSEARCH_PASSWORD": "",
    "AGGREGATOR_OPENSEARCH_API_KEY": "",
    "AGGREGATOR_SEARCHERS": None,
    "AGGREGATOR_RETRY_SECONDS": "60",
    "AGGREGATOR_TOKENIZER": "rjieba",
    "AGGREGATOR_WORDS": "",
    "AGGREGATOR_STOP_WORDS": "",
    "AGGREGATOR_SYNONYMS": "",
    "AGGREGATOR_SUBJECTS": "",
    "AGGREGATOR_RANKING": "topics",
    "AGGREGATOR_MIN_COUNT": "1",
    "AGGREGATOR_MAX_COUNT": "50",
}
_SAFE_IN_A_COMMENT = " !#$%&'*+,/:;<=>?@[]"
_SECRET = re.compile("(?:DATABASE|TOKEN|PASSWORD|KEY)$")


def check_settings(settings: BaseSettings) -> None:
    for name in ("CONCURRENT_REQUESTS", "DOWNLOAD_MAXSIZE"):
        as_integer(name, str(settings[name]), most=2**62)
    for name in ("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT"):
        as_number(name, str(settings[name]))
    for feed in map(str, settings.getdict("FEEDS")):
        path = Path(url2pathname(urlsplit(feed).path) if feed.startswith("file:") else feed)
        if "%(" in feed or re.match(r"(?!file:)\w\w+:", feed):
            continue
        if not path.exists():
            make_folder(path.parent)
        elif path.is_dir() or not os.access(path, os.W_OK):
            raise InputError(f"can't write the feed {path}")
    for name in map(str, settings):
        if name.upper().startswith("AGGREGATOR_") and name not in DEFAULTS:
            raise InputError(f"unknown setting {name!r}; {suggest(name, DEFAULTS)}")


def check_environment() -> list[str]:
    """Refuse a mistyped name. Return the other unknown ones, which may be another program's."""
    ours = {name.removeprefix("AGGREGATOR_"): name for name in DEFAULTS}
    unknown = [
        name
        for name in os.environ
        if re.match("(?i:AGGREGATOR_)(?!VAR_)", name) and name not in DEFAULTS
    ]
    for name in unknown:
        if near := get_close_matches(name.upper().removeprefix("AGGREGATOR_"), ours, 1, 0.75):
            raise InputError(
                f"unknown setting {name!r} in the environment; did you mean {ours[near[0]]!r}?"
            )
    return unknown


def _value(settings: BaseSettings, name: str) -> object:
    """From -s, or else the environment, or else the project's settings."""
    if name in os.environ and (settings.getpriority(name) or 0) < SETTINGS_PRIORITIES["cmdline"]:
        return os.environ[name]
    return settings.get(name, DEFAULTS[name])


def text(settings: BaseSettings, name: str) -> str:
    value = _value(settings, name)
    if isinstance(value, list | tuple | set):
        return ",".join(map(str, value))
    return "" if value is None else str(value)


def integer(settings: BaseSettings, name: str, least: int = 0) -> int:
    return as_integer(name, text(settings, name), least=least)


def output_folder(settings: BaseSettings) -> Path:
    if not (folder := text(settings, "AGGREGATOR_OUTPUT")).strip():
        raise InputError("AGGREGATOR_OUTPUT is empty: give it the name of a folder")
    return as_path("AGGREGATOR_OUTPUT", folder)


def database_location(settings: BaseSettings) -> Path | str:
    url = text(settings, "AGGREGATOR_DATABASE").strip()
    if url and not url.startswith(("postgresql://", "postgres://")):
        raise InputError(
            "AGGREGATOR_DATABASE must start with postgresql://, or be empty for SQLite"
        )
    return url or output_folder(settings) / FILE_NAME


def existing_database(settings: BaseSettings) -> Database:
    location = database_location(settings)
    if isinstance(location, str):
        db = Database(location)
        if db.value("SELECT 1 FROM sites LIMIT 1"):
            refile_if_due(db)
            return db
        db.close()
        where = db.driver.name
    elif location.exists():
        db = Database(location)
        refile_if_due(db)
        return db
    else:
        where = str(location.parent)
    raise InputError(
        f"there is no crawl in {where} yet. First run: "
        f"{program()} crawl domains -a seeds=my.blog{typed_settings(settings)}"
    )


def entries(settings: BaseSettings, name: str) -> list[str]:
    return re.findall(r"[^\s,;，；]+", text(settings, name))


def network(settings: BaseSettings) -> Network:
    obeys = settings.getbool("ROBOTSTXT_OBEY")
    name = "CONCURRENT_REQUESTS_PER_DOMAIN"
    pace = Pace(as_integer(name, str(settings[name]), least=1), settings.getfloat("DOWNLOAD_DELAY"))
    return Network(
        allowed_networks=entries(settings, "AGGREGATOR_ALLOW_NETWORKS"),
        dns_servers=_dns_servers(settings),
        robots_agent=(settings["ROBOTSTXT_USER_AGENT"] or "Aggregator") if obeys else None,
        user_agent=_user_agent(settings),
        timeout=settings.getfloat("DOWNLOAD_TIMEOUT"),
        verify=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        chromium=text(settings, "AGGREGATOR_CHROMIUM"),
        pace=pace,
        host_paces=_host_paces(settings, pace),
    )


def _user_agent(settings: BaseSettings) -> str:
    """USER_AGENT, with the user's contact as a comment."""
    agent: str = settings["USER_AGENT"]
    if not (contact := text(settings, "AGGREGATOR_CONTACT").strip()):
        return agent
    if not contact.isprintable() or len(contact) > limits.CONTACT_CHARS:
        raise InputError(
            f"AGGREGATOR_CONTACT must be one line of at most {limits.CONTACT_CHARS} characters, "
            "such as a web or email address"
        )
    comment = f"(+{percent_encode(contact, safe=_SAFE_IN_A_COMMENT)})"
    return agent if comment in (agent or "") else f"{agent or ''} {comment}".lstrip()


def _host_paces(settings: BaseSettings, usual: Pace) -> dict[str, Pace]:
    paces = {}
    try:
        for host, slot in settings.getdict("DOWNLOAD_SLOTS").items():
            given, name = usual._replace(**slot), f"DOWNLOAD_SLOTS: {host}:"
            paces[without_www(host.lower())] = Pace(
                as_integer(f"{name} concurrency", str(given.concurrency), least=1),
                as_number(f"{name} delay", str(given.delay)) or 0.0,
            )
    except (TypeError, ValueError):
        example = '{"a.com": {"concurrency": 1, "delay": 2}}'
        raise InputError(f"DOWNLOAD_SLOTS takes only these two for a host: {example}") from None
    return paces


def _dns_servers(settings: BaseSettings) -> list[str]:
    servers = entries(settings, "AGGREGATOR_DNS_SERVERS")
    for server in servers:
        with_port = parse_url(f"http://{server}")
        if not as_address(with_port.host if with_port else server):
            raise InputError(f"AGGREGATOR_DNS_SERVERS: {server!r} is not an IP address")
    return servers


def typed_settings(settings: BaseSettings) -> str:
    """Our settings as they were given with -s, for a command that the user is to run next."""
    return "".join(
        f" -s {name}=" + ("..." if _SECRET.search(name) else quote(text(settings, name)))
        for name in DEFAULTS
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
    )


def masthead(settings: BaseSettings) -> Masthead:
    return Masthead(
        _line(settings, "AGGREGATOR_TITLE", limits.DIRECTORY_TITLE_CHARS),
        _line(settings, "AGGREGATOR_ABOUT", limits.DIRECTORY_ABOUT_CHARS),
        _published_url(settings),
    )


def _line(settings: BaseSettings, name: str, most: int) -> str:
    line = one_line(text(settings, name))
    if len(line) > most:
        raise InputError(f"{name} has {len(line):,} characters, and may have {most:,} at most")
    return line


def _published_url(settings: BaseSettings) -> str:
    if not (given := text(settings, "AGGREGATOR_URL").strip()):
        return ""
    url = parse_url(given)
    if not url or not re.fullmatch(r"(?i:https?)://[^\s/?#@]+(/[^\s?#]*)?", given):
        raise InputError(
            "AGGREGATOR_URL must be the address at which the site is published, such as "
            "https://me.example/blogs/, with no spaces, password, ? or #"
        )
    return str(url).removesuffix("/index.html").rstrip("/") + "/"


def render_mode(settings: BaseSettings) -> str:
    mode, modes = text(settings, "AGGREGATOR_RENDER").strip().lower(), ("auto", "never", "always")
    if mode not in modes:
        raise InputError(f"AGGREGATOR_RENDER: no mode {mode!r}; {suggest(mode, modes)}")
    return mode


def searchers(settings: BaseSettings) -> dict[str, object]:
    try:
        given: Any = _value(settings, "AGGREGATOR_SEARCHERS") or {}
        return dict(json.loads(given) if isinstance(given, str) else given)
    except (TypeError, ValueError):
        example = '{"mine": "my_module.MySearcher"}'
        raise InputError(f"AGGREGATOR_SEARCHERS must map names to classes: {example}") from None


def rules(settings: BaseSettings) -> Rules:
    name = "AGGREGATOR_COMMON_HOSTS"
    packaged = _value(settings, name) is None
    return Rules(
        common_hosts=frozenset(packaged_list("common_hosts.txt"))
        if packaged
        else read_sites(text(settings, name), name),
        sites_per_domain=integer(settings, "AGGREGATOR_SITES_PER_DOMAIN", least=1),
    )


def _own_list(
    settings: BaseSettings, reader: Callable[[str, str], T], name: str, usual_file: str
) -> T | None:
    """The file that the setting names, or else the usual one in the output folder."""
    usual = output_folder(settings) / usual_file
    path = text(settings, name) or (str(usual) if is_file(str(usual)) else "")
    return reader(path, name) if path else None


def _lexicon(settings: BaseSettings) -> Lexicon:
    return Lexicon(
        _own_list(settings, read_words, "AGGREGATOR_WORDS", "words.txt") or (),
        _own_list(settings, read_words, "AGGREGATOR_STOP_WORDS", "stopwords.txt") or (),
        synonyms(settings),
    )


def synonyms(settings: BaseSettings) -> dict[str, str]:
    return _own_list(settings, read_synonyms, "AGGREGATOR_SYNONYMS", "synonyms.txt") or {}


def subjects(settings: BaseSettings) -> Subjects:
    return Subjects(_own_list(settings, read_subjects, "AGGREGATOR_SUBJECTS", "subjects.txt"))


def analyzer(settings: BaseSettings) -> Analyzer:
    return Analyzer(
        Tokenizer(_lexicon(settings), text(settings, "AGGREGATOR_TOKENIZER")),
        text(settings, "AGGREGATOR_RANKING"),
        integer(settings, "AGGREGATOR_MIN_COUNT"),
        integer(settings, "AGGREGATOR_MAX_COUNT"),
        subjects(settings),
    )


_analyzers: WeakKeyDictionary[Crawler, Analyzer] = WeakKeyDictionary()


def shared_analyzer(crawler: Crawler) -> Analyzer:
    """One for all of a crawler's pipelines, since its dictionary is large."""
    if crawler not in _analyzers:
        _analyzers[crawler] = analyzer(crawler.settings)
    return _analyzers[crawler]
