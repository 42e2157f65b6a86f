"""Lists in JSON, in JSON lines and in YAML, however a theme nests them."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from aggregator.text.site_lists.entries import BadLine, Entry, Unreadable, is_feed, is_image
from aggregator.text.site_lists.fields import address, entry_of, fields_named, match_labels

_Values = dict[str, str]
# These have names and addresses too, but are one site's own.
_PARTS_OF_A_SITE = re.compile("posts|articles|entries|feeds|socials?(?:_?links)?", re.IGNORECASE)
_FRIENDS = re.compile(r"f?links|flink|friends?(?:[_-]?links?)?|blogroll|members", re.IGNORECASE)


class Record(dict[str, Any]):
    """A mapping that knows where it stands in its file."""

    line = 0


def read_json(text: str) -> Iterator[Entry | BadLine]:
    try:
        data = json.loads(text, strict=False)
    except ValueError as error:
        if text.count("\n{") and text.lstrip().partition("\n")[0].rstrip().endswith("}"):
            return _read_json_lines(text)
        data = _read_sloppy_json(text, error)
    if isinstance(data, dict) and isinstance(data.get("article_data"), list):
        data = list(map(_blog_of, data["article_data"]))
    return read_records(data)


def read_toml(text: str) -> Iterator[Entry | BadLine]:
    try:
        return read_records(friends_in(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(f"is cut off, or is broken TOML: {error}") from None


def friends_in(document: object) -> object:
    """A theme's settings also have menus, and the addresses of scripts."""
    if not isinstance(document, dict):
        return document
    return {key: value for key, value in document.items() if _FRIENDS.fullmatch(key)} or document


def _read_sloppy_json(text: str, error: ValueError) -> object:
    """With comments, or a comma too many."""
    if not text.rstrip().endswith(("]", "}")):
        raise Unreadable("is cut off before its end")
    import json5

    with suppress(ValueError):
        return json5.loads(text)
    raise Unreadable(f"is broken JSON: {error}")


def _read_json_lines(text: str) -> Iterator[Entry | BadLine]:
    lines = text.rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        try:
            record = Record(json.loads(line.strip() or "{}"))
        except (ValueError, TypeError):
            if number == len(lines):
                raise Unreadable("is cut off before its end") from None
            yield BadLine(f"line {number}", "it is broken JSON", line)
        else:
            record.line = number
            yield from read_records(record)


def _blog_of(post: object) -> object:
    """A friend circle's all.json lists posts."""
    if isinstance(post, dict) and (url := address(_text(post.get("link")))):
        return {"name": post.get("author"), "url": str(url.likely_home)}
    return post


def read_records(data: object) -> Iterator[Entry | BadLine]:
    for number, (line, values) in enumerate(_find(data, "", set()), 1):
        yield entry_of(values, f"line {line}" if line else f"entry {number}")


def _find(data: object, key: str, seen: set[int]) -> Iterator[tuple[int, _Values]]:
    """The line and the fields of each site in `data`, which stands under `key`."""
    if id(data) in seen or not isinstance(data, dict | list):
        return
    seen.add(id(data))  # YAML's aliases can repeat a part a billion times
    if isinstance(data, dict):
        yield from _find_in_mapping(data, key, seen)
        return
    has_addresses = any(isinstance(item, str) and address(item) for item in data)
    for item in data:
        if isinstance(item, str) and has_addresses:
            yield 0, {"url": item}
        elif isinstance(item, list) and item and not any(map(_is_nested, item)):
            yield 0, _row(list(map(_text, item)))
        else:
            yield from _find(item, "", seen)


def _find_in_mapping(
    data: Mapping[str, Any], key: str, seen: set[int]
) -> Iterator[tuple[int, _Values]]:
    line = getattr(data, "line", 0)
    texts = {label: _text(value) for label, value in data.items()}
    labels = match_labels(label for label in data if not _holds_records(data[label]))
    values = {field: texts[label] for field, label in labels.items()}
    is_flat = not any(map(_is_nested, data.values()))
    addresses = [label for label, text in texts.items() if "://" in text]
    has_address = bool(labels.keys() & {"url", "feed"})
    # NexT has a name and an address on each line, and a name may be "Blog".
    is_by_name = is_flat and len(addresses) == len(data) and not all(map(fields_named, data))
    is_group = any(_holds_sites(data[k]) for k in data if not _PARTS_OF_A_SITE.fullmatch(k))
    if has_address and not is_by_name and not is_group:
        yield line, {"name": "" if fields_named(key) else key} | values
    elif not is_flat:
        for label, value in data.items():
            yield from _find(value, label, seen)
    elif addresses and 2 * len(addresses) >= len(data) and "image" not in labels:
        for offset, (name, text) in enumerate(texts.items()):
            if not ((url := address(text)) and is_image(url)):
                yield line and line + offset, {"name": name, "url": text}
    elif "name" in labels:
        yield line, values | {"rest": " ".join(texts.values())}


def _row(cells: list[str]) -> _Values:
    """Such as a name, an address and an avatar."""
    urls = {cell: url for cell in cells if "://" in cell and (url := address(cell))}
    name = "" if cells[0] in urls else cells[0]
    others = cells[1:] if name and cells[1:] else cells
    written = next((cell for cell in others if not (cell in urls and is_image(urls[cell]))), "")
    feed = next((cell for cell, url in urls.items() if is_feed(url)), "")
    return {"name": name, "url": written, "feed": feed}


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def _holds_records(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_is_nested, value)))


def _holds_sites(value: object) -> bool:
    """Whether it makes its mapping a group, whose own address is no member's."""
    return isinstance(value, list) and any(
        isinstance(item, list)
        or (isinstance(item, dict) and {"url", "name"} <= {*match_labels(item)})
        for item in value[:1]
    )


def _text(value: object) -> str:
    if isinstance(value, list):
        return " | ".join(item for item in value if isinstance(item, str))
    return "" if value is None or isinstance(value, dict) else str(value)
