"""Fitting Scrapy's downloader to our spiders, and the settings that then don't apply."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from scrapy.core.downloader import Downloader
from scrapy.settings import BaseSettings
from scrapy.utils.python import global_object_name

from aggregator import settings as defaults
from aggregator.errors import InputError

_HANDLER = "aggregator.handlers.GuardedDownloadHandler"

_HANDLERS = {**defaults.DOWNLOAD_HANDLERS, "http": _HANDLER, "https": _HANDLER}

_ONLY_OURS = "Only our own handler can keep a stranger's link from reaching a private address"

# net/ does the work of these, and knows what they can't: which site a request is for, and
# which address it goes to.
_REPLACED = [
    f"scrapy.downloadermiddlewares.{name}Middleware"
    for name in """cookies.Cookies downloadtimeout.DownloadTimeout httpauth.HttpAuth retry.Retry
    httpcompression.HttpCompression offsite.Offsite redirect.MetaRefresh robotstxt.RobotsTxt
    uriuserinfo.UriUserInfo
    """.split()
]

_UNSAFE_TO_IGNORE = ("DOWNLOAD_BIND_ADDRESS", "DOWNLOAD_TLS_MIN_VERSION")

_IGNORED = {
    "RETRY_*": "a page that fails gets one more try",
    "REDIRECT_* METAREFRESH_*": "pages follow redirects and forwards as a browser does",
    "JOBDIR*": "a crawl resumes from its database, and a plan carries on by itself",
    "SCHEDULER* DUPEFILTER_* DEPTH_PRIORITY DEPTH_STATS_*": "pages skip Scrapy's scheduler",
    "HTTPERROR_* REFERER_* REFERRER_* STICKY_* URLLENGTH_*": "pages skip the spider middlewares",
    "CLOSESPIDER_ERRORCOUNT SCRAPER_SLOT_*": "pages have no callbacks",
    "COOKIES_* HTTPAUTH_*": "each visit keeps its own cookies, and credentials belong in a plan",
    "DNS* TWISTED_DNS_RESOLVER": "the address check looks names up; see AGGREGATOR_DNS_SERVERS",
    "ROBOTSTXT_PARSER": "robots.txt is read by Protego",
    "CONCURRENT_REQUESTS_PER_IP": "the limit for an address is fixed",
    "DOWNLOAD_DELAY_JITTER RANDOMIZE_DOWNLOAD_DELAY": "DOWNLOAD_DELAY is the least pause",
    "DOWNLOADER_CLIENT* DOWNLOAD_TLS_* HTTP2_* HTTPX_* FTP_*": "it is for Scrapy's own handlers",
    "CONCURRENT_CONNECTIONS_* CONNECTION_*": "our handler keeps its own connections",
    "JSONVALIDATION_*": "a plan checks the JSON that it reads",
    "COMPRESSION_* DOWNLOAD_WARNSIZE DOWNLOAD_FAIL_ON_DATALOSS": "our handler reads the bodies",
}

_IGNORED_BY_PLANS = {
    "DEPTH_LIMIT": "the plan says which links to follow",
    "CONCURRENT_REQUESTS": "set CONCURRENT_REQUESTS_PER_DOMAIN",
}


def fit_downloader(settings: BaseSettings, slot: str) -> None:
    """Add our components to the user's. Raises InputError for what would undo a safeguard."""
    for name in _UNSAFE_TO_IGNORE:
        if settings[name]:
            raise InputError(f"{name} is not supported by our download handler: unset it")
    handlers = _HANDLERS | settings.getdict("DOWNLOAD_HANDLERS")
    for scheme in ("http", "https", "ftp", "ftps"):
        if handlers[scheme] != _HANDLERS[scheme]:
            raise InputError(f"DOWNLOAD_HANDLERS: remove the {scheme!r} entry. {_ONLY_OURS}")
    for name, handler in settings.getdict("DOWNLOAD_HANDLERS_BY_NAME").items():
        if handler:
            raise InputError(f"DOWNLOAD_HANDLERS_BY_NAME: remove the {name!r} entry. {_ONLY_OURS}")
    middlewares: dict[str, int | None] = {"aggregator.handlers.GuardMiddleware": 0}
    # Scrapy imports whatever is set to None, so that is only for what the user may have named.
    if settings.getdict("DOWNLOADER_MIDDLEWARES") or settings.getdict("ADDONS"):
        middlewares |= dict.fromkeys(_REPLACED)
    leave_out(settings, "DOWNLOADER_MIDDLEWARES_BASE", _REPLACED)
    slots = {slot: {"concurrency": 10**9, "delay": 0}}  # the fetcher paces each host
    # Or the cache never learns of a response that a middleware dropped, and others wait for it.
    settings.set("DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS", True, "default")
    priority = settings.maxpriority()
    settings.set("DOWNLOAD_HANDLERS", handlers, priority)
    for name, ours in (("DOWNLOADER_MIDDLEWARES", middlewares), ("DOWNLOAD_SLOTS", slots)):
        settings.set(name, settings.getdict(name) | ours, priority)


def forbid_fast_stop(downloader: Downloader) -> None:
    """A second Ctrl-C drops the downloads, and an item would be stored without its files."""

    async def drop_nothing() -> int:
        return 0

    downloader.stop = drop_nothing  # type: ignore[method-assign]


def leave_out(settings: BaseSettings, base: str, components: Iterable[str]) -> None:
    """Take some of Scrapy's components off its list, so that they are not even imported."""
    for path in components:
        settings[base].pop(path, None)


def ignored_settings(settings: BaseSettings, spider: str) -> Iterator[str]:
    """A line for each thing that the user has set, and that does not apply to `spider`."""
    reasons = _IGNORED | (_IGNORED_BY_PLANS if spider == "plan" else {})
    for name in map(str, settings):
        if settings.getpriority(name) and str(settings[name]) != str(vars(defaults).get(name)):
            for patterns, reason in reasons.items():
                if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
                    yield f"{name} does not apply to the {spider} spider: {reason}"
    if any(order is not None for order in settings.getdict("SPIDER_MIDDLEWARES").values()):
        yield f"SPIDER_MIDDLEWARES see the items of the {spider} spider, but none of its pages"
    for key, order in settings.getdict("DOWNLOADER_MIDDLEWARES").items():
        path = key if isinstance(key, str) else global_object_name(key)
        if order is not None and path in _REPLACED:
            yield f"DOWNLOADER_MIDDLEWARES: {path} stays off, since our spiders do without it"
