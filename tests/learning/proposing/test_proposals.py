import pytest

from aggregator.learning.drafts import as_text
from aggregator.learning.pages import Page
from aggregator.learning.proposing.proposals import propose
from aggregator.seeker import parse_plan
from aggregator.seeker.harvest import harvest_page
from aggregator.urls import parse_url

SITE = "https://example.com"
NAMES = ["Kettle", "Teapot", "Mug", "Scale"]
MENU = "".join(f'<li><a href="/{n}">Section number {n}</a></li>' for n in range(12))
CLOUD = "".join(f'<a href="/tags/{n}/">topic {n}</a> ' for n in range(40))
RECENT = "".join(f'<li><h4><a href="/r/{n}">A recent post, {n}</a></h4></li>' for n in range(8))


def page_of(main):
    around = (
        f"<nav><ul>{MENU}</ul></nav><div>{CLOUD}</div><div class=sidebar><ul>{RECENT}</ul></div>"
    )
    return Page(parse_url(f"{SITE}/"), f"<body>{around}<main>{main}</main></body>")


def rows_of(main, number=0):
    page = page_of(main)
    plan = parse_plan(as_text(propose(page)[number].draft))
    return [row.fields for row in harvest_page(plan, page.source()).harvests]


def column(rows, name):
    return [row[name] for row in rows]


def each(template, **columns):
    return "".join(
        template.format(n=n + 1, name=name, **{key: cells[n] for key, cells in columns.items()})
        for n, name in enumerate(NAMES)
    )


def test_posts_get_the_usual_names_and_types():
    tags = ["".join(f'<a href="/tags/{t}/">{t}</a>' for t in one) for one in ("ab", "c", "", "ac")]
    rows = rows_of(
        each(
            '<article class="post {pin}"><img src="/blank.gif" data-src="/{n}.jpg">'
            '<h2><a href="/p/{n}">{name}</a></h2><time datetime="2024-05-0{n}">May {n}</time>'
            '<span>by <a rel=author href="/ann">Ann</a></span><div>{tags}</div>'
            "<p>What I have learned from a whole year of living with my {name}.</p>"
            '<a class=more href="/p/{n}#more">Read more</a></article>',
            tags=tags,
            pin=["pinned", "", "", ""],
        )
    )
    assert rows[0] == {
        "title": "Kettle",
        "link": f"{SITE}/p/1",
        "image": f"{SITE}/1.jpg",
        "date": "2024-05-01",
        "author": "Ann",
        "tags": ["a", "b"],
        "summary": "What I have learned from a whole year of living with my Kettle.",
    }
    assert column(rows, "tags") == [["a", "b"], ["c"], [], ["a", "c"]]


@pytest.mark.parametrize("sale", ["<del>$89</del> <ins>$59</ins>", "$59 <s>$89</s>"])
def test_a_shop_keeps_the_sold_out_card_and_takes_the_price_to_pay(sale):
    prices = [f"<span class=price>{one}</span>" for one in ("$1,299.50", sale, "$7")]
    prices.insert(2, "<span class=stock>Sold out</span>")
    card = '<div class="card"><a href="/{n}.html"><img src="/{n}.jpg"><h3>{name}</h3></a>{price}'
    rows = rows_of(each(card + "<button>Buy</button></div>", price=prices))
    assert column(rows, "title") == NAMES
    assert column(rows, "price") == [1299.5, 59, None, 7]
    assert column(rows, "stock") == [None, None, "Sold out", None]


def test_a_former_price_that_only_its_class_tells():
    prices = [f'<i class="price old">$9{n}</i><i class="price new">${n}</i>' for n in (1, 2)]
    prices += [f"<i class=price>${n}</i>" for n in (3, 4)]
    rows = rows_of(each("<div class=card><h3>{name}</h3>{price}</div>", price=prices))
    assert column(rows, "price") == [1, 2, 3, 4]
    assert column(rows, "old_price") == [91, 92, None, None]


def test_the_price_is_not_tied_to_the_numbers_of_the_cards():
    prices = ["$1", "<del>$9</del> <ins>$2</ins>", "$3", "$4"]
    card = '<li class="product post-{n}"><h3>{name}</h3><span class=price>{price}</span></li>'
    draft = propose(page_of(f"<ul>{each(card, price=prices)}</ul>"))[0].draft
    assert "price" in draft["tracks"][0]["fields"]
    assert "post-" not in as_text(draft)


def test_labelled_lines_go_by_their_labels():
    lines = [
        "<p>City: Lima</p><p>Openings: 3</p>",
        "<p>Openings: 12</p>",
        "<p><b>City:</b> Oslo</p><p>Openings: 1</p>",
        "<p>City: Lyon</p>",
    ]
    job = '<div class=job><a href="/job/{n}">{name} maker</a>{lines}</div>'
    rows = rows_of(each(job, lines=lines))
    assert column(rows, "City") == ["Lima", None, "Oslo", "Lyon"]
    assert column(rows, "Openings") == [3, 12, 1, None]


def test_terms_within_a_card_name_its_values():
    rooms = ["" if n == 1 else f"<dt>Room</dt><dd>R{n}</dd>" for n in range(4)]
    card = "<div class=a><b>{name}</b><dl>{room}<dt>Use</dt><dd>Kind {n}</dd></dl></div>"
    assert rows_of(each(card, room=rooms))[:2] == [
        {"title": "Kettle", "Room": "R0", "Use": "Kind 1"},
        {"title": "Teapot", "Room": None, "Use": "Kind 2"},
    ]


def test_a_title_that_is_cut_short_is_taken_whole_and_a_pager_is_no_card():
    card = '<div class=card><h3><a href="/{n}" title="{name} of steel">{name} of…</a></h3></div>'
    pager = '<div class=card><ul><li><a href="/page/2/">2</a></li></ul></div>'
    assert column(rows_of(each(card) + pager), "title") == [f"{name} of steel" for name in NAMES]


def test_a_term_and_its_definition_are_one_row():
    meanings = ["<dd>Boils</dd>", "<dd>Brews</dd>", "", "<dd>Weighs</dd>"]
    terms = each('<dt><a href="/t/{n}">{name}</a></dt>{dd}', dd=meanings)
    rows = rows_of(f"<dl>{terms}</dl>")
    assert column(rows, "title") == NAMES
    assert column(rows, "text") == ["Boils", "Brews", None, "Weighs"]


def test_posts_under_years_are_one_list():
    posts = each('<li><span>2024-05-0{n}</span> <a href="/YEAR/{n}.html">{name} of YEAR</a></li>')
    year = f"<section><h2>YEAR</h2><ul>{posts}</ul></section>"
    rows = rows_of("".join(year.replace("YEAR", str(one)) for one in (2024, 2023, 2022)))
    assert len(rows) == 12
    assert rows[4] == {
        "title": "Kettle of 2023",
        "link": f"{SITE}/2023/1.html",
        "date": "2024-05-01",
    }


def test_a_post_shown_whole_is_one_row_with_one_text():
    body = "".join(f"<h3>Step {n}</h3><p>{'Pour and wait. ' * 9}{{name}}</p>" for n in range(6))
    post = (
        f'<div class=post><h2><a href="/p/{{n}}">{{name}}</a></h2><div class=x>{body}</div></div>'
    )
    rows = rows_of(each(post))
    assert column(rows, "title") == NAMES
    assert list(rows[0]) == ["title", "link", "summary"]


def test_a_column_that_a_type_would_misread_stays_text():
    days = ["2024-05-01", "2024-05-02", "03/04/2024", "2024-05-04"]
    prices = ["$5", "$6", "$10-20", "$8"]
    card = "<li><h3>{name}</h3><i class=date>{day}</i><b class=price>{price}</b></li>"
    rows = rows_of(f"<ul>{each(card, day=days, price=prices)}</ul>")
    assert (column(rows, "date"), column(rows, "price")) == (days, prices)


def test_a_table_is_offered_as_one_and_other_lists_follow():
    lines = each("<tr><td>{name}<td>{n}00")
    first, *others = propose(page_of(f"<table><tr><th>Thing<th>Grams{lines}</table>"))
    assert ("table" in first.draft["tracks"][0], first.rows) == (True, 4)
    assert {one.rows for one in others} == {8, 12, 40}
    assert "A recent post, 0, A recent post, 1" in [one.label for one in others]


def test_search_results_whose_link_lies_over_the_card():
    hit = (
        '<div class=hit><a class=cover href="/hit/{n}"></a><div class=name>{name}</div>'
        "<div class=company>Maker {n} Ltd</div><div class=salary>{n}0-{n}5k</div></div>"
    )
    assert rows_of(each(hit))[1] == {
        "title": "Teapot",
        "link": f"{SITE}/hit/2",
        "company": "Maker 2 Ltd",
        "salary": "20-25k",
    }


@pytest.mark.parametrize("markup", ["", "<p>Hello</p>", "<div></div><div></div><!-- a -->"])
def test_a_page_with_no_list(markup):
    assert propose(Page(parse_url(f"{SITE}/"), markup)) == []


def test_a_running_number_is_no_title():
    rows = rows_of(each('<dl><dt>{n}</dt><dd><a class="name" href="/u/{n}">{name}</a></dd></dl>'))
    assert column(rows, "title") == NAMES
