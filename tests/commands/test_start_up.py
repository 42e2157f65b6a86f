"""What a command does not pay for."""


def test_a_crawl_imports_nothing_for_the_parts_of_scrapy_that_are_off(web, project):
    web.site("a.test")
    project.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    lines = project.crawl("a.test").stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "aggregator.config" in imported
    assert not imported & {"aiohttp", "tldextract"}
