"""A plan beside a plain Scrapy spider with the same selectors, on a long list on loopback."""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.harness import ROOT

ROWS_PER_PAGE = 100
FIELDS = {
    "title": "a.title",
    "link": {"css": "a.title::attr(href)", "type": "url"},
    "seller": "span.seller",
    "price": {"css": "span.price", "type": "number"},
}
_WORDS = {
    " ": "green tea kettle wooden garden chair camera lens used new large portable lamp bicycle"
    " leather notebook wireless keyboard ceramic bowl with for and travel guide winter coat",
    "": "龙井 茶叶 水壶 实木 花园 椅子 相机 镜头 二手 全新 便携 台灯 自行车 无线 键盘 陶瓷 的",
}


def row_markup(number: int) -> str:
    """No two rows are alike, and half are in Chinese."""
    chance = random.Random(number)
    gap, words = chance.choice(list(_WORDS.items()))
    title = gap.join(chance.sample(words.split(), 5))
    return (
        f'<li class="item"><a class="title" href="/item/{number}">{title} {number}</a>'
        f' <span class="seller">shop{chance.randrange(5000)}</span>'
        f' <span class="price">{chance.randrange(100_000) / 100:.2f}</span></li>'
    )


class ListHandler(BaseHTTPRequestHandler):
    """Serves /ROWS/FIRST: the page that begins with row FIRST, of a list of ROWS."""

    def do_GET(self) -> None:
        if self.path == "/robots.txt":
            self.send_error(404)
            return
        rows, first = map(int, self.path.split("/")[1:])
        end = min(first + ROWS_PER_PAGE, rows)
        link = f'<a rel="next" href="{end}">Next</a>' if end < rows else ""
        body = f"<ul>{''.join(map(row_markup, range(first, end)))}</ul>{link}".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def measured(folder: Path, *arguments: str) -> dict[str, float]:
    """Scrapy's costs, when it is run in `folder` and so with that project's settings, if any."""
    scrapy = [sys.executable, "-m", "scrapy", *arguments, "-sLOG_LEVEL=WARNING"]
    command = [sys.executable, str(ROOT / "benchmarks/measure.py"), *scrapy]
    return dict(json.loads(subprocess.check_output(command, cwd=folder)))


def values(path: Path) -> list[tuple[object, ...]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        return [(row["title"], row["link"], row["seller"], float(row["price"])) for row in rows]


def compare(url: str, rows: int, folder: Path) -> str:
    plan = {
        "name": "rows",
        "header": {"uri": url, "next": "a[rel=next]", "maxPages": rows},
        "tracks": [{"css": "li.item", "fields": FIELDS}],
    }
    spider = str(ROOT / "benchmarks/plain_spider.py")
    plain = measured(folder, "runspider", spider, f"-aurl={url}", "-Oplain.csv")
    output = f"-sAGGREGATOR_OUTPUT={folder}"
    ours = measured(ROOT, "crawl", "plan", f"-aplan={json.dumps(plan)}", output)
    harvested = values(folder / "plans/rows.csv")
    if len(harvested) != rows or sorted(harvested) != sorted(values(folder / "plain.csv")):
        sys.exit("The two did not harvest the same rows.")
    return (
        f"| {rows:,} | {ours['processor']:.1f} | {plain['processor']:.1f}"
        f" | {ours['processor'] / plain['processor']:.2f}"
        f" | {ours['megabytes']:.0f} | {plain['megabytes']:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 200_000])
    sizes = parser.parse_args().rows
    print("| Rows | Plan, processor s | Scrapy, processor s | Ratio | Plan, MB | Scrapy, MB |")
    print("| --- " * 6 + "|")
    with ThreadingHTTPServer(("127.0.0.1", 0), ListHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for rows in sizes:
            url = f"http://127.0.0.1:{server.server_port}/{rows}/0"
            with tempfile.TemporaryDirectory() as folder:
                print(compare(url, rows, Path(folder)), flush=True)
        server.shutdown()


if __name__ == "__main__":
    main()
