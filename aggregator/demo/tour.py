"""Serve the demo web, and run both spiders on it."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

from aggregator.demo.web import DEFAULT_PORT, SEED_HOST, serve

OUTPUT = "demo-output"
# Under the name that the user typed, which a crawl repeats in its hints.
_RUN_AS = "import sys, scrapy.cmdline; del sys.argv[0]; scrapy.cmdline.execute()"


def _crawl(port: int) -> int:
    print("\nFrom one blog to the sites around it:", flush=True)
    if failed := _scrapy("crawl", "domains", f"-aseeds=http://{SEED_HOST}:{port}/"):
        return failed
    print("\nA club's members, by the plan demo-members.json:", flush=True)
    members = f"http://club.localhost:{port}/people"
    return _scrapy("crawl", "plan", "-aplan=demo-members", f"-aurl={members}")


def _scrapy(*arguments: str) -> int:
    settings = [f"AGGREGATOR_OUTPUT={OUTPUT}", "AGGREGATOR_ALLOW_NETWORKS=127.0.0.1/32"]
    command = [sys.executable, "-P", "-c", _RUN_AS, sys.argv[0], *arguments]
    command += [f"-s{setting}" for setting in settings]
    # The user's own settings are for their real crawls.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("AGGREGATOR_")}
    environment |= {"no_proxy": "*", "SCRAPY_SETTINGS_MODULE": "aggregator.settings"}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)  # a checkout is not installed
    return subprocess.run(command, env=environment, check=False).returncode


def run_demo(*, only_serve: bool) -> int:
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            port = stack.enter_context(serve(DEFAULT_PORT))
        except OSError:  # taken
            port = stack.enter_context(serve(0))
        print(f"The demo web is at http://{SEED_HOST}:{port}/", flush=True)
        if only_serve:
            threading.Event().wait()
        return _crawl(port)
    return 0
