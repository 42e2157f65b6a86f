"""Run a command, and print its seconds and the peak memory of all its processes, as JSON."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil


def main() -> None:
    started = time.monotonic()
    process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    root = psutil.Process(process.pid)
    peak = 0

    def watch() -> None:
        nonlocal peak
        while process.returncode is None:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.25)  # looking takes processor time from what is measured

    threading.Thread(target=watch, daemon=True).start()
    errors = process.communicate()[1]
    seconds = time.monotonic() - started
    if process.returncode:
        sys.exit(errors.decode(errors="replace"))
    times = os.times()
    processor = times.children_user + times.children_system
    print(json.dumps({"seconds": seconds, "processor": processor, "megabytes": peak / 2**20}))


if __name__ == "__main__":
    main()
