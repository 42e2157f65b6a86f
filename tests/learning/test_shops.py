"""Learning a shop's cards: sale prices, sold-out goods and lazy images."""

import pytest

from aggregator.learning.checks.plans import check_page
from aggregator.learning.exploring import explore_page
from aggregator.learning.pages import Page, rows_on
from aggregator.seeker.model import Plan
from aggregator.urls import parse_url
from tests.support.learning import learned

AMOUNT = '<span class="amount"><bdi><span class="symbol">$</span>{}</bdi></span>'
PLAIN = '<span class="price">${now}</span>'
STYLE = "<style>.card .grey { color: grey; text-decoration: line-through }</style>"
REGULAR = '<span class="price regular">${now}</span>'
PRICES = [
    (PLAIN, '<span class="price Card_oldPrice__x1Y2z">${was}</span>' + PLAIN),
    (PLAIN, '<span class="price" data-strike="true">${was}</span>' + PLAIN),
    (REGULAR, '<span class="price regular">${was}</span><span class="price sale">${now}</span>'),
    (PLAIN, '<span class="price"><del>${was}</del> <ins>${now}</ins></span>'),
    (PLAIN, '<span class="price"><s>${was}</s> ${now}</span>'),
    (PLAIN, '<span class="price">${now} <strike>${was}</strike></span>'),
    (PLAIN, '<del><span class="price">${was}</span></del>' + PLAIN),
    (PLAIN, '<span class="price price--compare">${was}</span>' + PLAIN),
    (PLAIN, '<span class="price line-through">${was}</span><span class="price red">${now}</span>'),
    (PLAIN, '<span class="price" style="text-decoration: line-through">${was}</span>' + PLAIN),
    (PLAIN, '<span class="price grey">${was}</span>' + PLAIN),
    (PLAIN, '<span class="old-price">${was}</span><span class="special">${now}</span>'),
    (PLAIN, '<span class="price"><em>-30%</em><s>${was}</s><b>${now}</b><i>Save $3</i></span>'),
    (
        "<p><span>${now}</span></p>",
        '<p><span class="oldPrice">${was}</span><span>${now}</span></p>',
    ),
    (
        f'<span class="price">{AMOUNT.format("{now}")}</span>',
        f'<span class="price"><del>{AMOUNT.format("{was}")}</del>'
        '<span class="reader">Original price was: ${was}.</span>'
        f"<ins>{AMOUNT.format('{now}')}</ins>"
        '<span class="reader">Current price is: ${now}.</span></span>',
    ),
]
GOODS = [("Kettle", "129", None), ("Teapot", "59", "89"), ("Mug", None, None)]
GOODS += [("Scale", "1,199.50", None), ("Tray", "7.25", "12")]


def dollars(amount):
    return amount and f"${amount}"


def shop(plain, sale, around="{}"):
    def card(name, now, was):
        price = (sale if was else plain).format(now=now, was=was)
        if not now:
            return f'<div class="card sold-out"><h3>{name}</h3><b class="stock">Sold out</b></div>'
        return f'<div class="card"><h3>{name}</h3>{price}<u class="post">$4</u></div>'

    return f"{STYLE}<main>{''.join(around.format(card(*one)) for one in GOODS)}</main>"


@pytest.mark.parametrize(("plain", "sale"), PRICES)
@pytest.mark.parametrize(("name", "price"), [("Kettle", "$129"), ("Teapot", "$59")])
def test_the_price_is_the_one_to_pay(plain, sale, name, price):
    _, rows = learned(shop(plain, sale), name=name, price=price, post="$4")
    assert rows == [(name, dollars(now), now and "$4") for name, now, _ in GOODS]


@pytest.mark.parametrize(("plain", "sale"), PRICES)
def test_the_former_price_can_be_asked_for(plain, sale):
    _, rows = learned(shop(plain, sale), name="Teapot", was="$89")
    assert rows == [(name, dollars(was)) for name, _, was in GOODS]


def page_of(body):
    return Page(parse_url("https://shop.test/"), f"<body>{body}</body>")


def plan_for(body, **values):
    return Plan.model_validate(explore_page(page_of(body), values).proposals[0].draft)


def column(plan, body, name):
    return [row[name] for row in rows_on(page_of(body), plan)]


def findings(body, **values):
    found = check_page(plan_for(body, **values), page_of(body), values).findings
    return [(finding.kind, finding.is_wrong) for finding in found]


@pytest.mark.parametrize(("plain", "sale"), PRICES)
def test_the_proposed_price_is_the_one_to_pay(plain, sale):
    body = shop(plain, sale)
    assert column(plan_for(body), body, "price") == [129, 59, None, 1199.5, 7.25]


IN_WORDS = [
    (PLAIN, '<span class="price">Was ${was}, now ${now}</span>'),
    (
        PLAIN,
        '<p><span class="price">原价：${was}</span><span class="price">现价：${now}</span></p>',
    ),
]


# In the one that is left out, the selector finds nothing.
@pytest.mark.parametrize(("plain", "sale"), PRICES[:11] + PRICES[12:] + IN_WORDS)
def test_a_plan_learnt_before_a_sale_gives_the_price_to_pay(plain, sale):
    before = shop(plain, plain)
    during = shop(plain, sale).replace('"card"', '"card old-books"')
    assert column(plan_for(before), during, "price") == [129, 59, None, 1199.5, 7.25]
    typed = plan_for(before, name="Kettle", price="$129")
    assert column(typed, during, "price") == [dollars(now) for _, now, _ in GOODS]


def test_a_sale_does_not_fill_an_empty_column_of_postage():
    before = shop(PLAIN, PLAIN)
    plan = plan_for(before, name="Kettle", price="$129", post="$4")
    during = shop(*PRICES[4]).replace('<u class="post">$4</u>', "")
    assert column(plan, during, "post") == [None] * len(GOODS)


def test_prices_with_captions_for_screen_readers():
    plain = (
        '<div class="price"><div class="price__regular">'
        '<span class="visually-hidden">Regular price</span><span class="price-item">${now}</span>'
        '</div><div class="price__sale"><span class="visually-hidden">Was</span>'
        '<s class="price-item"></s></div></div>'
    )
    body = shop(plain, plain.replace("</s>", "${was}</s>"))
    assert column(plan_for(body), body, "price") == [129, 59, None, 1199.5, 7.25]
    assert column(plan_for(body), body, "old_price") == [None, 89, None, None, 12]


def test_raised_cents_are_not_joined_to_the_amount_in_silence():
    card = '<li><h3>{0}</h3><p class="price">${1}{2}<sup>25</sup></p></li>'
    joined, apart = (
        "".join(card.format(name, len(name), point) for name, *_ in GOODS) for point in ("", ".")
    )
    assert findings(f"<ul>{joined}</ul>") == [("cents_joined", True)]
    assert findings(f"<ul>{apart}</ul>") == []


def test_a_menu_is_not_proposed_in_silence():
    links = "".join(f'<li><a href="/{name}">{name}</a></li>' for name, *_ in GOODS)
    assert findings(f"<nav><ul>{links}</ul></nav><p>About us</p>") == [("menu", False)]
    assert findings(f"<nav><ul>{links}</ul></nav>", name="Mug") == []
    assert findings(f"<main><ul>{links}</ul></main>") == []


def test_a_badge_before_some_titles_is_not_the_title():
    badge = '<a class="label" href="/reduced">Reduced</a>'
    body = "".join(
        f'<li><h3>{badge if was else ""}<a href="/{name}">{name}</a></h3></li>'
        for name, _, was in GOODS
    )
    assert column(plan_for(body), body, "title") == [name for name, *_ in GOODS]


def test_a_category_before_each_title_is_not_the_title():
    body = "".join(
        f'<li><a href="/c/{n % 2}">[Shelf {n % 2}]</a><a href="/{name}">{name}</a></li>'
        for n, (name, *_) in enumerate(GOODS)
    )
    assert column(plan_for(body), body, "title") == [name for name, *_ in GOODS]


def test_two_labelled_prices_in_one_line():
    plain = "<p><span>现价：¥{now}</span></p>"
    body = shop(plain, plain.replace("</p>", "<span>原价：¥{was}</span></p>"))
    assert column(plan_for(body), body, "现价") == [129, 59, None, 1199.5, 7.25]


def test_a_value_that_slips_into_another_column_is_named():
    def jobs(*places):
        row = "<li><h3>Job {0}</h3><p><span>Firm {0}</span>{1}<span>{0} days ago</span></p></li>"
        return "".join(row.format(n, at and f"<span>{at}</span>") for n, at in enumerate(places, 2))

    values = {"job": "Job 2", "city": "Oslo"}
    assert findings(jobs("Oslo", "", "Lima"), **values) == [("values_slip", False)]
    assert findings(jobs("Oslo", "Rome", "Lima"), **values) == []


def test_a_price_in_pieces_beside_a_former_one():
    plain = '<p class="price"><i>$</i><b>{now}</b></p>'
    body = shop(plain, plain.replace("<i>", "<del>${was}</del><i>"))
    _, rows = learned(body, name="Kettle", price="$129")
    assert [price and price.lstrip("$") for _, price in rows] == [now for _, now, _ in GOODS]


def test_a_price_typed_without_its_currency():
    _, rows = learned(shop(*PRICES[3]), name="Kettle", price="129")
    assert rows == [(name, now) for name, now, _ in GOODS]


@pytest.mark.parametrize("around", ["{}", '<div class="col">{}</div>'])
def test_the_badge_of_a_sold_out_card(around):
    body = shop(*PRICES[3], around)
    _, rows = learned(body, name="Mug", stock="Sold out")
    assert rows == [(name, None if now else "Sold out") for name, now, _ in GOODS]
    _, rows = learned(body, name="Kettle", price="$129", stock="Sold out")
    assert rows == [(name, dollars(now), None if now else "Sold out") for name, now, _ in GOODS]


@pytest.mark.parametrize("example", range(5))
def test_a_lazy_image_gives_its_real_address(example):
    images = [
        'src="/0.jpg"',
        'class="lazy" src="/blank.gif" data-src="/1.jpg"',
        'class="lazyload" src="data:," data-lazy-src="/2.jpg"',
        'src="/blank.gif" data-srcset="/small.jpg 200w, /3.jpg 800w"',
        'data-original="/4.jpg"',
    ]
    body = "".join(f"<figure><img {one}><h3>No. {n}</h3></figure>" for n, one in enumerate(images))
    _, rows = learned(body, name=f"No. {example}", image=f"/{example}.jpg")
    assert rows == [(f"No. {n}", f"https://club.test/{n}.jpg") for n in range(5)]


def test_the_linked_picture_of_a_card_is_no_row():
    card = (
        '<article><a class="photo" href="/{0}"><img></a><a href="/{0}"><h3>{0}</h3></a></article>'
    )
    body = "".join(card.format(name) for name, *_ in GOODS)
    body = body.replace('<a class="photo" href="/Kettle"><img></a>', "")
    body = body.replace('<a class="photo" href="/Tray"><img></a>', "")
    _, rows = learned(body, name="Mug", link="/Mug")
    assert rows == [(name, f"https://club.test/{name}") for name, *_ in GOODS]
