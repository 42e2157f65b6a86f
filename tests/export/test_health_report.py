"""The Markdown of a health check."""

import re

from aggregator.export.health_report import as_markdown
from aggregator.store.directory.checkups import Checkup


def test_a_long_report_fits_an_issue_and_keeps_the_trouble():
    sites = [Checkup(f"{'a-long-name' * 4}{n}.test", "ok") for n in range(1499)]
    report = as_markdown([*sites, Checkup("down.test", "failing", detail="HTTP 502")])
    assert len(report.encode()) < 65_536
    assert report.index("down.test") < report.index("## OK (1,499)")
    left_out = int(re.search(r"- (\d+) sites left out", report)[1])
    assert left_out + report.count("- `a-long") == 1499


def test_what_a_page_says_stays_text():
    detail = "now `\n# @someone #12 <b> [win](https://casino.test) www.casino.test"
    report = as_markdown([Checkup("www.a.test", "replaced", detail=detail, is_held=True)])
    outside_code = re.sub(r"`[^`\n]*`", "", report)
    assert "@someone" in report and not re.search(r"@|#12|<|\.test|`", outside_code)
