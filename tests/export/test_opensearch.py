"""What needs no search server. The rest is in opensearch_server.py."""

from base64 import b64encode

import pytest

from tests.support.web import Answer, redirect


@pytest.fixture
def export(web, project):
    web.site("a.test", text="摄影")
    project.crawl("a.test")

    def run(*words, user="", status=1):
        url = web.url(f"{user}127.0.0.1", "/search")
        result = project.run("export", "opensearch", "--url", url, *words, status=status)
        assert "s3cret" not in result.stdout + result.stderr
        (line,) = result.stderr.splitlines()
        return line

    return run


def test_credentials_are_sent_and_never_printed(web, project, export):
    web.add("127.0.0.1", {"/search/aggregator/_mapping": Answer("No", 401)})
    assert "refused access" in export(user="me:s3cret%2F@")
    project.environment |= {
        "AGGREGATOR_OPENSEARCH_USER": "我",
        "AGGREGATOR_OPENSEARCH_PASSWORD": "s3cret",
    }
    export()
    export("-s", "AGGREGATOR_OPENSEARCH_API_KEY=s3cret")
    assert [hit.headers["Authorization"] for hit in web.asked("127.0.0.1")] == [
        f"Basic {b64encode(b'me:s3cret/').decode()}",
        f"Basic {b64encode('我:s3cret'.encode()).decode()}",
        "ApiKey s3cret",
    ]
    assert "--url must look like" in export(user=f"127.0.0.1:{web.port}/s3cret@", status=2)


def test_a_server_that_is_something_else(web, export):
    assert "did not answer as OpenSearch does" in export(user="me:s3cret@")
    web.add("127.0.0.1", {"/search/aggregator/_mapping": redirect("/elsewhere")})
    assert "HTTP 301" in export(user="me:s3cret@")
    assert not web.asked(path="/elsewhere")
    web.is_down = True
    assert "can't reach" in export(user="me:s3cret@")


def test_a_name_for_several_indexes_is_refused(web, export):
    for name in ("*", "_all", "a,b"):
        assert "--index takes" in export("--index", name, status=2)
    assert not web.asked("127.0.0.1")
