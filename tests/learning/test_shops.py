"""Learning a shop's cards: sale prices, sold-out goods and lazy images."""

import pytest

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
