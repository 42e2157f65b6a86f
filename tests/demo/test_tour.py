import json
import subprocess
import sys

from aggregator.demo.pages import SITES


def test_the_demo_crawls_into_a_folder_of_its_own(project):
    environment = project.environment | {
        "AGGREGATOR_OUTPUT": "real",
        "http_proxy": project.web.url("127.0.0.1"),
    }
    command = [sys.executable, "-m", "aggregator.demo"]
    for _ in range(2):
        result = subprocess.run(
            command, cwd=project.folder, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        assert "34 listed, 0 queued, 5 skipped" in result.stdout
        assert "12 harvests from 3 pages" in result.stdout
    assert [path.name for path in project.folder.iterdir()] == ["demo-output"]
    assert not project.web.hits
    lines = (project.folder / "demo-output/sites.jsonl").read_text("utf-8").splitlines()
    sites = {site["domain"].partition(".")[0]: site for site in map(json.loads, lines)}
    assert sites["darkroom"]["subjects"][0] == "photography"
    assert not sites["ridge"]["feeds"]
    for name in ("darkroom", "ridge", "streetcorner"):
        assert sites[name]["last_posted"] == str(SITES[name].posts[0].day)
