"""A badge that only a later page has, on a real server."""

import asyncio
import json

import pytest

from aggregator.learning.checks.plans import check
from aggregator.learning.exploring import explore
from aggregator.net.network import Network
from aggregator.seeker import parse_plan
from aggregator.seeker.harvest import Harvest
from aggregator.seeker.runner import PlanRun
from aggregator.urls import parse_url
from tests.support.web import page

NAMES = "Kettle Teapot Mug Scale Tray Urn Whisk Caddy".split()
TEXTS = {name: f"Made in town {letter}" for letter, name in zip("ABCDEFGH", NAMES, strict=True)}
PLAIN = "{badge}<span>{name}</span> <i>{text}</i>"
LINKED = '<h3>{badge}<a href="/g/{name}">{name}</a></h3><p>{text}</p>'
CARDS = [
    (PLAIN, '<span class="badge">Staff pick</span>'),
    (PLAIN, "<span>New</span>"),
    (PLAIN, '<div class="corner"><span>售罄</span></div>'),
    (LINKED, '<a class="label" href="/new">New</a>'),
    (LINKED, '<a href="/new">New</a>'),
    ("<h3>{badge}{name}</h3><p>{text}</p>", '<span class="icon-new">New</span>'),
    (
        '<a class="name" href="/g/{name}">{name} {badge}</a><p>{text}</p>',
        '<b class="flag">Sold out</b>',
    ),
    ("{badge}<div>{name}</div><div>{text}</div>", '<div class="gone">Sold out</div>'),
]


def learn_and_run(web, card, badge, badged, **values):
    def goods(names):
        cards = (
            card.format(name=one, text=TEXTS[one], badge=badge if one in badged else "")
            for one in names
        )
        return f"<main><ul class=goods><li>{'<li>'.join(cards)}</ul></main>"

    first = page("Shop", goods(NAMES[:4]) + '<a rel=next href="/2">Next</a>')
    web.add("127.0.0.1", {"/": first, "/2": page("Shop", goods(NAMES[4:]))})

    async def work():
        network = Network()
        found = await explore(parse_url(web.url("127.0.0.1")), network, values)
        plan = parse_plan(json.dumps(found.proposals[0].draft))
        checked, run = await check(plan, found.page, network), PlanRun(plan)
        async with network.fetcher(run.names_server) as fetcher:
            rows = [one.fields async for one in run.harvests(fetcher) if isinstance(one, Harvest)]
        return rows, [finding.kind for finding in checked.findings]

    return asyncio.run(work())


@pytest.mark.parametrize(("card", "badge"), CARDS)
@pytest.mark.parametrize("values", [{}, {"title": "Mug", "text": "Made in town C"}])
def test_a_later_badge_is_not_the_title(web, card, badge, values):
    rows, findings = learn_and_run(web, card, badge, {"Urn"}, **values)
    assert [(row["title"], row["text"]) for row in rows] == list(TEXTS.items())
    assert all(row["link"].endswith(f"/g/{row['title']}") for row in rows if "link" in row)
    assert not findings


def test_a_badge_within_a_title_of_the_first_page_is_taken_out_too(web):
    rows, _ = learn_and_run(web, *CARDS[5], {"Mug", "Urn"})
    assert [row["title"] for row in rows] == NAMES


def test_a_later_title_keeps_its_own_words(web):
    rows, _ = learn_and_run(web, CARDS[5][0], '<span class="first">New</span> ', {"Mug", "Urn"})
    assert {"New Mug", "New Urn"} < {row["title"] for row in rows}


def test_a_badge_that_nothing_marks_is_told_if_it_repeats(web):
    _, findings = learn_and_run(web, PLAIN, "<span>Neu</span>", {"Urn", "Caddy"})
    assert findings == ["later_badge"]
