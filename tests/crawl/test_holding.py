"""Listed sites that fail, close, move or turn into something else, and what is said of them."""

import pytest

from aggregator import limits
from aggregator.models import answers
from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import Moved, Skipped
from aggregator.store.directory import health
from aggregator.store.queue.frontier import Frontier
from aggregator.urls import parse_url
from tests.support.web import Answer, page, redirect

FILM = (
    "<p>摄影是我的爱好。我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在摄影栏目里。</p>"
    * 3
)
FOOD = "<p>今天烤了面包，又炖了一锅红烧肉。烘焙和家常菜的菜谱，都记在这里，欢迎照着做。</p>" * 3
CASINO = page("金沙娱乐城", "<p>真人百家乐、体育投注、彩票、棋牌。注册送彩金，首存即送，提款秒到账。</p>" * 4)  # fmt: skip


def blog(name, text=FILM, date="2020-01-01"):
    items = "".join(
        f"<item><title>{name}的第{n}篇</title><link>/posts/{n}/</link><pubDate>{day}</pubDate></item>"
        for n, day in enumerate([date, date[:-1] + "2"])
    )
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    return {
        "/": page(f"{name}的博客", text, feed),
        "/feed": f'<rss version="2.0"><channel><title>feed</title>{items}</channel></rss>',
    }


def statuses(project):
    rows = project.sql("SELECT domain, status, held FROM sites")
    return {domain[:-5]: status + ", held" * held for domain, status, held in rows}


def changes(project):
    """Of the sites that have more than their first listing."""
    events = {}
    for domain, event in project.sql(
        "SELECT domain, event FROM changes JOIN sites ON sites.id = site ORDER BY changes.id"
    ):
        events.setdefault(domain[:-5], []).append(event)
    return {name: " ".join(e) for name, e in events.items() if e != ["new"]}


@pytest.mark.both_databases
def test_a_directory_week_after_week(web, project):
    names = "fine old down paused unpaid walled taken sold forwarded rebuilt leaving lapsed".split()
    good = {name: blog(name) for name in names}
    good["fine"] = {"/": page("fine", FILM)}
    web.routes |= {f"{name}.test": routes for name, routes in good.items()}
    seeds = list(web.routes)
    project.crawl(*seeds)
    project.run("curate", "star", *seeds)
    first, posts = project.sites, project.lines("posts.jsonl")

    web.routes |= {
        "down.test": {"/": Answer("", 404)},
        "lapsed.test": {"/": Answer("", 404)},
        "paused.test": {"/": page("网站维护中", head='<meta name="robots" content="noindex">')},
        "unpaid.test": {"/": Answer(page("Account Suspended"), 403)},
        "walled.test": {"/": Answer("", 403)},
        "taken.test": {"/": CASINO},
        "sold.test": blog("厨房", FOOD + web.anchors("bait.test"), "2021-01-01"),
        "forwarded.test": {"/": redirect(web.url("shop.test"))},
        "shop.test": blog("商店", FOOD, "2021-01-01"),
        "rebuilt.test": blog("重建", FOOD, "2021-01-01") | {"/posts/1/": page("rebuilt的第1篇")},
        "leaving.test": {"/": page("leaving的博客", f"本博客已迁移至 {web.anchors('new.test')}")},
        "new.test": good["leaving"],
    }
    project.crawl(*seeds, refresh_days=0)
    held = dict.fromkeys(["taken", "sold", "forwarded"], "replaced, held")
    assert statuses(project) == held | {
        "fine": "ok", "old": "dormant", "down": "failing", "lapsed": "failing", "paused": "closed",
        "walled": "dormant", "rebuilt": "dormant", "leaving": "moved", "new": "dormant",
        "unpaid": "closed",
    }  # fmt: skip
    sites = project.sites
    for domain in (f"{name}.test" for name in [*held, "paused"]):
        assert sites[domain] | {"status": "dormant"} == first[domain]
        assert all(post in project.lines("posts.jsonl") for post in posts if post["domain"] == domain)  # fmt: skip
    assert sites["new.test"]["starred"]
    assert "couldn't check" in project.sql("SELECT status_detail FROM sites WHERE domain = 'walled.test'")[0][0]  # fmt: skip

    project.sql("UPDATE sites SET failures = 5 WHERE failures > 0")
    project.sql("UPDATE sites SET status_since = 'then'")
    project.let_days_pass(8)
    web.routes |= {"down.test": good["down"], "leaving.test": {"/": CASINO}}
    with project.database() as db, db.transaction():
        for (site,) in db.rows("SELECT id FROM sites WHERE domain IN ('sold.test', 'taken.test')"):
            assert health.approve_held(db, site)
    project.crawl(*seeds)
    sites = project.sites
    assert (sites["sold.test"]["title"], sites["taken.test"]["title"]) == (
        "厨房的博客",
        "taken的博客",
    )
    assert not [post for post in project.lines("posts.jsonl") if "sold的" in post["title"]]
    assert "forwarded.test" in sites and not {"shop.test", "lapsed.test"} & set(sites)
    steady = project.sql("SELECT domain FROM sites WHERE status_since = 'then'")
    assert {("taken.test",), ("lapsed.test",), ("leaving.test",)} <= set(steady)

    web.routes |= {"taken.test": good["taken"], "lapsed.test": web.routes["shop.test"]}
    project.crawl(*seeds)
    assert "lapsed.test" not in project.sites
    assert changes(project) == {
        "down": "new gone back", "paused": "new gone", "taken": "new held back",
        "sold": "new held back", "forwarded": "new held", "leaving": "new moved",
        "lapsed": "new gone held", "unpaid": "new gone",
    }  # fmt: skip


def test_a_site_keeps_only_its_latest_changes(project):
    project.output.mkdir()
    with project.database() as db, db.transaction():
        health.note_change(db, 2, "new")
        for number in range(limits.CHANGES_PER_SITE + 1):
            health.note_change(db, 1, "gone", str(number))
        kept = [detail for (detail,) in db.rows("SELECT detail FROM changes ORDER BY id")]
    assert kept == ["", *map(str, range(1, limits.CHANGES_PER_SITE + 1))]


def test_a_false_answer_of_our_network_leaves_no_status_and_no_change(project):
    project.output.mkdir()
    with project.database() as db:
        frontier = Frontier(db, Options.parse({"seeds": "a.test,b.test"}), Rules())
        outcomes = [Skipped("a login page", cause="closed"), Moved(parse_url("http://hotel.test"))]
        false_answer = answers.Answer("redirect", "hotel.test")
        for claim, outcome in zip(frontier.claim(2), outcomes, strict=True):
            frontier.unconfirmed.add(claim, answers.answer_of(claim, outcome), claim.domain, 0)
            frontier.recorder.record(claim, outcome)
        assert statuses(project) == {"a": "closed", "b": "moved", "hotel": "ok"}
        frontier.unconfirmed.retract(false_answer)
    assert (set(statuses(project).values()), changes(project)) == ({"ok"}, {})
