"""Listed sites that begin to lead elsewhere."""

import pytest

from tests.support.web import redirect

pytestmark = pytest.mark.both_databases

WRITING = (
    "我用胶片相机拍风光，也写摄影笔记。胶片冲洗和镜头选择，都记在这里，每个周末更新一次，欢迎常来。"
)


def test_a_listing_goes_only_on_good_evidence(web, project):
    web.site("a.test", "same.test", "twice.test", "once.test", "lasting.test", "private.test", "copy.test")  # fmt: skip
    for name in ("once", "lasting", "private", "other", "new"):
        web.site(f"{name}.test")
    web.site("same.test", text=WRITING)
    web.site("renamed.test", text=WRITING)
    web.site("twice.test", title="两处")
    web.site("copy.test", title="两处")
    project.crawl("a.test")
    project.run("curate", "star", "same.test", "twice.test", "lasting.test")
    moves = {"same": "renamed", "twice": "copy", "once": "other", "lasting": "new"}
    for old, new in moves.items():
        web.add(f"{old}.test", {"/": redirect(web.url(f"{new}.test"))})
    web.addresses["private.test"] = "127.0.0.2"

    def stars():
        return {domain[:-5]: site["starred"] for domain, site in project.sites.items()}

    project.crawl(refresh_days=0)
    kept = {"a": False, "once": False, "private": False, "renamed": True, "copy": True}
    assert stars() == kept | {"lasting": True}
    web.site("once.test")
    project.let_days_pass(3.1)
    project.crawl()
    assert stars() == kept | {"lasting": True}
