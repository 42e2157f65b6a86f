"""A stranger's page never runs as root, whoever runs the tests."""

import os
import shutil

import psutil

from tests.support.project import wait_until
from tests.support.web import page


def test_the_browser_is_not_root_and_has_its_sandbox_if_it_can(web, project, chromium):
    web.add("a.test", {"/": page("甲", "<script>fetch('/stalls')</script>"), "/stalls": web.stall})
    project.settings["AGGREGATOR_RENDER"] = "always"
    with project.start(*project.crawl_command("a.test")) as crawl:
        try:
            wait_until(lambda: web.asked(path="/stalls"))
            children = psutil.Process(crawl.pid).children(recursive=True)
            browsers = [child.as_dict(["name", "uids", "cmdline"]) for child in children]
        finally:
            crawl.terminate()
        stderr = crawl.communicate()[1]
    browsers = [one for one in browsers if "chrom" in one["name"]]
    assert browsers and not any(0 in one["uids"] for one in browsers)
    is_off = any("--no-sandbox" in " ".join(one["cmdline"] or ()) for one in browsers)
    assert is_off == ("sandbox can't run on this system" in stderr)


def test_a_browser_that_only_its_owner_may_run_is_not_run_as_root(web, project):
    program = shutil.copy(shutil.which("true"), project.folder / "browser")
    program.chmod(0o700)
    web.site("a.test")
    project.settings |= {"AGGREGATOR_RENDER": "always", "AGGREGATOR_CHROMIUM": program}
    stderr = project.crawl("a.test", status=2).stderr
    assert ("must run as the user nobody" in stderr) == (os.geteuid() == 0)
