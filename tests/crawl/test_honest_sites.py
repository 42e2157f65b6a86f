"""Sites that only look like a trap or like spam."""

from aggregator.text.markup import parse_html
from aggregator.text.spam import spam_reason
from tests.support.web import Answer, page


def test_a_language_switch_does_not_change_the_later_pages(web, project):
    def post(word):
        return lambda r: page("Not translated") if r.headers["Cookie"] else page(word, word)

    words = ["围棋", "园艺", "天文", "咖啡"]
    links = "".join(f'<a href="{path}">→</a>' for path in ["/lang/en", "/0", "/1", "/2", "/3"])
    switch = Answer(status=302, headers={"Location": "/", "Set-Cookie": "lang=en; Path=/"})
    web.add("a.test", {"/": page("甲", links), "/lang/en": switch})
    web.add("a.test", {f"/{number}": post(word) for number, word in enumerate(words)})
    project.crawl("a.test", pages=20)
    assert set(project.words("a.test")) == set(words)


def test_a_photo_a_day_is_read_to_the_end(web, project):
    web.add("a.test", {"/": page("甲", '<a href="/photo/1">→</a>')})
    for day in range(1, 41):
        body = f'<h1>2024年5月{day % 28 + 1}日</h1><img src="/{day}.jpg"><a href="/photo/{day + 1}">→</a>'  # fmt: skip
        web.add("a.test", {f"/photo/{day}": page("甲", body)})
    project.crawl("a.test", pages=100)
    assert len(project.lines("pages.jsonl")) == 41


def test_the_titles_of_posts_are_no_offers():
    titles = ["Casino trip report", "Free spins are never free", "Blackjack and the welcome bonus", "Real money poker", "Sports betting promo code arithmetic"]  # fmt: skip
    posts = "".join(f'<h2><a href="/p/{n}">{title}</a></h2>' for n, title in enumerate(titles))
    assert spam_reason(parse_html(page("Tom's blog", posts))) is None
