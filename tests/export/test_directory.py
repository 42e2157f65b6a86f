import re
import shutil
from urllib.parse import unquote

from markdown_it import MarkdownIt


def test_topic_pages_list_the_best_first_and_the_index_the_most_shared(web, project):
    web.site("a.test", "b.test", title="甲", text="摄影。C#。")
    web.site("b.test", title="乙", text="摄影，我爱摄影，还是摄影。")
    project.crawl("a.test")
    assert re.findall("甲|乙", (project.output / "keywords/摄影.md").read_text()) == ["乙", "甲"]
    links = re.findall(r"\((keywords/.*?)\)", (project.output / "index.md").read_text())
    assert [unquote(link) for link in links] == ["keywords/摄影.md"]
    assert project.topics == {"摄影", "C#"}


def test_page_text_stays_text(web, project):
    title = "![x](http://e.test/x) &lt;img src=x&gt; | **b**"
    web.site(
        "a.test",
        title=title,
        head='<meta name="description" content="# h\n\n- [y](z) \x1b[2J">',
        text="围棋",
    )
    project.crawl("a.test")
    for name in ("index.md", "keywords/围棋.md"):
        html = MarkdownIt().enable("table").render((project.output / name).read_text())
        assert "![x](http://e.test/x) &lt;img src=x&gt; | **b**</a>" in html
        assert "<img" not in html
        assert 'href="z"' not in html
        assert "\x1b" not in html


def test_files_of_others_are_left_alone(web, project):
    (project.output / "keywords").mkdir(parents=True)
    theirs = [
        project.output / name for name in ("notes.md", "keywords/mine.md", "keywords/围棋.md")
    ]
    for path in theirs:
        path.write_text("mine")
    web.site("a.test", title="甲", text="围棋 象棋")
    project.crawl("a.test")
    web.site("a.test", title="甲", text="园艺")
    project.crawl(refresh_days=0)
    assert project.topics == {"mine", "围棋", "园艺"}
    assert {path.read_text() for path in theirs} == {"mine"}


def test_an_index_of_someone_else_is_not_overwritten(project):
    project.output.mkdir()
    (project.output / "index.md").write_text("# My site")
    assert "index.md was not written by Aggregator" in project.crawl("a.test", status=2).stderr


def test_deleted_files_come_back_and_pages_of_a_deleted_database_go(web, project):
    web.site("a.test", title="甲", text="围棋")
    web.site("b.test", title="乙", text="园艺")
    project.crawl("a.test")
    shutil.rmtree(project.output / "keywords")
    project.crawl()
    assert project.topics == {"围棋"}
    (project.output / "aggregator.db").unlink()
    (project.output / "sites.jsonl").unlink()
    project.crawl("b.test")
    assert project.topics == {"园艺"}


def test_a_users_own_posts_file_is_not_overwritten(web, project):
    web.site("a.test")
    project.crawl("a.test")
    (own := project.output / "posts.jsonl").write_text('{"headline": "mine"}\n')
    assert "posts.jsonl was not written by" in project.crawl("a.test", status=2).stderr
    assert own.read_text() == '{"headline": "mine"}\n'
