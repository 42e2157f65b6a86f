"""The `aggregator` command, installed from a wheel and from a git URL."""

import subprocess
import sys
import tarfile
from importlib.metadata import distributions

import pytest

from tests.support.checkout import copy_checkout, files_in, package_files, run, serve_csdn
from tests.support.project import Project, find_program


class Installed(Project):
    def __init__(self, folder, web, *program):
        super().__init__(folder, web)
        self.program = program
        del self.environment["SCRAPY_SETTINGS_MODULE"]

    def start(self, *words):
        # With the settings in the environment, as the demo takes none by -s.
        return subprocess.Popen(
            [*self.program, *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=self.folder,
            env=self.environment | self.settings,
        )


def wheel(checkout):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=checkout)  # by way of the sdist
    with tarfile.open(next(checkout.glob("dist/*.tar.gz"))) as sdist:
        assert any(name.endswith("/docs/install.md") for name in sdist.getnames())
    return next(checkout.glob("dist/*.whl"))


def git_url(checkout):
    author = ("-c", "user.name=Test", "-c", "user.email=test@a.test", "-c", "commit.gpgsign=false")
    for words in [("init",), ("add", "."), (*author, "commit", "-m", "All")]:
        run(find_program("git", "git"), *words, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.fixture
def command(tmp_path, web):
    return Installed(tmp_path, web, sys.executable, "-m", "aggregator")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_runs_in_an_empty_folder(source, web, tmp_path, tmp_path_factory):
    checkout, target, temporary = map(tmp_path_factory.mktemp, ["checkout", "target", "temporary"])
    expected = package_files(copy_checkout(checkout))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
    run(sys.executable, "-m", "pip", "install", *offline, "-t", target, source(checkout), cwd=target)  # fmt: skip
    installed = files_in(target)
    assert {name for name in installed if name.startswith("aggregator/")} == expected
    (distribution,) = distributions(path=[str(target)])
    assert {"jieba>=0.42.1", 'psycopg[binary]; extra == "postgres"'} <= set(distribution.requires)

    project = Installed(tmp_path, web, "aggregator")
    project.environment |= {
        "PYTHONPATH": str(target),
        "PATH": str(target / "bin"),
        "TMPDIR": str(temporary),
    }
    assert project.run("--help").stdout.startswith("Usage: aggregator <command>")
    assert "aggregator search" in project.run("search", "-h").stdout
    assert "First run: aggregator crawl domains" in project.run("status", status=2).stderr
    demo = project.run("demo").stdout
    assert "34 listed" in demo
    assert "12 harvests" in demo
    assert ": aggregator crawl domains" in demo

    web.site("a.test", "b.test", title="围棋")
    web.site("b.test", title="摄影")
    project.settings["AGGREGATOR_TOKENIZER"] = "jieba"
    assert project.crawl("a.test").stderr == ""
    assert "b.test" in project.run("search", "摄影").stdout
    project.run("crawl", "plan", "-aplan=csdn.json", f"-aurl={serve_csdn(web)}")
    assert "共12页" in str(project.lines("plans/csdn.jsonl"))

    assert {path.name for path in tmp_path.iterdir()} == {"demo-output", "output"}
    assert files_in(target) == installed
    assert not files_in(temporary)


def test_help_leads_with_our_commands(command):
    shown = command.run().stdout
    assert shown == command.run("--help").stdout
    assert shown.index("  demo ") < shown.index("  why ") < shown.index("shell")
    assert "did you mean 'search'?" in command.run("serach", status=2).stderr


def test_another_projects_settings_are_used_only_when_named(command):
    (command.folder / "scrapy.cfg").write_text("[settings]\ndefault = theirs\n")
    (command.folder / "theirs.py").write_text("BOT_NAME = 'theirs'\n")
    assert command.run("settings", "--get", "BOT_NAME").stdout == "aggregator\n"
    command.environment["SCRAPY_SETTINGS_MODULE"] = "theirs"
    assert command.run("settings", "--get", "BOT_NAME").stdout == "theirs\n"
    command.environment["SCRAPY_SETTINGS_MODULE"] = "missing"
    assert "No module named 'missing'" in command.run("status", status=2).stderr


def test_a_mistyped_name_in_the_environment(web, command):
    web.site("a.test")
    command.settings |= {"AGGREGATOR_PORT": "80", "AGGREGATOR_VAR_TOKEN": "for a plan"}
    assert command.crawl("a.test").stderr == "warning: AGGREGATOR_PORT is not a setting of ours\n"
    command.settings["AGGREGATOR_DATABSE"] = "postgresql://"
    assert "did you mean 'AGGREGATOR_DATABASE'?" in command.crawl("a.test", status=2).stderr
