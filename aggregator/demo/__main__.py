"""`python -m aggregator.demo`: the `demo` command."""

import sys

from aggregator.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "demo")
    main()
