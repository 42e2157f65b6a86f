"""-a only=blogs."""

import pytest

from tests.support.web import page

POSTS = "".join(
    f'<article><h2><a href="/2024/05/0{n}/film/">胶片笔记{n}</a></h2><time>2024-05-0{n}</time></article>'
    for n in (3, 2, 1)
)


@pytest.mark.parametrize("posts", [0, 20])
def test_other_sites_wait_for_a_run_that_wants_them(web, project, posts):
    shops = [f"shop{n}.test" for n in range(4)]
    for host in (*shops, "old.test"):
        web.site(host)
    project.crawl("old.test")
    web.site("list.test", "blog.test", "old.test", *shops)
    web.site("shop0.test", "behind.test")
    web.site("old.test", "further.test")
    for host in ("blog.test", "behind.test"):
        web.add(host, {"/": page(f"{host} 的博客", POSTS)})
    project.sql("UPDATE sites SET depth = 1, named = 0")
    project.crawl("list.test", only="blogs", posts=posts, refresh_days=0)
    assert set(project.sites) == {"old.test", "blog.test"}
    assert set(project.skipped) == {"list.test", *shops}
    assert "not a blog" in project.run("why", "shop0.test").stdout
    project.crawl(only="all")
    assert set(project.sites) == {"old.test", "blog.test", "list.test", "behind.test", *shops}
