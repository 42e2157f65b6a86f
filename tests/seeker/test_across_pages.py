"""What a run must know of a page beyond its markup."""

from aggregator.seeker import Plan, run_plan


def test_pages_agree_on_a_plain_header(web):
    pages = {
        "/": "<table><tr><td>A<td>B<tr><td>x<td>5</table><a href=/2>next</a>",
        "/2": "<table><tr><td>A<td>B<tr><td>y<td>sold</table>",
        "/bare": "<table><tr><td>x<td>5<tr><td>y<td>6</table><a href=/bare2>next</a>",
        "/bare2": "<table><tr><td>z<td>sold<tr><td>w<td>7</table>",
    }
    web.add("a.localhost", pages)

    def rows(path):
        header = {"uri": web.url("a.localhost", path), "next": "a"}
        return [row.fields for row in run_plan(Plan(header=header, tracks=[{"table": "table"}]))]

    assert rows("/") == [{"A": "x", "B": "5"}, {"A": "y", "B": "sold"}]
    assert [row["1"] for row in rows("/bare")] == list("xyzw")


def test_a_saved_page_has_links_in_its_own_encoding(tmp_path):
    page = tmp_path / "page.html"
    page.write_bytes('<meta charset=gbk><a href="/s?kw=茶">下一页</a>'.encode("gbk"))
    tracks = [{"css": "a", "fields": {"v": {"type": "url"}}}]
    [row] = run_plan(Plan(header={"uri": "http://a.test/"}, tracks=tracks), url=str(page))
    assert row.fields == {"v": "http://a.test/s?kw=%B2%E8"}
