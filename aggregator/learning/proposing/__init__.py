"""The lists on an HTML page, with no example to go by."""
