import json

import pytest

from tests.support.web import page


@pytest.fixture(params=["domains", "plan"])
def command(request, web, project):
    """For each spider, a crawl of a.test that gives one item."""
    web.add("a.test", {"/": page("a", "<p>one")})
    if request.param == "domains":
        return project.crawl_command("a.test")
    plan = {"header": {"uri": web.url("a.test")}, "tracks": [{"css": "p", "fields": {"n": {}}}]}
    (project.folder / "p.json").write_text(json.dumps(plan))
    return ["crawl", "plan", "-aplan=p.json"]
