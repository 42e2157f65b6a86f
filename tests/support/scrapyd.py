"""A real scrapyd, started by `make scrapyd` on a port of its own."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil

from tests.support.checkout import copy_checkout, files_in, run
from tests.support.project import clean_environment, wait_until


class Scrapyd:
    """It runs in the project's folder, with the project's settings as its environment."""

    def __init__(self, project, checkout):
        self.project = project
        self.checkout = copy_checkout(checkout)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        for name in ("scrapy.cfg", "scrapyd.conf"):
            path = checkout / name
            path.write_text(path.read_text().replace("6800", str(self.port)))
        make = ["make", "scrapyd", f"VENV={sys.prefix}", f"SCRAPYD_HOME={project.folder}"]
        with (project.folder / "scrapyd.log").open("w") as log:
            self._make = subprocess.Popen(
                [*make, f"--assume-old={sys.prefix}/.installed-dev"],
                cwd=checkout,
                env=clean_environment() | {"PYTHONPATH": ""} | project.settings,
                stdout=log,
                stderr=log,
            )

    def stop(self):
        for process in psutil.Process(self._make.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._make.wait()

    def deploy(self, version):
        wait_until(lambda: "started: max_proc" in (self.project.folder / "scrapyd.log").read_text())
        before = files_in(self.checkout)
        program = Path(sys.executable).with_name("scrapyd-deploy")
        answer = run(program, f"--version={version}", cwd=self.checkout)
        assert json.loads(answer).get("spiders") == 2, answer
        assert files_in(self.checkout) == before

    def schedule(self, spider, *settings, **arguments):
        form = {"spider": spider, "setting": settings, **arguments}
        return self._post("schedule.json", form)["jobid"]

    def cancel(self, job, **options):
        assert self._post("cancel.json", {"job": job, **options})["prevstate"] == "running"

    def process(self, job):
        running = self._ask("listjobs.json")["running"]
        return psutil.Process(next(entry["pid"] for entry in running if entry["id"] == job))

    def finish(self, job):
        """Wait for the job, and return its log."""
        entry = wait_until(lambda: self._finished(job), seconds=150)
        log = self._fetch(entry["log_url"])
        for noise in ("Traceback", "\x1b", "Overridden settings", "Enabled ", "WARNING"):
            assert noise not in log, log
        return log

    def items(self, job):
        return list(map(json.loads, self._fetch(self._finished(job)["items_url"]).splitlines()))

    def _finished(self, job):
        return next((e for e in self._ask("listjobs.json")["finished"] if e["id"] == job), None)

    def _post(self, path, form):
        return self._ask(path, urlencode({"project": "aggregator", **form}, doseq=True).encode())

    def _ask(self, path, data=None):
        answer = json.loads(self._fetch(path, data))
        assert answer["status"] == "ok", answer
        return answer

    def _fetch(self, path, data=None):
        url = f"http://127.0.0.1:{self.port}/{path.lstrip('/')}"
        with build_opener(ProxyHandler({})).open(url, data) as response:
            return response.read().decode()
