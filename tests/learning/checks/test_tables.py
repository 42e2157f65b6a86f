import pytest

from aggregator.learning.checks.plans import check_page
from aggregator.learning.drafts import as_text
from aggregator.learning.examples import learn
from aggregator.learning.pages import Page
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url

HEAD = "<table><tr><th>Species<th>Habitat"
OWL, GULL = "<tr><td>Owl<td>wood", "<tr><td>Gull<td>coast"


@pytest.mark.parametrize(
    ("markup", "kinds"),
    [
        (f"{HEAD}{OWL}<tr><th colspan=2>Sea{GULL}<tr><td colspan=2>Updated daily", []),
        (f"{HEAD}{OWL}<tr><td colspan=2>Wren: not seen{GULL}", ["lines_left_out"]),
        (f"{HEAD}{OWL}</table><h2>Gone</h2>{HEAD}{GULL}</table>", ["several_tables"]),
        (f"{HEAD.replace('<th>', '<td>')}{OWL}{GULL}", ["headings_as_row"]),
    ],
)
def test_a_guess_about_a_table_is_told(markup, kinds):
    page = Page(parse_url("https://club.example/"), f"<html><body>{markup}")
    plan = parse_plan(as_text(learn(page, {"bird": "Gull", "home": "coast"})))
    assert [finding.kind for finding in check_page(plan, page).findings] == kinds
