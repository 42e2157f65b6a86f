"""A web of many sites, and what a crawl of it gave."""

import random

from tests.support.web import Answer, page

TOPICS = "摄影 围棋 园艺 天文 咖啡 烘焙 骑行 陶瓷 Python Rust".split()


def grow(web, count, delay=0.0):
    choose = random.Random(1)
    for n in range(count):
        links = [*range(n * 4 + 1, min(count, n * 4 + 5)), choose.randrange(count)]
        body = "，".join(choose.choices(TOPICS, k=4)) + web.anchors(*(f"s{k}.test" for k in links))
        web.add(f"s{n}.test", {"/": Answer(page(f"站 n{n}", body), delay=delay)})


def results(project):
    sites = {d: (s["keywords"], s["links"], s["depth"]) for d, s in project.sites.items()}
    return sites, {p.name: p.read_text() for p in (project.output / "keywords").iterdir()}
