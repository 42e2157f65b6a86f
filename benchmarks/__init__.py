"""Measurements that the docs quote. Each takes the path of the reference material."""
