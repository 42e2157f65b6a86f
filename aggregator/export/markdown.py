"""Putting untrusted text into Markdown so that it stays text."""

import re
from pathlib import Path
from urllib.parse import quote

from aggregator.export.markup import web_address
from aggregator.export.ownership import MARK
from aggregator.strings import one_line

SIGNATURE = f"*{MARK}*\n"

# Inline markup; what would start a list or a rule; what GitHub would turn into a link.
_SPECIAL = re.compile(
    r"[\\`*_{}\[\]#|~$<>&@]|^[-+=]|(?<=^\d)[.)]|(?<=\d\d)[.)](?= |$)|:(?=//)|(?<=[wW]{3})\.|!$"
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_UNSAFE_IN_A_TARGET = re.compile(r"[\x00-\x20\x7f()<>\\\"'`|{}]|&(?=#?\w+;)")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0]) or f"\\{found[0]}", one_line(text))


def web_link(text: str, url: str) -> str:
    if not web_address(url):
        return escape(text)
    target = _UNSAFE_IN_A_TARGET.sub(lambda found: quote(found[0]), url)
    return f"[{escape(text)}]({target})"


def file_link(text: str, path: str) -> str:
    target = "".join(quote(char) if char.isascii() else char for char in path)
    return f"[{escape(text)}]({target})"


def is_someone_elses(path: Path) -> bool:
    """Whether a Markdown file exists that we did not write."""
    signature = SIGNATURE.encode()
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
            file.seek(max(size - len(signature) - 2, 0))
            return size > 0 and signature.rstrip() not in file.read()
    except FileNotFoundError:
        return False
    except IsADirectoryError:
        return True
