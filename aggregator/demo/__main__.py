"""`python -m aggregator.demo`: crawl the demo web. With `--serve`, only keep it up."""

import argparse
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

from aggregator.demo.web import DEFAULT_PORT, SEED_HOST, serve

OUTPUT = "demo-output"


def crawl_demo(port: int) -> int:
    print("\nFrom one blog to the sites around it:", flush=True)
    if failed := _scrapy("crawl", "domains", f"-aseeds=http://{SEED_HOST}:{port}/"):
        return failed
    print("\nA club's members, by the plan demo-members.json:", flush=True)
    members = f"http://club.localhost:{port}/people"
    return _scrapy("crawl", "plan", "-aplan=demo-members", f"-aurl={members}")


def _scrapy(*arguments: str) -> int:
    settings = [f"AGGREGATOR_OUTPUT={OUTPUT}", "AGGREGATOR_ALLOW_NETWORKS=127.0.0.1/32"]
    command = [sys.executable, "-m", "scrapy", *arguments, *(f"-s{s}" for s in settings)]
    # The user's own settings are for their real crawls.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("AGGREGATOR_")}
    environment |= {"no_proxy": "*", "SCRAPY_SETTINGS_MODULE": "aggregator.settings"}
    return subprocess.run(command, env=environment, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", action="store_true", help="serve the demo web until Ctrl-C")
    options = parser.parse_args()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            port = stack.enter_context(serve(DEFAULT_PORT))
        except OSError:  # taken
            port = stack.enter_context(serve(0))
        print(f"The demo web is at http://{SEED_HOST}:{port}/", flush=True)
        if options.serve:
            threading.Event().wait()
        return crawl_demo(port)
    return 0


if __name__ == "__main__":
    sys.exit(main())
