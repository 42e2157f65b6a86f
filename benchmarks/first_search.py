"""All that Chromium loads for a reader's first search of a static site, in the files' own sizes."""

import argparse
import shutil
from pathlib import Path
from urllib.parse import urlencode, urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser, sync_playwright

_QUERIES = ["博客", "我们", "python", "这个是", "机器学习算法", "我的年度总结", "的"]
_NARROWED = {"kind": "blog", "language": "zh", "active": "1000"}


def search(browser: Browser, site: Path, **asked: str) -> str:
    with browser.new_page() as page:
        loaded = set()
        page.on("request", lambda request: loaded.add(urlsplit(request.url).path))
        page.goto(f"{(site / 'index.html').as_uri()}?{urlencode(asked)}")
        page.wait_for_selector("#results[aria-busy=false]")
        page.wait_for_load_state("networkidle")
        found = page.inner_text("#count")
    size = sum(Path(url2pathname(path)).stat().st_size for path in loaded)
    return f"{size / 1000:5.0f} kB in {len(loaded):3} files, {found:>7} found"


def report(site: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for asked in [*({"q": query} for query in _QUERIES), {"q": "python", **_NARROWED}]:
            sites, posts = search(browser, site, **asked), search(browser, site, **asked, posts="1")
            print(f"  sites: {sites}   posts: {posts}  ", *asked.values(), flush=True)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("site", type=Path, help="the folder that `export html` wrote")
    report(arguments.parse_args().site.resolve())


if __name__ == "__main__":
    main()
