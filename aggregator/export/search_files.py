"""The data of the static site's search, which `website.js` loads when a reader first searches.

The script expects a page at the top of the site to have:

- `input[name=q]` in a form;
- anywhere, each optional: controls named `subject` (values: keys), `kind`, `language` and
  `active` (values: days), where "" narrows nothing, and a checkbox named `posts` (value 1);
- `#front`, which it hides during a search, and `#results`, which it then shows;
- in `#results`: `#count` for the number found, `.results` for the cards, and a button `#more`.
  Elements with `data-for="sites"` or `data-for="posts"` are shown in that kind of search alone,
  and those with `data-for="nothing"` when nothing is found.

It fills the controls from the address's parameters of the same names. A site is shown as its
`card`, with topics added to `.chips`. A post is `article.card.post`, holding `h3 > a`, then
`p.domain` with a link to the site's page and a `time`, then `p.about`.
"""

import json
from collections.abc import Callable, Iterable, Iterator

from aggregator.export.opensearch_mapping import simplified_characters
from aggregator.export.ownership import MARK
from aggregator.files import json_line
from aggregator.models.site import Site
from aggregator.pages.labels import topic_words
from aggregator.store.db.database import Database
from aggregator.store.directory import listings

FOLDER = "search"
"""Has every file but `search-index.js`. Its `*.js` of an earlier export are to be removed."""


def search_files(
    db: Database, card: Callable[[Site], str], site_page: Callable[[str], str]
) -> Iterator[tuple[str, Iterable[str]]]:
    """The name and content of each file, all with `MARK`.

    `card` gives a site's markup without topics, and `site_page` the link to a domain's page, both
    as seen from the top of the site.
    """
    yield "search-index.js", _search_index(db, card)


def _search_index(db: Database, card: Callable[[Site], str]) -> Iterator[str]:
    """A script and not JSON, which a page opened from file:// may not fetch."""
    yield f"/* {MARK} */\nwindow.searchIndex = {{\n"
    yield f"simplified: {json.dumps(simplified_characters(), ensure_ascii=False)},\nsites: [\n"
    for site in listings.records(db):
        entry = {"title": site["title"], "starred": site["starred"], "words": topic_words(site)}
        text = "\n".join([site["domain"], site["description"], site["note"]])
        yield json_line({**entry, "text": text, "card": card(site)}) + ","
    yield "]};\n"
