"""What the summary says, and what it must not."""


def test_ignoring_a_seed_drops_it_alone_and_says_so(web, project):
    web.site("me.test", "friend.test")
    web.site("friend.test")
    project.crawl("me.test")
    stdout = project.crawl(ignore="me.test").stdout
    assert set(project.sites) == {"friend.test"}
    assert "Dropped by ignore: 1 listed, 0 queued." in stdout
    assert "The sites behind an ignored seed stay: me.test" in stdout
    assert "No site is left. To continue" in stdout


def test_a_failed_run_does_not_say_how_to_continue(web, project):
    web.site("a.test")
    (project.folder / "feed.jsonl").symlink_to("/dev/full")
    stdout = project.run(*project.crawl_command("a.test"), "-O", "feed.jsonl", status=1).stdout
    assert "In all: 1 listed" in stdout and "To continue" not in stdout
