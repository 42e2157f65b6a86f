"""Requests to an OpenSearch or Elasticsearch server. No message holds a credential."""

import json
from base64 import b64encode
from http import HTTPStatus
from io import BytesIO
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from aggregator.errors import InputError, StorageError
from aggregator.strings import one_line

_REASON_CHARS = 300
_TIMEOUT = aiohttp.ClientTimeout(total=300, sock_connect=15)


class Server(NamedTuple):
    url: URL
    headers: dict[str, str]

    @classmethod
    def at(cls, address: str, user: str, password: str, api_key: str) -> "Server":
        """Credentials in the address come first, then the key, then the user and password."""
        url = _parse(address)
        headers = {}
        if api_key and not url.user:
            if not (api_key.isascii() and api_key.strip().isprintable()):
                raise InputError("AGGREGATOR_OPENSEARCH_API_KEY must be one line of ASCII")
            headers["Authorization"] = f"ApiKey {api_key.strip()}"
        elif user := url.user or user:
            pair = f"{user}:{url.password or password}".encode(errors="surrogateescape")
            headers["Authorization"] = f"Basic {b64encode(pair).decode()}"
        elif password or url.password:
            raise InputError("a password needs a user: set AGGREGATOR_OPENSEARCH_USER")
        return cls(url.with_user(None), headers)

    def session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(headers=self.headers, timeout=_TIMEOUT)


def _parse(address: str) -> URL:
    problem = InputError(
        "--url must look like http://localhost:9200, with any / ? # or @ in a password as %XX"
    )
    try:
        url = URL(address)
    except ValueError:
        raise problem from None
    # An @ further on means that part of a password was taken for the host or the path.
    if url.scheme not in ("http", "https") or not url.host:
        raise problem
    if "@" in url.path or url.query_string or url.fragment:
        raise problem
    return url


class Client:
    def __init__(self, server: Server, session: aiohttp.ClientSession) -> None:
        self.url = server.url
        self._session = session

    async def ask(
        self, method: str, path: str, body: object = None, *, may_be_missing: bool = False
    ) -> dict[str, Any]:
        """`body` is JSON, or the bytes of JSON lines. What may be missing, and is, is empty."""
        status, content = await self._send(method, path, body)
        is_blocked = b"cluster_block_exception" in content  # read-only, whoever asks
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) and not is_blocked:
            raise StorageError(
                f"{self.url} refused access (HTTP {status}): check AGGREGATOR_OPENSEARCH_USER "
                "and AGGREGATOR_OPENSEARCH_PASSWORD, or AGGREGATOR_OPENSEARCH_API_KEY"
            )
        try:
            answer = json.loads(content)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise StorageError(f"{self.url} did not answer as OpenSearch does (HTTP {status})")
        if status == HTTPStatus.NOT_FOUND and may_be_missing:
            return {}
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            why = reason(answer.get("error", answer))
            raise StorageError(f"{self.url} refused {method} /{path} (HTTP {status}): {why}")
        return answer

    async def _send(self, method: str, path: str, body: object) -> tuple[int, bytes]:
        content: dict[str, Any] = {"json": body}
        if isinstance(body, bytes):
            content = {"data": BytesIO(body), "headers": {"Content-Type": "application/x-ndjson"}}
        try:
            async with self._session.request(
                method, self.url / path, allow_redirects=False, **content
            ) as response:
                return response.status, await response.read()
        except TimeoutError:
            raise StorageError(f"{self.url} did not answer in time") from None
        except aiohttp.ClientError as error:
            raise StorageError(f"can't reach {self.url}: {reason(error)}") from None


def reason(error: object) -> str:
    if isinstance(error, dict):
        error = error.get("reason") or error
    return one_line(str(error))[:_REASON_CHARS]
