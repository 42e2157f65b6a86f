"""The workflow and the cron line of examples/directory, run from their files.

A bare repository stands in for GitHub. Steps that use an action are GitHub's, and are not run.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.project import ROOT, find_program
from tests.support.web import Answer, page

EXAMPLE = ROOT / "examples/directory"
WORKFLOW = EXAMPLE / ".github/workflows/directory.yml"
KEY = "a key of thirty-two characters, $(or more)"
PAGES = "https://me.example/friends"
PROSE = "<p>摄影是我的爱好。我用胶片相机拍风光，也写摄影笔记。</p>" * 4


def add_blog(web, name, *posts, friends=()):
    items = "".join(
        f"<item><title>{title}</title><link>/posts/{day}/</link><pubDate>0{day} Jan 2025 04:00:00 GMT</pubDate></item>"
        for day, title in enumerate(posts, 1)
    )
    head = '<link rel="alternate" type="application/rss+xml" href="/f">'
    feed = Answer(f'<rss version="2.0"><channel>{items}</channel></rss>', headers={"Content-Type": "application/rss+xml"})  # fmt: skip
    web.add(f"{name}.test", {"/": page(f"{name}的博客", PROSE + web.anchors(*friends), head), "/f": feed})  # fmt: skip


class Machine:
    """A shell that has `aggregator`, and a repository to push to."""

    def __init__(self, project):
        for program in ("git", "gpg", "jq", "sqlite3"):
            find_program(program, program)
        self.home = project.folder
        self.origin = self.home / "origin.git"
        programs = self.home / "bin"
        programs.mkdir()
        (programs / "aggregator").write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -m aggregator "$@"\n'
        )
        (programs / "aggregator").chmod(0o755)
        (self.home / ".gitconfig").write_text("[user]\nname = Keeper\nemail = keeper@me.example\n")
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        self.environment = project.environment | project.settings | {"HOME": str(self.home), "PATH": path}  # fmt: skip
        self.sh("git init -q --bare -b main origin.git")

    def attempt(self, script, folder=".", shell=("bash", "-eo", "pipefail"), **environment):
        return subprocess.run(
            [*shell, "-c", script], cwd=self.home / folder, env=self.environment | environment,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=150,
        )  # fmt: skip

    def sh(self, script, folder=".", **options):
        done = self.attempt(script, folder, **options)
        assert done.returncode == 0, done.stdout
        return done.stdout


class GitHub(Machine):
    def __init__(self, project, *members):
        super().__init__(project)
        shutil.copytree(EXAMPLE, self.home / "mine")
        (self.home / "mine/members.txt").write_text("\n".join(map(project.web.url, members)))
        self.sh("git init -qb main; git add .; git commit -qm Start; git remote add origin ../origin.git; git push -qu origin main", "mine")  # fmt: skip
        self.log = self.site = ""

    def run(self, key=KEY, **inputs):
        """On a new machine. Returns the first step that failed. `log` is what anyone can read."""
        self.sh(f"rm -rf runner; git clone -q --depth 1 {self.origin.as_uri()} runner")
        event, summary = self.home / "event.json", self.home / "summary.md"
        event.write_text(json.dumps({"inputs": inputs} if inputs else {}))
        summary.write_text("")
        expressions = {
            "secrets.DATABASE_KEY": key,
            "github.token": "token",
            "steps.pages.outputs.base_url": PAGES,
            "inputs.start && 'start' || 'restore'": "start" if inputs.get("start") else "restore",
        }
        workflow = yaml.safe_load(WORKFLOW.read_text())
        job, failed, passed = workflow["jobs"]["check"], [], set()
        for step in job["steps"]:
            conditions = {None: not failed, "always() && steps.restore.outcome == 'success'": "restore" in passed}  # fmt: skip
            if not conditions[step.get("if")]:
                continue
            if "upload-pages-artifact" in step.get("uses", ""):
                self.site = text_of(self.home / "runner" / step["with"]["path"])
            if "run" not in step or step["run"].startswith("pip install"):
                continue
            assert "${{" not in step["run"]
            environment = {
                name: re.sub(r"\$\{\{ (.*) }}", lambda found: expressions[found[1]], str(value))
                for name, value in (workflow["env"] | job["env"] | step.get("env", {})).items()
            }
            done = self.attempt(step["run"], "runner", GITHUB_EVENT_PATH=str(event), GITHUB_STEP_SUMMARY=str(summary), **environment)  # fmt: skip
            self.log += done.stdout + summary.read_text()
            if done.returncode:
                failed.append(step["name"])
            else:
                passed.add(step.get("id"))
        return next(iter(failed), None)

    @property
    def saved(self):
        return self.sh("git ls-remote origin.git database")


def text_of(folder):
    return "".join(path.read_text() for path in sorted(folder.rglob("*")) if path.is_file())


def test_actionlint_finds_nothing():
    find_program("ShellCheck", "shellcheck")  # which actionlint runs on the steps
    subprocess.run([Path(sys.executable).with_name("actionlint"), WORKFLOW], check=True)
    subprocess.run(["shellcheck", EXAMPLE / "database.sh"], check=True)


def test_the_workflow_week_after_week(web, project):
    add_blog(web, "a", "第一周", friends=["liked.test"])
    add_blog(web, "unliked", "别的文章")
    add_blog(web, "liked", "好文章")
    github = GitHub(project, "a.test", "unliked.test")
    assert github.run(start=True) is None, github.log
    assert "第一周" in github.site and f"{PAGES}/atom.xml" in github.site
    assert "unliked" in github.site and "好文章" not in github.site

    # The keeper's own machine
    github.sh("./database.sh restore; aggregator curate note a.test 欠我五百; aggregator curate approve liked.test; ./database.sh save", "mine", DATABASE_KEY=KEY)  # fmt: skip

    add_blog(web, "a", "第一周", "第二周", friends=["liked.test"])
    github.log = ""
    assert github.run(action="hide", domains="unliked.test") is None, github.log
    assert "第二周" in github.site and "好文章" in github.site
    report = github.sh("git show main:health.md", "origin.git")
    assert report.strip() and report in github.log
    assert not re.search("unliked|欠我五百", github.site + github.log)
    stored = github.sh("git archive database | tar -xO | tr -cd '[:print:]'", "origin.git")
    assert stored and not re.search(r"SQLite|a\.test", stored)
    assert "欠我五百" in (github.home / "runner/output/sites.jsonl").read_text()

    saved = github.saved
    late = github.attempt("./database.sh save", "mine", DATABASE_KEY=KEY)
    assert late.returncode and "has changed" in late.stdout and github.saved == saved


def test_the_workflow_loses_nothing_and_publishes_no_failure(web, project):
    add_blog(web, "a", "第一周")
    github = GitHub(project, "a.test")
    github.sh(
        "printf '\\nunliked blog\\n' >> members.txt; git commit -qam Add; git push -q", "mine"
    )
    assert github.run() == "Restore the database", "a lost database is not a new one"
    assert github.run("short", start=True) == "Restore the database"
    assert not github.saved
    assert github.run(start=True) is None, github.log
    assert "::warning::Your list's line 2 " in github.log and "unliked" not in github.log

    saved, github.site = github.saved, ""
    assert github.run(start=True) == github.run(KEY.upper()) == "Restore the database"
    assert "DATABASE_KEY is wrong" in github.log and github.saved == saved
    assert github.run(action="hide", domains="$(touch ../ran) *") == "Curate"
    assert not (github.home / "ran").exists()

    github.sh("git pull -q; git rm -q members.txt; git commit -qm Slip; git push -q", "mine")
    assert github.run(action="star", domains="a.test") == "Crawl"
    assert not github.site
    github.sh("./database.sh restore", "mine", DATABASE_KEY=KEY)
    assert "members.txt" in (github.home / "mine/output/run.log").read_text()
    assert github.sh("sqlite3 output/aggregator.db 'SELECT starred FROM curation'", "mine") == "1\n"


def test_the_cron_line_week_after_week(web, project):
    *settings, job = [
        line for line in (EXAMPLE / "crontab").read_text().splitlines() if line[0] != "#"
    ]
    assert "%" not in job, "cron would end the command there"
    options = {"shell": ["sh"], **dict(line.split("=", 1) for line in settings)}
    command = job.split(maxsplit=5)[5]
    add_blog(web, "a", "第一周")
    machine = Machine(project)
    machine.sh("mkdir -p directory/.venv/bin; touch directory/.venv/bin/activate; git clone -q origin.git directory/site")  # fmt: skip
    (machine.home / "directory/members.txt").write_text(web.url("a.test"))
    assert "there is no crawl" in machine.attempt(command, **options).stdout

    machine.sh("aggregator crawl domains -a members=members.txt", "directory")
    for _ in range(2):
        assert machine.sh(command, **options) == "", "cron would mail it"
        assert machine.sh("git rev-list --count main", "origin.git") == "1\n"
    add_blog(web, "a", "第一周", "第二周")
    machine.sh(command, **options)
    assert "第二周" in machine.sh("git show main:all.json", "origin.git")
    assert not re.search("aggregator.db|jsonl", machine.sh("git ls-tree -r main", "origin.git"))
