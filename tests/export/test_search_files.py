"""The static site's search against the server's, in a real browser."""

import pytest
from playwright.sync_api import expect

from aggregator.export import search_files, website
from aggregator.export.website import Website
from aggregator.models.narrowing import Narrowing
from aggregator.store.directory import synonyms
from aggregator.store.directory.curate import curate
from aggregator.store.directory.post_search import find_posts
from aggregator.store.directory.search import find_sites
from aggregator.text.topic_names import packaged_names
from tests.support.searchable import add_blogs, add_site, post

HOSTILE = "</script><img src=x onerror=alert(1)>"
QUERIES = """git|github|digit|机器学习|機器學習|學習|学机|machine learning|Machine-Learning|learning machine|ML
|演算法|algorithm|algorithms|算法，机器学习|算法、機器學習。|机器学习算法|机器学习的算法|机器学习算法题|的算法
|machine learning算法|golang|go|Go语言|go语言git|library|libraries|caches|windows|window|梯度|优化|c++|C#|c|ｃ＋＋
|.net|asp.net|net|film.net|node.js|nodejs|js|胶片暗房|胶片与暗房|暗房胶片师|猫|机器·学习|「算法」|(算法)(胶片)
|"(*|constructor|__proto__|=go|:starred|秘密|值得|CAFÉ|straße|привет|カメラ|사진|𠮷|乾隆|瞭解|img|snake_case
|跑步|running|猫神|nekomata|陶轮|glaze|go\u200blang|机器_学习|机器#学习|c#和c++
|法|习|的|js与|与c|js与c的window|c的|度下降|种优化算|一种优化算法|一种优化算题|种优算法"""
NARROWINGS = [
    {"subject": "ai"},
    {"kind": "other"},
    {"language": "en", "subject": "ai"},
    {"active": "30"},
    {"active": "365", "language": "zh"},
]
ASK = """async (asked) => {
  for (const control of document.querySelectorAll("input[name], select[name]")) {
    if (control.type === "checkbox") control.checked = control.name in asked;
    else control.value = asked[control.name] ?? "";
  }
  const results = document.getElementById("results");
  document.querySelector("[name=q]").dispatchEvent(new Event("input"));
  while (results.ariaBusy === "true") await new Promise((done) => setTimeout(done));
  const shown = results.querySelectorAll(asked.posts ? "h3" : ".domain");
  return [Number(document.getElementById("count").textContent), [...shown].map((one) => one.textContent)];
}"""


@pytest.fixture
def db(project, monkeypatch):
    monkeypatch.setattr(search_files, "_CHARS_IN_A_FILE", 400)
    monkeypatch.setattr(website, "_IN_A_FILE", {"sites": 3, "posts": 3, "random": 3})
    project.output.mkdir()
    with project.database() as db:
        add_blogs(db)
        odd = "Café Straße Привет カメラ 사진 𠮷野家 乾隆 了解 ASP.NET snake_case"
        script = post(HOSTILE, 3, HOSTILE) | {"url": "javascript:alert(1)"}
        add_site(db, "odd", description=odd, written=[script, post(odd)])
        add_site(db, "hidden", "秘密", "算法", written=[post("秘密算法")])
        for n, names in enumerate(list(packaged_names().values())[:10]):
            add_site(db, f"named{n}", names[-1], written=[post(names[0], n)])
        add_site(db, "ops", text="Running a server")
        add_site(db, "runner", "running")
        add_site(db, "shrine", "猫神", written=[post("Nekomata")])
        add_site(db, "potter", text="釉料和陶轮, and a glaze")
        synonyms.remember(db, {"nekomata": "猫神"})
        curate(db, "hidden.test", "hide")
        curate(db, "gopher.test", "describe", "值得一读")
        Website(db, project.output / "html").write()
        yield db


def on_the_server(db, asked):
    if "posts" in asked:
        found = find_posts(db, asked["q"], Narrowing.parse(asked), 60)
        return [found.total, [hit.post["title"] for hit in found.hits]]
    found = find_sites(db, asked["q"], Narrowing.parse(asked), 60)
    return [found.total, [hit.site["domain"] for hit in found.hits]]


def test_the_static_site_finds_what_the_server_does(project, db, browser):
    page = browser.new_page()
    page.goto((project.output / "html/index.html").as_uri())
    names = [name for some in list(packaged_names().values())[:10] for name in some]
    asking = [{"q": query.strip()} for query in [*QUERIES.split("|"), *names]]
    asking += [{"q": query, **only} for query in ("算法", "go", "node.js") for only in NARROWINGS]
    asking += [{**asked, "posts": "1"} for asked in asking]
    with_results = 0
    for asked in asking:
        static, served = page.evaluate(ASK, asked), on_the_server(db, asked)
        with_results += bool(served[0])
        if "posts" not in asked:  # only the server knows the score of a site's topic
            static[1].sort()
            served[1].sort()
        assert static == served, asked
    assert with_results > len(asking) / 2
    assert page.evaluate(ASK, {"q": "git"}) == [1, ["gopher.test"]]
    assert page.evaluate(ASK, {"q": "机器学习算法"})[1][0] == "exact.test"


def test_a_search_in_the_address_loads_little_and_shows_text_as_text(project, db, browser):
    folder, page, asked = project.output / "html", browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{(folder / 'index.html').as_uri()}?q=onerror&posts=1&kind=blog")
    expect(page.locator("#results h3")).to_have_text([HOSTILE])
    assert not page.locator("img, [href^=javascript]").count()
    assert sum("-terms-" in url for url in asked) <= 4
    page.locator("[name=kind]").select_option("other")
    expect(page.locator("[data-for=nothing]")).to_be_visible()
    assert page.url.endswith("?q=onerror&kind=other&posts=1")

    for path in (folder / "search").glob("sites-terms-*"):
        path.unlink()
    page.locator("[name=posts]").uncheck()
    expect(page.locator("#count")).to_have_text("?")


@pytest.fixture
def crowd(project, browser, monkeypatch):
    """The front page of sites that all have 的, and that last posted on many days."""
    monkeypatch.setattr(search_files, "_CHARS_IN_A_FILE", 400)
    project.output.mkdir()
    with project.database() as db:
        for n in range(60):
            written = [post("旧的日记", 900), post(f"第{n}天的{chr(0x5000 + n)}", n // 2 * 3)]
            add_site(db, f"s{n}", written=written)
        add_site(db, "undated", written=[post("旧的日记", None)])
        Website(db, project.output / "html").write()
    page = browser.new_page()
    page.goto((project.output / "html/index.html").as_uri())
    return page


@pytest.mark.parametrize("of_posts", [{}, {"posts": "1"}])
def test_narrowing_by_time_is_exact_to_the_day(crowd, of_posts):
    for days in [*range(1, 92), 10_000]:
        crowd.evaluate("(n) => document.querySelector('[name=active]').add(new Option(n))", days)
        found, _ = crowd.evaluate(ASK, {"q": "日记", "active": str(days), **of_posts})
        assert found == min(2 * (days // 3 + 1), 60), days


def test_a_phrase_does_not_load_every_place_of_a_common_character(crowd):
    asked = []
    crowd.on("request", lambda request: asked.append(request.url))
    assert crowd.evaluate(ASK, {"q": f"的{chr(0x5007)}"}) == [1, ["s7.test"]]
    for_the_phrase = sum("-terms-" in url for url in asked)
    assert for_the_phrase <= 3  # the keys, the pair, and the label
    assert crowd.evaluate(ASK, {"q": "的"})[0] == 61
    assert sum("-terms-" in url for url in asked) > for_the_phrase + 1
