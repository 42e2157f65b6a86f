"""`scrapy plan learn` shows what it found, and says when that is wrong."""

import json

from tests.support.web import page


def table(names, lines):
    head = "".join(f"<th>{name}</th>" for name in names)
    body = "".join(
        "<tr>" + "".join(f"<td>{cell}</td>" for cell in line) + "</tr>" for line in lines
    )
    return f"<table><tr>{head}</tr>{body}</table>"


CITIES = table(
    ["City", "Land\u202e\x7f", "Parks"], [(f"Town {n}\x1b[2J", f"Land {n}", n) for n in range(8)]
)
RIVERS = table(["River", "Sea"], [("Nile", "Med"), ("Amur", "Okhotsk"), ("Ob", "Kara")])


def test_with_no_values_it_offers_each_list(project):
    (project.folder / "saved.html").write_text(page("Atlas", CITIES + RIVERS), "utf-8")
    shown = project.run("plan", "learn", "saved.html").stdout
    assert "8 rows on this page" in shown
    assert "(number)" in shown
    assert "--list 2  3 rows" in shown
    assert set(shown).isdisjoint("\x1b\u202e\x7f")
    assert "Okhotsk" in project.run("plan", "learn", "saved.html", "--list", "2").stdout
    assert "--list 99" in project.run("plan", "learn", "saved.html", "--list=99", status=2).stderr


def test_a_wrong_plan_is_saved_but_the_command_fails(project, web):
    same = page("Atlas", RIVERS + '<a href="/2">Next</a>')
    web.add("atlas.test", {"/": same, "/2": same})
    done = project.run("plan", "learn", web.url("atlas.test"), "-o", "rivers.json", status=1)
    assert "Wrong: The pager goes nowhere" in done.stdout
    assert "fails its check" in done.stderr
    assert json.loads((project.folder / "rivers.json").read_text())["header"]["next"]
