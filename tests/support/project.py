"""Running the real commands, as a user would, and reading what they wrote."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from aggregator.store.db.database import Database

ROOT = Path(__file__).parents[2]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def running(module, pid=None):
    """The child process that runs a module of ours, if there is one."""
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            if child.cmdline()[-1:] == [f"aggregator.{module}"]:
                return child
    return None


def find_program(name, *candidates):
    """Without it the test is left out, and named at the end. In CI it fails."""
    found = next(filter(None, map(shutil.which, candidates)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def clean_environment():
    def is_ours_to_set(name):
        return name.lower().endswith("_proxy") or name.startswith(("AGGREGATOR_", "SCRAPY_"))

    return {name: value for name, value in os.environ.items() if not is_ours_to_set(name)}


class Project:
    """Names are looked up in the test's own web, so nothing can leave loopback."""

    def __init__(self, folder, web):
        self.folder = folder
        self.web = web
        self.output = folder / "output"
        self.settings = {
            "AGGREGATOR_DNS_SERVERS": web.dns_server,
            "AGGREGATOR_ALLOW_NETWORKS": "127.0.0.1/32",
        }
        self.environment = clean_environment() | {
            "PYTHONPATH": str(ROOT),
            "SCRAPY_SETTINGS_MODULE": "aggregator.settings",
        }

    def start(self, *words, **options):
        settings = [f"-s{name}={value}" for name, value in self.settings.items()]
        return subprocess.Popen(
            [sys.executable, "-m", "scrapy", *map(str, words), *settings],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
            cwd=self.folder,
            env=self.environment,
        )

    def run(self, *words, status=0, **options):
        with self.start(*words, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=150)
            finally:
                process.kill()
        assert "Traceback" not in stderr, stderr
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(words, status, stdout, stderr)

    def crawl_command(self, *seeds, **arguments):
        if seeds:
            arguments["seeds"] = ",".join(s if "/" in s else self.web.url(s) for s in seeds)
        return ["crawl", "domains", *(f"-a{name}={value}" for name, value in arguments.items())]

    def crawl(self, *seeds, status=0, **arguments):
        return self.run(*self.crawl_command(*seeds, **arguments), status=status)

    def lines(self, name):
        return [json.loads(line) for line in (self.output / name).read_text("utf-8").splitlines()]

    @property
    def sites(self):
        lines = self.lines("sites.jsonl")
        sites = {site["domain"]: site for site in lines}
        assert len(sites) == len(lines), "a site is listed twice"
        return sites

    @property
    def skipped(self):
        return {line["domain"]: line["reason"] for line in self.lines("skipped.jsonl")}

    @property
    def topics(self):
        return {path.stem for path in (self.output / "keywords").iterdir()}

    def words(self, domain):
        return [keyword["word"] for keyword in self.sites[domain]["keywords"]]

    def database(self):
        return Database(self.settings.get("AGGREGATOR_DATABASE") or self.output / "aggregator.db")

    def sql(self, statement):
        with self.database() as db:
            return db.rows(statement) if statement.startswith("SELECT") else db.run(statement)

    def let_days_pass(self, days):
        seconds = days * 86400
        self.sql(f"UPDATE sites SET at = at - {seconds}, failing_since = failing_since - {seconds}")
