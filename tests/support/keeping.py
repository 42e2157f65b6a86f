"""Standing in for a directory's keeper."""


def press(page, name):
    """Press the first button of this name, and wait for the page that it leads to."""
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def make_member(db, site):
    """Without reading a list. The site has to be filed again afterwards."""
    address = db.value("SELECT home FROM sites WHERE id = ?", site)
    line = {"address": address, "name": "", "description": "", "tags": "[]"}
    db.insert("members", site=site, place=site, named=1, **line)
    db.run("UPDATE sites SET member = 1 WHERE id = ?", site)
