"""The listed sites: their records, topics, curation and search."""
