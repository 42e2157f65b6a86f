"""How a list in JSON goes on: by a header, an address, a cursor or a number."""

import re
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl

from aggregator.errors import CrawlError
from aggregator.learning.drafts import Draft
from aggregator.learning.json_data.lists import are_same_rows
from aggregator.learning.json_data.paths import jmespath_of
from aggregator.learning.pagers.unnamed import FoundPager, unnamed_pager
from aggregator.learning.pages import Page, page_requests
from aggregator.net.messages import FetchError, Query
from aggregator.seeker import wording
from aggregator.seeker.selectors import Selection

Fetch = Callable[[Draft, Query], Awaitable[Page]]
"""Sends a request with the `headers` of a plan's header."""
KeyPath = tuple[str, ...]
Guess = tuple[Draft, Query]
"""A pager that may work, and its request for the second page."""

_DEEPEST = 6
_NEXT_IN_HEADER = re.compile(r"""rel\s*=\s*"?[^";,]*\bnext\b""", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|\.?/|\?")
# Names in lower case, without `_`.
_NEXT = re.compile(r"(?:odata)?next(?:page)?(?:url|uri|link|href)?")
_PAGE = re.compile(r"(?:cur(?:rent)?)?page(?:no|num|number|index|idx)?|paged|pn?|current")
_OFFSET = re.compile(r"(?:page)?offset|start(?:index|row|at)?|skip(?:count)?|from|begin")
_SIZE = re.compile(r"(?:page)?(?:limit|size)|perpage|count|rows|length|take|num|ps")
_CURSOR = re.compile(
    r"(?:next|end|start)?(?:page)?cursor(?:mark)?|next(?:page)?(?:token|id|key|offset|maxid)?"
    r"|after|pagetoken|continuation(?:token)?|(?:max|last)id|marker"
)
_ROW_COUNT = re.compile(r"(?:item|record|row)?count|numfound|records(?:total|filtered)|nbhits")
_ABOUT_THE_LIST = re.compile(r"data|result|response|(?:response)?meta(?:data)?|info|pag\w+")
_NO_CURSOR = (None, "", 0, "0", -1, "-1")
_PAGE_COUNT = re.compile(r"(?:nb|num)?pages")
_PAGE_IN_PATH = re.compile(r"([^?]*[/_-]page[/_-]?)([0-9]{1,9})((?:\.json|/)?(?:\?.*)?)")
_NEXT_IN_LINKS = "links[?rel == 'next'].href | [0]"


def stated_pager(page: Page) -> Draft:
    """The header's keys, where the answer itself gives the next page's address."""
    facts = _facts(page.source().root)
    if _NEXT_IN_HEADER.search(page.headers.get("link", "")):
        return {"next": {"header": "Link"}}
    for keys, value in facts.items():
        name = keys[-2] if len(keys) > 1 and keys[-1] in ("href", "url") else keys[-1]
        if _NEXT.fullmatch(_plain(name)) and isinstance(value, str) and _ADDRESS.match(value):
            return {"next": jmespath_of(keys)}
    if Selection(_NEXT_IN_LINKS, "jmespath").apply(page.source().root):
        return {"next": _NEXT_IN_LINKS}
    return {}


async def find_pager(header: Draft, page: Page, rows: str, fetch: Fetch) -> FoundPager:
    """`rows` is the JMESPath of the list. A guess counts only if it leads to rows that are new."""
    if stated := stated_pager(page):
        return FoundPager(stated)
    data, selection = page.source().root, Selection(rows, "jmespath")
    first, facts = selection.apply(data), _facts(data)
    sent = _sent(header)
    to_grow_into: Draft = {}
    has_more = says_more(page, len(first))

    async def rows_from(query: Query) -> list[Any] | None:
        try:
            source = (await fetch(header, query)).source()
        except (CrawlError, FetchError):
            return None
        return selection.apply(source.root) if source.is_json else None

    def are_new(second: list[Any] | None) -> bool:
        if not second or are_same_rows(first, second):
            return False
        return 2 * sum(row not in first for row in second) > len(second)

    guesses = chain(
        _cursor_guesses(header, sent, facts),
        _number_guesses(header, sent, facts, len(first)),
        _last_row_guesses(header, rows, first) if has_more else (),
    )
    for pager, query in guesses:
        second = await rows_from(query)
        if are_new(second):
            # A random or live list gives new rows to any request.
            is_told = has_more or "next" in pager or pager["pageParam"] in sent
            if not is_told and are_new(await rows_from(page_requests(header).first())):
                return FoundPager({})
            return FoundPager(pager | _end(facts))
        if second == [] and pager.get("pageParam") in sent:
            to_grow_into = to_grow_into or pager | _step_when_full(pager, sent)
    if to_grow_into or says_all(page, len(first)):
        return FoundPager(to_grow_into)
    numbers = {
        name: number
        for name, value in sent.items()
        if (number := _whole_number(value)) is not None
        if not any(known.fullmatch(_last(name)) for known in (_PAGE, _OFFSET, _SIZE))
    }
    found = await unnamed_pager(header, numbers, first, rows_from)
    # A random or live list gives new rows to any request.
    if found.doubt and are_new(await rows_from(page_requests(header).first())):
        return FoundPager({})
    return found


def says_all(page: Page, count: int) -> bool:
    """Whether the answer tells that its `count` rows are the whole list."""
    for keys, value in _facts_and_headers(page).items():
        name, number = _plain(keys[-1]), _whole_number(value)
        if (
            (wording.MORE_KEY.fullmatch(name) and value in (False, "false"))
            or (wording.ROW_TOTAL_KEY.fullmatch(name) and number == count)
            or (wording.PAGE_TOTAL_KEY.fullmatch(name) and number == 1)
            or (_NEXT.fullmatch(name) and value is None)
        ):
            return not says_more(page, count)
    return False


def says_more(page: Page, count: int) -> bool:
    """Whether the answer tells of more rows than the `count` that it holds."""
    for keys, value in _facts_and_headers(page).items():
        name, number = _plain(keys[-1]), _whole_number(value) or 0
        if (
            (wording.MORE_KEY.fullmatch(name) and value in (True, "true"))
            or (wording.ROW_TOTAL_KEY.fullmatch(name) and number > count)
            or (wording.PAGE_TOTAL_KEY.fullmatch(name) and number > 1)
        ):
            return True
        # These words may count other things, so only where a list's own facts stand.
        if (len(keys) == 1 or _ABOUT_THE_LIST.fullmatch(_plain(keys[-2]))) and (
            (_ROW_COUNT.fullmatch(name) and number > count)
            or (_PAGE_COUNT.fullmatch(name) and number > 1)
            or (name.startswith("next") and _CURSOR.fullmatch(name) and value not in _NO_CURSOR)
        ):
            return True
    return False


def _cursor_guesses(
    header: Draft, sent: dict[str, Any], facts: dict[KeyPath, Any]
) -> Iterator[Guess]:
    for keys, value in facts.items():
        name = _plain(keys[-1])
        if (
            _CURSOR.fullmatch(name)
            and name != "startcursor"
            and type(value) in (str, int)
            and value
        ):
            for param in _cursor_params(keys[-1], sent):
                pager = {"next": {"jmespath": jmespath_of(keys), "param": param}}
                yield pager, page_requests(header).with_cursor(param, value)


def _last_row_guesses(header: Draft, rows: str, first: list[Any]) -> Iterator[Guess]:
    """The next page may begin after the last row's id."""
    if first and isinstance(first[-1], dict) and type(last := first[-1].get("id")) in (str, int):
        for param in ("starting_after", "after", "after_id"):
            pager = {"next": {"jmespath": f"{rows} | [-1].id", "param": param}}
            yield pager, page_requests(header).with_cursor(param, last)


def _number_guesses(
    header: Draft, sent: dict[str, Any], facts: dict[KeyPath, Any], count: int
) -> Iterator[Guess]:
    def counting(name: str, start: int, step: int, **keys: Any) -> Guess:
        pager = {**keys, "pageParam": name} | ({"pageStep": step} if step > 1 else {})
        return pager, page_requests(header | pager).numbered(start + step)

    params = header.get("params", {})
    if path := _PAGE_IN_PATH.fullmatch(header["uri"]):
        uri = f"{path[1]}{{page}}{path[3]}"
        yield counting("page", int(path[2]), 1, uri=uri, params={**params, "page": int(path[2])})
    step = min(count, _size(sent) or count)
    for name, value in sent.items():
        if (number := _whole_number(value)) is not None:
            if _PAGE.fullmatch(_last(name)):
                yield counting(name, number, 1)
            elif _OFFSET.fullmatch(_last(name)):
                yield counting(name, number, step)
    if "json" in header:
        return
    # The request names no page, but the answer may say which one it is. Many say nothing.
    echoed = {keys[-1]: _whole_number(value) for keys, value in facts.items()}
    usual: dict[str, int | None] = {"page": None, "offset": 0, "start": 0, "skip": 0}
    for name, start in (usual | {k: v for k, v in echoed.items() if v is not None}).items():
        if name in sent:
            continue
        if _PAGE.fullmatch(_plain(name)):
            yield counting(name, 1 if start is None else start, 1)
        elif _OFFSET.fullmatch(_plain(name)) and start == 0:
            yield counting(name, 0, step, params={**params, name: 0})


def _cursor_params(key: str, sent: dict[str, Any]) -> list[str]:
    """A parameter that is already sent, or else the usual names for such a cursor."""
    if own := [name for name in sent if _CURSOR.fullmatch(_last(name))]:
        return own
    if isinstance(query := sent.get("query"), str) and "{" in query:
        return [f"variables.{name}" for name in re.findall(r"after\s*:\s*\$(\w+)", query)[:1]]
    stem = re.sub(r"^(?:next|end)[_-]?", "", key)
    names = [stem[:1].lower() + stem[1:], key, "cursor", "after"]
    return list(dict.fromkeys(filter(None, names)))


def _end(facts: dict[KeyPath, Any]) -> Draft:
    for keys, value in facts.items():
        if wording.MORE_KEY.fullmatch(_plain(keys[-1])) and value is True:
            return {"end": f"{jmespath_of(keys)} == `false`"}
    return {}


def _step_when_full(pager: Draft, sent: dict[str, Any]) -> Draft:
    """A list of one short page tells nothing of the size of a page."""
    size = _size(sent)
    return {"pageStep": size} if size and _OFFSET.fullmatch(_last(pager["pageParam"])) else {}


def _size(sent: dict[str, Any]) -> int | None:
    sizes = (_whole_number(value) for name, value in sent.items() if _SIZE.fullmatch(_last(name)))
    return next(filter(None, sizes), None)


def _sent(header: Draft) -> dict[str, Any]:
    """The request's parameters. Those of a JSON body go by their paths."""
    query = page_requests(header).first().url.query
    body = {".".join(keys): value for keys, value in _facts(header.get("json")).items()}
    in_query = dict(parse_qsl(query[1:], keep_blank_values=True))
    return {**in_query, **header.get("params", {}), **body}


def _facts_and_headers(page: Page) -> dict[KeyPath, Any]:
    headers: dict[KeyPath, Any] = {
        (name.removeprefix("x-").removeprefix("wp-"),): v for name, v in page.headers.items()
    }
    return _facts(page.source().root) | headers


def _facts(data: Any, keys: KeyPath = ()) -> dict[KeyPath, Any]:
    """The plain values that stand outside all arrays."""
    if isinstance(data, dict) and len(keys) < _DEEPEST:
        return {k: v for key, one in data.items() for k, v in _facts(one, (*keys, key)).items()}
    return {keys: data} if keys and not isinstance(data, dict | list) else {}


def _whole_number(value: Any) -> int | None:
    return int(value) if re.fullmatch(r"[0-9]{1,9}", str(value)) else None


def _last(name: str) -> str:
    """`page[offset]` and `query.offset` are both an offset."""
    return _plain(name.rpartition(".")[2])


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
