import gzip
import re
import resource
import time

import brotli

from aggregator import limits
from tests.support.project import ROOT
from tests.support.web import Answer, page, redirect


def without_end(chunk, pause=0.0, kind="text/html"):
    def answer(request):
        request.wfile.write(
            f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\n\r\n<title>t</title>".encode()
        )
        while not request.server.web.closing.is_set():
            request.wfile.write(chunk)
            time.sleep(pause)

    return answer


def test_each_costs_one_site_at_most(web, project):
    zeros = b"<title>t</title>" + b" " * 2**27
    listed = {
        "endless": without_end(b"<p>more</p>" * 1000),
        "gzip": Answer(gzip.compress(zeros, 1) * 16, headers={"Content-Encoding": "gzip"}),
        "brotli": Answer(brotli.compress(zeros * 2, quality=1), headers={"Content-Encoding": "br"}),
        "nested": page("t", "<div><h1><a href=x>" * 100_000 + "</b>" * 300_000),
        "links": page("t", "".join(f'<a href="//x{n}.ignored.test">x</a>' for n in range(100_000))),
        "repeated": page("t", "啊" * 1_000_000),
        "letters": page(
            "t", f"<p>{'a' * 90_000}<p>{'a.' * 20_000}.com<a href='{'?u=' * 500_000}'>"
        ),
        "gaps": page(
            "t", "<span>中" + "<span></span>" * 40_000 + "</span>" + "\x1f" * 500_000 + "a"
        ),
        "attributes": page("t", "<a " + " ".join(f"a{n}=1" for n in range(200_000)) + ">"),
        "styles": page("t", head="<style>" + "{" * 500_000 + "a" * 500_000 + "</style>"),
        "large": page("t", "<p>围棋</p>" + "<!-- padding -->" * 400_000),
        "robots": page("t"),
    }
    skipped = {
        "drip": (without_end(b" ", pause=0.3), "too slow"),
        "loop": (redirect("/"), "redirect loop"),
        "refresh": (
            lambda r: f'<meta http-equiv=refresh content="0;url=?{time.time()}">',
            "redirect loop",
        ),
        "video": (without_end(b"\0" * 9999, kind="video/mp4"), "not a web page: video/mp4"),
        "binary": (Answer(b"\0\1" * 9999, headers={"Content-Type": None}), "not a web page"),
        "garbage": (
            lambda request: request.wfile.write(b"\x1b[2J\r\n\r\n") and None,
            "not valid HTTP",
        ),
        "corrupt": (Answer("plain", headers={"Content-Encoding": "gzip"}), "not valid gzip"),
        "delay": (page("t"), "Crawl-delay of 86400"),
        "date": (Answer(status=503, headers={"Retry-After": "9" * 5000}), "Retry-After"),
    }
    for name, answer in {**listed, **{name: pair[0] for name, pair in skipped.items()}}.items():
        web.add(f"{name}.test", {"/": answer})
    web.add("delay.test", {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"})
    rules = "".join(f"Disallow: /{n}*a*a*a*b\n" for n in range(500_000))
    web.add("robots.test", {"/robots.txt": f"User-agent: *\n{rules}"})
    web.site("a.test", *web.routes)

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    project.settings["DOWNLOAD_TIMEOUT"] = 12
    project.run(*project.crawl_command("a.test", ignore="ignored.test"), preexec_fn=cap_memory)
    assert set(project.sites) == {f"{name}.test" for name in [*listed, "a"]}
    for name, (_, reason) in skipped.items():
        assert reason in project.skipped[f"{name}.test"]
    assert len(project.sites["links.test"]["links"]) == limits.LINKS_PER_SITE
    assert project.words("large.test") == ["围棋"]


def test_every_limit_is_in_the_docs():
    documented = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/limits.md").read_text()))
    assert {name for name in vars(limits) if name.isupper()} <= documented
