"""Have a checkout of 0.1.0, with its own .venv, write the files of this folder."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.store.db.release_0_1_0 import ARGUMENTS, FOLDER, FORMATS, PORT, QUESTIONS, fill
from tests.support.postgres import Postgres
from tests.support.project import Project, wait_until
from tests.support.web import Web

CURATION = (
    "star film.test",
    "hide hidden.test",
    "note new.test 值得常读，it's 100% 好",
    "add-topic film.test 天文",
    "remove-topic film.test 咖啡",
)


def crawl(project):
    web = project.web
    fill(web)
    web.add("slow.test", {"/": web.stall})
    web.hits.clear()
    project.settings["CONCURRENT_REQUESTS"] = 1
    command = project.crawl_command("seed.test", **ARGUMENTS)
    with project.start(*command) as process:
        wait_until(lambda: web.asked("slow.test", "/"))
        process.terminate()
        process.communicate()
    for change in CURATION:
        project.run("curate", *change.split())
    for name in FORMATS:
        project.run("export", name)
    return {question: project.run(*question.split()).stdout for question in QUESTIONS}


def main(release):
    sys.executable = str(release / ".venv/bin/python")
    web, postgres = Web(), Postgres()
    web.port = web.listen("127.0.0.1", PORT)
    url = postgres.new_database()
    try:
        for name in ("sqlite", "postgresql"):
            with tempfile.TemporaryDirectory() as folder:
                project = Project(Path(folder), web)
                project.environment["PYTHONPATH"] = str(release)
                if name == "postgresql":
                    project.settings["AGGREGATOR_DATABASE"] = url
                answers = crawl(project)
                (FOLDER / f"{name}.sql").write_text(dump(name, project))
                if name == "sqlite":
                    save_results(project, answers)
    finally:
        postgres.remove()
        web.close()


def dump(name, project):
    if name == "sqlite":
        command = ["sqlite3", project.output / "aggregator.db", ".dump", "SELECT 'PRAGMA user_version = ' || user_version || ';' FROM pragma_user_version"]  # fmt: skip
    else:
        command = ["pg_dump", "--inserts", "--no-owner", project.settings["AGGREGATOR_DATABASE"]]
    text = subprocess.check_output(command, text=True)
    text = re.sub(r"('folder', ?)'.*'", r"\1'host:/crawl/output'", text)
    return re.sub(r"(?m)^(--.*|\\.*|)\n", "", text)  # comments, and commands for psql alone


def save_results(project, answers):
    shutil.rmtree(FOLDER / "output", ignore_errors=True)
    shutil.copytree(project.output, FOLDER / "output", ignore=shutil.ignore_patterns(".*", "*.db*"))
    (FOLDER / "answers.json").write_text(json.dumps(answers, ensure_ascii=False, indent=1) + "\n")


main(Path(sys.argv[1]))
