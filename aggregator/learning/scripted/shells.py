"""Telling a page's own list from what stands in a page that a script is yet to fill."""

from aggregator.learning.drafts import Draft
from aggregator.learning.pages import Page, html_root, rows_on
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.model import Plan

_FEWEST_ROWS = 3
_SHORTEST_ROW = 12
_EMPTY_ROOT = (
    "//*[self::main or @id='app' or @id='root' or @id='__next' or @id='__nuxt']"
    "[not(normalize-space()) and not(.//img)]"
)
_MARGIN = "ancestor-or-self::*[self::nav or self::aside or self::footer or @role='navigation']"


def has_scripts(page: Page) -> bool:
    return bool(html_root(page.source()).xpath("//script[not(contains(@type, 'json'))]"))


def is_good_list(page: Page, draft: Draft) -> bool:
    """Unlike a menu, placeholders or a template."""
    plan, source = Plan.model_validate(draft), page.source()
    found = harvest_page(plan, source).steps[0].found
    if html_root(source).xpath(_EMPTY_ROOT) or all(one.node.xpath(_MARGIN) for one in found):
        return False
    texts = [
        [str(value) for value in row.values() if value and not str(value).startswith("http")]
        for row in rows_on(page, plan)
    ]
    full = {" ".join(row) for row in texts if len(row) > 1 or len("".join(row)) >= _SHORTEST_ROW}
    return sum("{{" not in row for row in full) >= max(_FEWEST_ROWS, len(texts) / 2)
