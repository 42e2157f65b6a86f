"""The sites to visit: seeds, runs, claims, and what came of each visit."""
