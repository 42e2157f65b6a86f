"""`scrapy plan learn`, and the selectors that it chooses."""

import json

import pytest

from aggregator.errors import InputError
from aggregator.learning.drafts import as_text
from aggregator.learning.examples import learn
from aggregator.learning.pages import Page
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url
from tests.support.learning import learned
from tests.support.web import page

PEOPLE = [("青山", "后端"), ("Li Bai", "前端"), ("白云", "设计"), ("绿水", "后端")]


def listed(row, people=PEOPLE):
    return "".join(row.format(n=n, name=name, role=role) for n, (name, role) in enumerate(people))


@pytest.mark.parametrize(
    ("around", "row"),
    [
        ("<ul>{}</ul>", "<li><a>{name}</a><span>{role}</span></li>"),
        ("<table><tr><th>Name<th>Role</tr>{}</table>", "<tr><td>{name}<td>{n}<td>{role}</tr>"),
        ("<dl>{}</dl>", "<dt>{name}</dt><dd>{role}</dd>"),
        ("{}", "<div><div>{name}</div><div>{role}</div></div>"),
        ("{}", "<p>\n  <b> {name}\n</b> <i>角色：{role} · 第{n}组</i></p>"),
        ("<ol>{}</ol>", "<li>{name} ({role})</li>"),
        ("{}", '<div class="md:flex w-1/2"><img alt="{name}"><o:p>{role}</o:p></div>'),
        ("{}", '<article class="post-{n}00"><h2>{name}</h2><em>{role}</em></article>'),
    ],
)
@pytest.mark.parametrize("example", [0, 1, 3])
def test_every_row_is_found_from_any_one(around, row, example):
    name, role = PEOPLE[example]
    assert learned(around.format(listed(row)), name=name, role=role)[1] == PEOPLE


def test_one_value_gives_its_column():
    body = f"<table>{listed('<tr><td>{name}<td>{role}</tr>')}</table>"
    assert learned(body, role="前端")[1] == [(role,) for _, role in PEOPLE]


def test_stable_names_come_before_generated_ones_and_positions():
    row = '<div class="css-1x2y3z mt-4 member" id="m{n}"><span class="sc-bdVaJa" itemprop="name">{name}</span><span class="Card_role__3xK9a role">{role}</span></div>'
    draft, _ = learned(listed(row), name="青山", role="后端")
    fields = {"name": {"css": "span[itemprop=name]", "skip": "badges"}, "role": "span.role"}
    assert draft["tracks"] == [{"css": "div.member", "fields": fields}]


def test_a_missing_value_is_null_and_a_sidebar_is_passed_over():
    aside = f"<aside>{listed('<p><a>{name}</a><i>{role}</i></p>', PEOPLE * 2)}</aside>"
    rows = (
        listed('<li class="m"><b>{name}</b><i>{role}</i></li>') + '<li class="m"><b>无名</b></li>'
    )
    assert learned(f"{aside}<ul>{rows}</ul>", name="青山", role="后端")[1] == [
        *PEOPLE,
        ("无名", None),
    ]


@pytest.mark.parametrize(
    "link", ["https://club.test/u/1/人", "/u/1/%E4%BA%BA", "../u/1/人", "club.test/u/1/人"]
)
def test_values_may_be_typed_loosely(link):
    _, rows = learned(listed('<p><a href="/u/{n}/人">{name}</a></p>'), name=" li  bai ", link=link)
    assert rows == [
        (name, f"https://club.test/u/{n}/%E4%BA%BA") for n, (name, _) in enumerate(PEOPLE)
    ]


@pytest.mark.parametrize(
    ("pager", "selector"),
    [
        ('<a rel="next" href="2">2</a>', "a[rel=next]"),
        ('<a class="btn" href="2">下一页 »</a>', "//a[normalize-space()='下一页 »']"),
        ('<ul class="pager"><li class="next"><a href="2">→</a></li></ul>', "li.next > a"),
        ('<a href="/page/2/"><i class="fa fa-angle-right"></i></a>', "a:has(.fa-angle-right)"),
        (
            '<p class="pages"><b class="current">1</b><a href="2">2</a><a href="9">»</a></p>',
            ".current + a",
        ),
        ('<a href="https://other.test/">Next</a><a href="#">Next</a>', None),
    ],
)
def test_the_next_link(pager, selector):
    draft, _ = learned(listed("<h2>{name}</h2>") + pager, name="青山")
    assert draft["header"].get("next") == selector


def test_a_next_link_with_a_control_character():
    draft, _ = learned(listed("<h2>{name}</h2>") + '<a href="2">下一页\x01</a>', name="青山")
    assert draft["header"]["next"]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["400 次", "1,200 次", "1.2万 次"], ["400", "1,200", "1.2万"]),
        (["甲 ¥12", "乙 ¥1,299.50", "丙 ¥8.5"], ["12", "1,299.50", "8.5"]),
        (["围棋 400 次", "Python 3 入门 75 次", "摄影 9 次"], ["400", "75", "9"]),
        (["2025年 · 5 条", "2024年 · 17 条", "2023年 · 8 条"], ["5", "17", "8"]),
        (["甲1 2024.05.01", "乙 2024.05.02", "丙3 2024.06.11"], ["2024.05.01", "2024.05.02", "2024.06.11"]),
    ],
)  # fmt: skip
def test_a_number_is_cut_out_whole(texts, values):
    _, rows = learned("".join(f"<p>{text}</p>" for text in texts), n=values[0])
    assert rows == [(value,) for value in values]


@pytest.mark.parametrize(
    "row",
    [
        '<li class="{stripe}"><b>{name}</b> <i>{role}</i></li>',
        '<li class="{stripe}">{name} ({role})</li>',
        '<div class="{stripe}"><h3>{name}</h3><p>{role}</p></div>',
        '<div class="{stripe}"><div class="who"><h3>{name}</h3><p>{role}</p></div></div>',
    ],
)
@pytest.mark.parametrize("stripes", [("light", "dark") * 2, ("", "alt") * 2, "abcd"])
def test_rows_are_found_whatever_their_classes(row, stripes):
    rows = "".join(
        row.format(stripe=stripe, name=name, role=role)
        for stripe, (name, role) in zip(stripes, PEOPLE, strict=True)
    )
    assert learned(f"<section>{rows}</section>", name="白云", role="设计")[1] == PEOPLE


@pytest.mark.parametrize(
    "dates",
    [
        "<span>{0}</span> <span>{1}</span>",
        "<p>Opened {0}, closed {1}</p>",
        '<time class="date-closed">{1}</time> <time class="date-opened">{0}</time>',
    ],
)
def test_two_fields_with_one_value_each_get_their_own_place(dates):
    cases = [("Ash", "2024-01-01", "2024-01-01"), ("Elm", "2024-01-01", "2024-03-09")]
    cases += [("Oak", "2024-02-05", "2024-04-01")]
    body = "".join(
        f"<article><h3>{name}</h3>{dates.format(*days)}</article>" for name, *days in cases
    )
    assert learned(body, name="Ash", opened="2024-01-01", closed="2024-01-01")[1] == cases


@pytest.mark.parametrize(
    ("around", "tag"),
    [
        ("<p>{}</p>", "<a>{}</a>"),
        ("<ul>{}</ul>", "<li><a>{}</a></li>"),
        ("{}", '<a rel="tag">{}</a> '),
        ("<p>by <a>Li</a></p><p>{}</p>", "<a>{}</a>, "),
        ("{}", '<span class="tag tag-{0}">{0}</span>'),
    ],
)
@pytest.mark.parametrize(("title", "typed"), [("One", "red, green"), ("Two", "blue,")])
def test_values_with_commas_are_a_list(around, tag, title, typed):
    posts = [("One", ["red", "green"]), ("Two", ["blue"]), ("Three", []), ("Four", [*"xyz"])]
    body = "".join(
        f"<article><h2><a>{name}</a></h2>{around.format(''.join(map(tag.format, tags)))}</article>"
        for name, tags in posts
    )
    assert learned(body, title=title, tags=typed)[1] == posts


def test_a_number_beside_a_sort_key():
    shares = ["14.24%", "2.74%", "41.10%"]
    body = "".join(f'<p><span class="key">7000{n}</span>{one}</p>' for n, one in enumerate(shares))
    assert learned(body, share="2.74%")[1] == [(one,) for one in shares]


def test_a_piece_of_a_number_is_not_on_the_page():
    with pytest.raises(InputError, match=r"The nearest is '14\.24%'"):
        learned("<p>14.24%</p><p>7.5%</p>", share="4.24%")


@pytest.mark.parametrize("name", "ad")
def test_the_items_of_a_tree_are_one_list(name):
    def folder(inner):
        return f'<li class="folder"><a>Folder</a><ul>{inner}</ul></li>'

    a, b, c, d = (f'<li class="file"><a>-{one}-</a></li>' for one in "abcd")
    body = f'<ul class="tree">{folder(a + folder(b + folder(c)))}{folder(folder(d))}</ul>'
    assert learned(body, name=f"-{name}-")[1] == [(f"-{one}-",) for one in "abcd"]


def test_links_in_the_prose_around_a_list_are_no_rows():
    links = "".join(f'<a href="/letters/{n}">Letter {n}</a><br>' for n in range(12))
    body = f'<p>Meet <a href="/team/">us</a>.</p><p>{links}</p><p>Or <a href="/mail">write</a>.</p>'
    assert learned(body, title="Letter 0")[1] == [(f"Letter {n}",) for n in range(12)]


def test_a_sidebar_card_with_the_same_classes_is_no_row():
    cards = listed('<div class="card"><h2><a class="dark">{name}</a></h2></div>')
    side = '<div class="card widget"><p><a class="dark">Archive</a></p></div>'
    body = f'<div class="column">{cards}</div><div class="column">{side}</div>'
    assert learned(body, name="青山")[1] == [(name,) for name, _ in PEOPLE]


def test_text_with_a_slash_is_not_taken_for_an_address():
    body = listed('<p><a href="2024/05/0{n}/">2024/05/0{n}</a></p>')
    _, rows = learned(body, date="2024/05/01", link="/people/2024/05/01/")
    assert rows[0] == ("2024/05/00", "https://club.test/people/2024/05/00/")


def test_the_address_of_a_page_can_not_ask_for_a_secret():
    given = Page(parse_url("https://club.test/?from=${token}"), listed("<h2>{name}</h2>"))
    assert not parse_plan(as_text(learn(given, {"name": "青山"}))).variables


def test_a_value_that_is_not_there_names_the_nearest():
    with pytest.raises(
        InputError, match=r"name: 'Li Bei' is not on the page\. The nearest is 'Li Bai'"
    ):
        learned(listed("<h2>{name}</h2>"), name="Li Bei")


def test_the_command_writes_a_plan_that_crawls_every_page(project, web):
    row = '<dl><dt class="name">{name}</dt><dd>{role}</dd></dl>'
    first = page("1", listed(row, PEOPLE[:2]) + '<a href="/2">下一页</a>')
    second = page("2", listed(row, PEOPLE[2:]) + '<a href="/">上一页</a>')
    web.add("club.test", {"/": first, "/2": second})
    command = ["plan", "learn", web.url("club.test"), "name=青山", "role=后端", "-o", "club.json"]
    shown = project.run(*command).stdout
    assert "Li Bai  前端" in shown
    assert "2 rows on this page, and a next link" in shown
    project.run("crawl", "plan", "-a", "plan=club.json")
    assert [tuple(line["fields"].values()) for line in project.lines("plans/club.jsonl")] == PEOPLE

    (project.folder / "club.json").write_text("mine")
    assert "--force" in project.run(*command, status=2).stderr
    assert (project.folder / "club.json").read_text() == "mine"
    project.run(*command, "--force")
    assert json.loads((project.folder / "club.json").read_text())["header"]["next"]


def test_the_command_on_a_saved_page(project):
    markup = page("Club", listed('<h2><a href="/u/{n}">{name}</a></h2>'), '<meta charset="gbk">')
    (project.folder / "saved.html").write_bytes(markup.encode("gbk"))
    command = ["plan", "learn", "saved.html", "name=青山", "link=https://club.test/u/0"]
    assert "add --url" in project.run(*command).stdout
    assert "https://club.test/u/3" in project.run(*command, "--url", "https://club.test/").stdout
    assert "NAME=VALUE" in project.run(*command, "Bai", status=2).stderr
    assert "is a folder" in project.run(*command, "-o", ".", "--force", status=2).stderr


@pytest.mark.parametrize("tag", ["div", "p"])
def test_a_title_that_its_summary_mentions_is_taken_where_it_stands_alone(tag):
    goods = [("Kettle", "Boils fast"), ("Mug", "A Mug for tea"), ("Tray", "Made of oak")]
    body = "".join(f"<li><div>{name}</div><{tag}>{text}</{tag}></li>" for name, text in goods)
    assert learned(f"<ol>{body}</ol>", name="Mug", text="A Mug for tea")[1] == goods
