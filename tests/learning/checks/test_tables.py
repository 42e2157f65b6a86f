import pytest

from aggregator.learning.checks.plans import check_page
from aggregator.learning.drafts import as_text
from aggregator.learning.examples import learn
from aggregator.learning.exploring import explore_page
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


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        ("Earth 1,000 4%; Peru 500 9%; Chile 300 2%; Mali 200 1%", "Earth"),
        ("北京 21.9万 1; 上海 24.9万 2; 天津 13.6万 3; 三市 60.3万 -", "三市"),
        ("Peru 50 70; Both 80 110; Chile 30 40", "Both"),
        ("Tea 90 1; Rent -30 1; Wages -20 1; Net 40 1", "Net"),
        ("World 8,000 1; India 1,400 2; China 1,390 3", "World"),
        ("全国 100 1; 东部 60 1; 北京 60 1; 西部 40 1; 四川 40 1", "全国"),
        ("Peru 1 500; Chile 2 300; Mali 3 250", None),
        ("Peru 50 0; Chile 50 0; Mali 0 0", None),
        ("Peru 500 9; Global 300 2; Mali 250 1", None),
    ],
)
def test_a_total_under_any_label_is_kept_and_told(lines, total):
    rows = ["<tr><td>" + "<td>".join(line.split()) for line in lines.split(";")]
    markup = f"<html><body><table><tr><th>Place<th>People<th>Growth{''.join(rows)}</table>"
    page = Page(parse_url("https://club.example/"), markup)
    checked = check_page(parse_plan(as_text(explore_page(page).proposals[0].draft)), page)
    told = [one.message.values["text"] for one in checked.findings if one.kind == "total_as_row"]
    assert [text.split(",")[0] for text in told] == ([total] if total else [])
    assert len(checked.rows) == len(rows)
