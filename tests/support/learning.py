"""Learning a plan from markup, and running it there."""

from aggregator.learning.drafts import as_text
from aggregator.learning.examples import learn
from aggregator.learning.pagers.in_html import with_pager
from aggregator.learning.pages import Page, rows_on
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url
from tests.support.web import page

MENU = '<ul><li><a href="/">Home</a></li><li><a href="/about">About</a></li></ul>'


def learned(body, **values):
    """The plan, and the values of each of its rows."""
    given = Page(parse_url("https://club.test/people/"), page("Club", MENU + body))
    draft = with_pager(learn(given, values), given)
    return draft, [tuple(row.values()) for row in rows_on(given, parse_plan(as_text(draft)))]
