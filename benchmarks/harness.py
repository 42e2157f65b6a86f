"""Running commands inside the sealed test web."""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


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


def in_test_web(shared: Path, sites: Path, command: list[str]) -> str:
    return output_of(sys.executable, shared / "testweb/testweb", sites, "--", *command)
