"""Whatever the table and whichever line is the example, the learnt plan gives the table."""

import json
import random

import pytest

from aggregator.learning.examples import learn
from aggregator.learning.pages import Page
from aggregator.seeker import load_plan
from aggregator.seeker.harvest import harvest_page
from aggregator.urls import parse_url

URL = parse_url("https://club.example/")
DRESSES = (
    "{}",
    "{}",
    "<a href='/{0}'>{0}</a>",
    "<b>{}</b>",
    "<span style='display:none'>7001</span>{}",
)


def random_values(rng, height, width):
    """Each value is unique. Its form is its column's."""
    forms = [rng.choice(("{}.5%", "¥{}", "第{}号", "item {}x")) for _ in range(width)]
    return [[form.format(100 + 10 * y + x) for x, form in enumerate(forms)] for y in range(height)]


def random_lines(rng, grid, example, can_span_columns):
    """The markup of each line. `grid` is changed to what its spans and empty cells make it."""
    covered, lines = set(), []
    for y, values in enumerate(grid):
        line = f"<tr class={('light', 'dark')[y % 2]}>"
        for x, value in enumerate(values):
            if (y, x) in covered:
                continue
            luck, span = rng.random() if x else 1, ""
            has_room = 0 < x < len(values) - 1 and (y, x + 1) not in covered
            if luck < 0.15 and y != example and x > 1:
                values[x] = None
            elif 0.15 < luck < 0.3 and y + 1 < len(grid):
                span, grid[y + 1][x] = " rowspan=2", value
                covered.add((y + 1, x))
            elif luck > 0.9 and has_room and can_span_columns and y != example:
                span, values[x + 1] = " colspan=2", value
                covered.add((y, x + 1))
            dress = rng.choice(DRESSES) if x else "{}"
            line += f"<td{span}>{dress.format(value) if values[x] else ''}"
        lines.append(line)
    return lines


def random_header(rng, width):
    names = ["Alpha", "Beta", "Gamma", "Delta", "Zeta"][:width]
    marked, plain = (f"<tr>{''.join(tag + name for name in names)}" for tag in ("<th>", "<td>"))
    grouped = f"<tr><th rowspan=2>Key<th colspan={width - 1}>Group<tr><th>{'<th>'.join(names[1:])}"
    return rng.choice(("", marked, plain, grouped))


def random_case(rng):
    """A page, the values of its example line, and the rows that they should give."""
    height, width = rng.randint(3, 8), rng.randint(2, 5)
    grid, example = random_values(rng, height, width), rng.randrange(height)
    chosen = rng.sample(range(width), rng.randint(1, width))
    if len(chosen) > 1 and rng.random() < 0.3:
        chosen.sort()
        grid[example][chosen[-1]] = grid[example][chosen[-2]]
    header = random_header(rng, width)
    lines = random_lines(rng, grid, example, can_span_columns=bool(header))
    if "rowspan" not in lines[1] and rng.random() < 0.3:
        lines.insert(2, header)
    footer = rng.choice(("", f"<tfoot>{header}", f"<tr><td colspan={width}>Page one"))
    other = rng.choice(("", "<table><tr><th>Bird<th>Song<tr><td>Owl<td>hoot</table>"))
    frame = rng.choice(("{}", "<table><tr><td>Menu<td>{}<tr><td>Help<td>About</table>"))
    markup = frame.format(f"{other}<table>{header}{''.join(lines)}{footer}</table>{other}")
    rows = [{f"f{x}": values[x] for x in chosen} for values in grid]
    return f"<html><body>{markup}", rows[example], rows


@pytest.mark.parametrize("seed", range(4))
def test_the_learnt_plan_gives_the_table(seed):
    rng = random.Random(seed)
    for _ in range(50):
        markup, example, rows = random_case(rng)
        page = Page(URL, markup)
        plan = load_plan(json.dumps(learn(page, example)))
        found = [row.fields for row in harvest_page(plan, page.source()).harvests]
        assert found == rows, (markup, example)
