"""The Jinja environment. Templates are written in English, and chinese.json translates them.

Each is rendered with `t` to translate, `paths` to link, `subject_names`, `language`, `masthead`,
and `served`, false in the static site.
"""

import json
import re
import zlib
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from aggregator import limits
from aggregator.pages.labels import language_name, topic_words, web_address
from aggregator.pages.masthead import Masthead
from aggregator.pages.reasons import translate_reason

COLOURS = 8  # .c0 to .c7 in style.css
_PACKAGE = files("aggregator.pages")  # may be in a zip file
_CHINESE: dict[str, str] = json.loads((_PACKAGE / "chinese.json").read_bytes())
ASSETS = {file.name: file for file in (_PACKAGE / "static").iterdir()}


class Paths(NamedTuple):
    """Where the links of a page lead."""

    front: str
    sites: str
    posts: str
    search: str
    subject: Callable[[str], str]
    site: Callable[[str], str]
    topic: Callable[[str], str]
    page: Callable[[int], str]


def translate(language: str, english: str, n: int | None = None) -> str:
    """With a count `n`, `english` is the singular and the plural: "{n} site|{n} sites"."""
    forms = (_CHINESE.get(english, english) if language == "zh" else english).split("|")
    return forms[0 if n == 1 else -1].replace("{n}", f"{n or 0:,}")


def colour_number(name: str) -> int:
    return zlib.crc32(name.encode()) % COLOURS


def initial(name: str) -> str:
    return next(filter(str.isalnum, name), "·").upper()


def _plain(markup: Markup, language: str) -> str:
    """The text of what the static site has in both languages, in one of them."""
    other = "en" if language == "zh" else "zh"
    return Markup(re.sub(f'<span class="{other}">.*?</span>', "", markup)).striptags()


def _source(name: str) -> str:
    """A template without its indentation, which every page of a static site would repeat."""
    return re.sub(r"(?m)^ +", "", (_PACKAGE / "templates" / name).read_text("utf-8"))


templates = Environment(
    loader=FunctionLoader(_source),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
templates.globals.update(limits=limits, translate=translate, COLOURS=COLOURS, masthead=Masthead())
templates.filters.update(
    topic_words=topic_words,
    web_address=web_address,
    language_name=language_name,
    number="{:,}".format,
    colour=lambda name: f"c{colour_number(name)}",
    initial=initial,
    plain=_plain,
    translate_reason=translate_reason,
)
