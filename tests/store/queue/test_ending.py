"""A kill as a run ends."""

import signal

import pytest

KILLER = """
import os, signal
from scrapy import signals

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

class WhileWriting:
    @classmethod
    def from_crawler(cls, crawler):
        from aggregator.export.directory import Directory
        Directory.refresh = die
        return cls()

class AfterClosing:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(die, signals.engine_stopped)
        return cls()
"""


@pytest.mark.parametrize("when", ["WhileWriting", "AfterClosing"])
def test_the_rerun_lists_no_more(web, project, when):
    web.site("a.test", "b.test")
    web.site("b.test")
    (project.folder / "killer.py").write_text(KILLER)
    command = project.crawl_command("a.test", max_sites=1)
    project.run(*command, f'-sEXTENSIONS={{"killer.{when}": 0}}', status=-signal.SIGKILL)
    project.run(*command)
    assert list(project.sites) == ["a.test"]
    project.run(*command)
    assert len(project.sites) == 2
