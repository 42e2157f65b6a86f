"""The export against a real server: `make test-opensearch`.

OPENSEARCH_HOME names an unpacked OpenSearch. Without it, micromamba gets conda-forge's.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from aggregator.store.directory.listings import save_unvisited
from aggregator.text.document import Zone
from tests.support.project import wait_until

PACKAGE = "opensearch=2.19.1"
pytestmark = pytest.mark.timeout(900)


def program(name):
    return shutil.which(name) or pytest.fail(f"{name} is not installed")


def download(prefix):
    """By its address, since on Arm the Java that the package asks for can't be solved."""
    micromamba = program("micromamba")
    found = subprocess.check_output([micromamba, "search", "-c", "conda-forge", "--json", PACKAGE])
    url = json.loads(found)["result"]["pkgs"][0]["url"]
    subprocess.run([micromamba, "create", "--yes", "--quiet", "--prefix", prefix, url], check=True)
    return prefix / "libexec" / "opensearch"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def ask(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(
            f"{self.url}/{path}", data, {"Content-Type": "application/json"}, method=method
        )
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return json.load(response)

    def find(self, index, query=None):
        self.ask("POST", f"{index}/_refresh")
        hits = self.ask("POST", f"{index}/_search", {"query": query or {"match_all": {}}})
        return {
            hit["_id"].removeprefix("aggregator:"): hit["_source"] for hit in hits["hits"]["hits"]
        }


@pytest.fixture(scope="module")
def server():
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        home, log = folder / "home", folder / "log"
        shutil.copytree(os.environ.get("OPENSEARCH_HOME") or download(folder / "conda"), home)
        (home / "plugins").mkdir(exist_ok=True)
        user = "nobody" if os.geteuid() == 0 else None  # OpenSearch refuses to run as root
        if user:
            for path in [folder, home, *home.rglob("*")]:
                shutil.chown(path, user)
        java_home = (
            os.environ.get("OPENSEARCH_JAVA_HOME") or Path(program("java")).resolve().parents[1]
        )
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        with (
            log.open("w") as output,
            subprocess.Popen(
                [
                    home / "bin" / "opensearch",
                    *(f"-E{name}={value}" for name, value in settings.items()),
                ],
                env={
                    "PATH": os.environ["PATH"],
                    "OPENSEARCH_JAVA_HOME": str(java_home),
                    "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
                    "OPENSEARCH_TMPDIR": temporary,
                },
                cwd=home,
                user=user,
                stdout=output,
                stderr=output,
            ) as process,
        ):
            try:
                wait_until(
                    lambda: process.poll() is not None or "] started" in log.read_text(), 240
                )
                assert process.poll() is None, log.read_text()
                yield Server(port)
            finally:
                process.kill()


@pytest.fixture
def export(web, project, server):
    web.site("a.test", "b.test", "c.test", title="机器学习手记", text="机器学习与 Python")
    web.site("b.test", title="乙", text="機器學習，攝影")
    web.site("c.test", title="丙", text="熊猫，摄影，学生练习")
    project.crawl("a.test")

    def run(index, status=0):
        return project.run(
            "export", "opensearch", "--url", server.url, "--index", index, status=status
        )

    return run


def test_chinese_is_searchable_and_curation_shows(project, server, export):
    project.run("curate", "star", "b.test")
    project.run("curate", "describe", "b.test", "值得一读")
    project.run("curate", "add-topic", "b.test", "天文")
    assert "Indexed 3 sites" in export("words").stdout
    expected = {"学习": "ab", "機器學習": "ab", "摄影": "bc", "猫": "c", "ＰＹＴＨＯＮ": "a", "学习 摄影": "b", "值得": "b", "天文": "b", "学机": ""}  # fmt: skip
    for words, sites in expected.items():
        query = {"simple_query_string": {"query": words, "default_operator": "and"}}
        assert "".join(sorted(domain[0] for domain in server.find("words", query))) == sites, words
    assert set(server.find("words", {"match_phrase": {"text": "机器学习"}})) == {"a.test", "b.test"}
    (starred,) = server.find("words", {"term": {"starred": True}}).values()
    assert project.sites["b.test"].keys() - starred.keys() == {"note"}
    assert project.sites["b.test"].items() <= (starred | {"note": ""}).items()


def test_a_repeat_removes_only_our_own_old_documents(project, server, export):
    export("again")
    server.ask("PUT", "again/_doc/mine", {"domain": "b.test", "title": "Mine"})
    project.run("curate", "hide", "b.test")
    project.sql("DELETE FROM listings WHERE title = '丙'")
    assert "removed 2" in export("again").stdout
    assert set(server.find("again")) == {"a.test", "mine"}


def test_someone_elses_index_is_left_alone(server, export):
    server.ask("PUT", "theirs/_doc/1", {"title": "Theirs"})
    assert "not made by Aggregator" in export("theirs", status=2).stderr
    assert server.find("theirs") == {"1": {"title": "Theirs"}}


def test_rejected_documents_are_reported(project, server, export):
    export("picky")
    project.run("curate", "hide", "c.test")
    project.sql("UPDATE listings SET fetched_at = 'yesterday' WHERE title = '乙'")
    result = export("picky", status=1)
    assert "rejected b.test: failed to parse field [fetched_at]" in result.stderr
    assert "Indexed 1 site " in result.stdout
    assert set(server.find("picky")) == {"a.test", "b.test"}


def test_a_rejected_site_loses_an_older_document_that_has_a_note(project, server, export):
    export("noted")
    older = {"domain": "b.test", "note": "欠我五百", "aggregator_export": "of 0.1.0"}
    server.ask("PUT", "noted/_doc/aggregator:b.test", older)
    project.sql("UPDATE listings SET fetched_at = 'yesterday' WHERE title = '乙'")
    export("noted", status=1)
    assert set(server.find("noted")) == {"a.test", "c.test"}


def test_a_directory_that_takes_several_bulks(project, server, export):
    site, text = project.sites["a.test"], ([(Zone.BODY, "围棋，" * 2000)])
    with project.database() as db:
        for n in range(300):
            save_unvisited(db, {**site, "domain": f"go{n}.test"}, text)
    assert "Indexed 303 sites" in export("large").stdout
    assert (
        server.ask("POST", "large/_count", {"query": {"match": {"text": "围棋"}}})["count"] == 300
    )
