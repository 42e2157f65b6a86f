"""`python -m aggregator`: the `aggregator` command."""

from aggregator.cli import main

if __name__ == "__main__":
    main()
