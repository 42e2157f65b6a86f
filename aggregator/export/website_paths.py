"""Where the static site's pages are, and how its templates link to them."""

from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from aggregator.export.catalogue import Catalogue
from aggregator.export.ownership import MARK
from aggregator.files import file_stem
from aggregator.pages.templating import Paths, translate
from aggregator.text.topic_names import topic_of

ANY_SITE, ANY_TOPIC = "all/site", "all/topic"
"""The pages of a large directory on which a script draws what the address names."""

# Of all that `file_stem` lets through, only these mean something else in a link.
_QUOTED = str.maketrans({"%": "%25", "#": "%23", " ": "%20"})
# Chinese stays as it is, at a third of the length.
_QUOTED_IN_A_QUERY = {code: quote(chr(code)) for code in range(128)}


def file_name(stem: str, page: int = 1) -> str:
    # `file_stem` escapes the comma, so no topic's name is another's second page.
    return f"{stem}.html" if page == 1 else f"{stem},{page}.html"


def context(catalogue: Catalogue, root: str, stem: str = "") -> dict[str, Any]:
    """What the templates need for the pages named `stem`, which reach the top by `root`."""

    def link(stem: str, page: int = 1) -> str:
        return root + file_name(stem, page).translate(_QUOTED)

    def site(domain: str) -> str:
        if domain in catalogue.in_full:
            return link(f"sites/{file_stem(domain)}")
        return f"{link(ANY_SITE)}?site={domain.translate(_QUOTED_IN_A_QUERY)}"

    @lru_cache(maxsize=4096)
    def topic(word: str) -> str:
        if catalogue.is_large:
            return f"{link(ANY_TOPIC)}?topic={topic_of(word).translate(_QUOTED_IN_A_QUERY)}"
        return link(f"topics/{file_stem(topic_of(word))}")

    paths = Paths(
        front=link("index"),
        sites=link("all/sites"),
        posts=link("all/posts"),
        search=link("index"),
        subject=cache(lambda key: link(f"subjects/{file_stem(key)}")),
        site=site,
        topic=topic,
        page=lambda page: link(stem, page),
    )
    static = {"served": False, "may_write": False, "root": root, "mark": MARK, "narrowing": {}}
    return {"t": _in_both_languages, "paths": paths, **static}


@lru_cache(maxsize=1024)
def _in_both_languages(english: str, n: int | None = None) -> Markup:
    """The style sheet hides one of the two, by the language that the script sets."""
    both = Markup('<span class="en">{}</span> <span class="zh">{}</span>')
    return both.format(translate("en", english, n), translate("zh", english, n))
