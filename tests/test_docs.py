"""The examples in the docs do what the docs say."""

import doctest
import json
import re
import shlex

import pytest

from aggregator.demo.web import DEFAULT_PORT, serve
from aggregator.models.post import Post
from aggregator.seeker import Header, Plan, Track, run_plan
from tests.support.project import ROOT

DOCS = ROOT / "docs"


@pytest.mark.parametrize(
    ("pages", "commands"),
    [
        (["tutorial.md"], 10),
        (["members.md", "health.md"], 6),
        (["plan-fields.md"], 8),
        (["plan-learn.md"], 3),
        (["plan-paging.md"], 3),
        (["plan-inputs.md"], 5),
    ],
)
def test_the_examples_on_the_demo_web(project, pages, commands):
    run_examples(project, pages, commands)


def test_the_examples_in_a_browser(project, chromium):
    project.settings["AGGREGATOR_CHROMIUM"] = chromium
    run_examples(project, ["rendering.md"], 2)


def run_examples(project, pages, commands):
    with serve(0) as port:
        text = "".join((DOCS / page).read_text() for page in pages)
        text = text.replace(str(DEFAULT_PORT), str(port))
        for name, content in re.findall(r"Save `(\S+)`:\n\n```\w+\n(.*?)```", text, re.S):
            (project.folder / name).write_text(content)
        examples = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", text, re.M)
        assert len(examples) >= commands
        for command, expected in examples:
            program, *words = shlex.split(command)
            if program == "cat":
                shown = (project.folder / words[0]).read_text()
            else:
                with project.start(*words) as process:
                    shown = "".join(process.communicate())
                assert bool(process.returncode) == ("error:" in expected), shown
            pattern = ".*".join(map(re.escape, re.split("…\n?", expected)))
            assert re.match(pattern, shown, re.S), shown


@pytest.mark.parametrize("kind", ["number", "date"])
def test_the_tables_of_numbers_and_dates(kind):
    section = (DOCS / "plan-fields.md").read_text().partition(f"### {kind.title()}s")[2]
    rows = re.findall(r"^\| (`.*`) \| (.*) \|$", section.partition("\n#")[0], re.M)
    assert rows
    plan = Plan(
        header=Header(uri="https://club.example/"),
        tracks=[Track(css="p", fields={"value": {"type": kind}})],
    )
    for texts, expected in rows:
        for text in re.findall("`(.*?)`", texts):
            (row,) = run_plan(plan, markup=f"<p>{text}</p>", allow_empty=True)
            assert json.dumps(row.fields["value"]).strip('"') == expected, text


def test_the_python_api():
    result = doctest.testfile(str(DOCS / "python-api.md"), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_every_field_of_a_post_is_in_the_manual():
    section = (DOCS / "output.md").read_text().partition("## A post")[2].partition("\n## ")[0]
    assert set(Post.__annotations__) <= set(re.findall(r"`(\w+)`", section))


def test_links_between_the_docs():
    for page in [*ROOT.glob("*.md"), *DOCS.glob("*.md")]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
        for target, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / (target or page.name)
            assert path.exists(), f"{page.name}: {target}"
            if section:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                assert section in [h.lower().replace(" ", "-") for h in headings], section
