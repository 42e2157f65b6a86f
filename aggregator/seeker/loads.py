"""Judging the answers that a click or a scroll gets, before the page's scripts see them."""

import json
import re
from collections.abc import Collection
from typing import Any

from aggregator.net.messages import Reply, media_type
from aggregator.seeker import wording
from aggregator.seeker.endings import quoted

_LONGEST_NOTICE = 200
_JSON = re.compile(r"\s*(?:[\w$.]+\()?\s*(\{.*\})[\s);]*", re.DOTALL)
_LIST_MARKUP = re.compile(r"<(?:a|li|tr|article)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_NUMBER = re.compile(r"\d+")
_BAD_STATUS = re.compile(r"-\d+|[45]\d\d|error|fail\w*|false", re.IGNORECASE)


class Loads:
    def __init__(self, end_statuses: Collection[int | None]) -> None:
        self._end_statuses = end_statuses
        self._good_statuses: dict[str, dict[str, Any]] = {}
        self.end_status: int | None = None
        """One of `end_statuses`, once it has come."""

    def trouble_with(self, reply: Reply) -> str:
        if reply.status in self._end_statuses:
            self.end_status = reply.status
            return ""
        if not reply.ok:
            return f"HTTP {reply.status}"
        text = reply.text()
        if found := _JSON.fullmatch(text):
            try:
                is_error = self._is_error(json.loads(found[1]), _NUMBER.sub("", reply.url.path))
            except (ValueError, RecursionError):
                return ""
            return f"an error in JSON: {quoted(found[1])}" if is_error else ""
        is_page = media_type(reply.content_type) in ("text/html", "text/plain")
        if is_page and not _LIST_MARKUP.search(text) and not text.lstrip().startswith("["):
            said = " ".join(_TAG.sub(" ", text).split())
            if len(said) <= _LONGEST_NOTICE and _is_complaint(said):
                return f"the site says {quoted(said)}"
        return ""

    def _is_error(self, answer: dict[str, Any], path: str) -> bool:
        statuses, messages, has_data = {}, [], False
        for key, value in answer.items():
            is_status = wording.STATUS_KEY.fullmatch(key.replace("_", ""))
            is_message = wording.MESSAGE_KEY.fullmatch(key.replace("_", ""))
            if is_status:
                statuses[key] = value
            if is_message and isinstance(value, str):
                messages.append(value)
            has_data = has_data or (not (is_status or is_message) and _is_data(value))
        if has_data:
            self._good_statuses[path] = statuses
            return False
        said = " ".join(messages)
        if wording.NO_MORE.search(said) and not wording.THROTTLED.search(said):
            return False
        usual = self._good_statuses.get(path, {})
        return _is_complaint(said) or any(
            value != usual[key] if key in usual else _is_bad(key, value)
            for key, value in statuses.items()
        )


def _is_complaint(said: str) -> bool:
    has_failed = wording.FAILED.search(said) and not wording.NO_MORE.search(said)
    return bool(has_failed or wording.THROTTLED.search(said))


def _is_bad(key: str, value: object) -> bool:
    if key.lower().startswith("err"):
        return bool(value) and value != "0"
    return bool(_BAD_STATUS.fullmatch(str(value)))


def _is_data(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_is_data, value.values()))
    return bool(value) and (isinstance(value, list) or (isinstance(value, str) and "</" in value))
