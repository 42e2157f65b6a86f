"""From a value on a page to a field: its selector, pattern, name and type."""
