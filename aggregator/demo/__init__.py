"""A small web of made-up sites on loopback, to try everything without the internet."""
