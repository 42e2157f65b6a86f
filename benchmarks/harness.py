"""Running commands inside the sealed test web."""

import argparse
import subprocess
import sys
from pathlib import Path

from aggregator.models.site import Site
from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Document
from aggregator.text.markup import parse_html
from aggregator.text.words import Tokenizer

ROOT = Path(__file__).parent.parent
MEASURE = [sys.executable, "-m", "benchmarks.measure"]


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument(
        "shared", type=lambda path: Path(path).resolve(), help="the folder with blogs/ and testweb/"
    )
    return made


def crawl_command(output: Path, *words: str) -> list[str]:
    settings = ["-sAGGREGATOR_ALLOW_NETWORKS=127.1.0.0/16", f"-sAGGREGATOR_OUTPUT={output}"]
    return [sys.executable, "-m", "scrapy", "crawl", "domains", *settings, *words]


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def in_test_web(shared: Path, sites: Path, command: list[str], *options: str) -> str:
    return output_of(sys.executable, shared / "testweb/testweb", *options, sites, "--", *command)


def sample_sites(blogs: Path) -> list[tuple[Site, Document]]:
    """A record and its page for each saved blog, to fill a store with."""
    analyzer, samples = Analyzer(Tokenizer()), []
    for path in sorted(blogs.glob("*/index.html")):
        document = parse_html(path.read_text("utf-8"))
        analysis = analyzer.analyze(document.title, document.passages)
        record = Site(
            domain=path.parent.name,
            url=f"http://{path.parent.name}/",
            title=document.title,
            description=document.description,
            language=analysis.language,
            kind="blog",
            subjects=[],
            last_posted=None,
            member=False,
            status="ok",
            keywords=analysis.keywords,
            title_words=analysis.title_words,
            links=[],
            feeds=[],
            depth=0,
            found_on=None,
            fetched_at="",
            rendered=False,
            starred=False,
            note="",
        )
        samples.append((record, document))
    return samples
