"""A query as Scrapy's request, and Scrapy's response as a reply."""

from scrapy import Request
from scrapy.http import Response

from aggregator import limits
from aggregator.files import storage_errors
from aggregator.net.messages import Query, Reply

# Keys of a request's meta: the URL that the fetcher has cleared, `Query.must_be_whole`,
# `Query.save_to`, and what the server answered.
PAGE_URL = "aggregator_page_url"
MUST_BE_WHOLE = "aggregator_must_be_whole"
SAVE_TO = "aggregator_save_to"
REPLY = "aggregator_reply"


def as_request(query: Query) -> Request:
    url = str(query.url)
    meta = {PAGE_URL: url, "verbatim_url": True, "dont_redirect": True}
    if query.must_be_whole:
        meta[MUST_BE_WHOLE] = True
    if query.save_to:  # the response has no body to cache
        meta |= {SAVE_TO: str(query.save_to), "dont_cache": True}
    if query.max_bytes:
        meta["download_maxsize"] = query.max_bytes
    if query.max_bytes == limits.ROBOTS_BYTES:  # if rewritten, it must not wait for itself
        meta["dont_obey_robotstxt"] = True
    if query.method == "HEAD":  # it asks whether the network is up
        meta["dont_cache"] = True
    headers = {
        name: text.encode("utf-8", "surrogateescape") for name, text in query.headers.items()
    }
    return Request(url, None, query.method, headers, query.body, meta=meta)


def as_reply(query: Query, request: Request, response: Response) -> Reply:
    if query.save_to and response.status < 300 and response.body:  # from a user's middleware
        with storage_errors(query.save_to):
            query.save_to.write_bytes(response.body)
    headers = {
        name.decode("latin-1").lower(): b"\n".join(values).decode("utf-8", "surrogateescape")
        for name, values in response.headers.items()
    }
    truncated, cached = "truncated" in response.flags, "cached" in response.flags
    broken = request.meta[REPLY].broken if truncated and REPLY in request.meta else ""
    return Reply(query.url, response.status, headers, response.body, truncated, cached, broken)
