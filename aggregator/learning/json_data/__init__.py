"""Lists in JSON, with or without an example."""
