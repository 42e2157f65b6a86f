"""`-a workers=N`: more processes on the same crawl, under one display and one set of files."""
