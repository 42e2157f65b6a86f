"""Going past Scrapy's engine changes nothing that a user can see."""

import gzip
import json

from tests.support.web import Answer, page, redirect

MINE = """
import json
from scrapy import signals

class Counter:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.crawler, self.heard = crawler, 0
        crawler.signals.connect(self.closed, signals.spider_closed)
        if crawler.settings.getbool("LISTENS"):
            crawler.signals.connect(self.hear, signals.response_downloaded)
        return self

    def hear(self):
        self.heard += 1

    def closed(self):
        stats = self.crawler.stats.get_stats()
        stats = {k: v for k, v in stats.items() if k.startswith(("downloader/", "response_"))}
        slots = len(self.crawler.engine.downloader.slots)
        with open("seen.json", "w") as file:
            json.dump({"heard": self.heard, "slots": slots, "stats": stats}, file)
"""


def test_the_same_is_sent_and_counted_and_a_listener_hears_all(web, project):
    packed = gzip.compress(b"<title>a</title><p>text")
    web.add("a.test", {
        "/": redirect("/home"),
        "/home": Answer(packed, headers={"Content-Encoding": "gzip"}),
    })  # fmt: skip
    web.add("b.test", {"/": page("b")})
    (project.folder / "mine.py").write_text(MINE)
    project.settings["EXTENSIONS"] = json.dumps({"mine.Counter": 0})
    project.settings["DEFAULT_REQUEST_HEADERS"] = json.dumps({"x-mine": "1", "user-agent": "mine"})

    def crawl(listens):
        project.settings |= {"LISTENS": listens, "AGGREGATOR_OUTPUT": project.folder / listens}
        before = len(web.asked())
        project.crawl("a.test", "b.test")
        sent = [(hit.host, hit.path, sorted(hit.headers.items())) for hit in web.asked()[before:]]
        return json.loads((project.folder / "seen.json").read_text()), sorted(sent)

    (short, sent_short), (usual, sent_usual) = crawl("0"), crawl("1")
    assert (short["slots"], usual["slots"]) == (0, 1)
    assert usual["heard"] == len(sent_usual)
    assert short["stats"] == usual["stats"]
    assert sent_short == sent_usual
