"""A small directory with posts, for searching."""

from datetime import date, timedelta

from aggregator.store.directory import listings, posts


def days_ago(days):
    return (date.today() - timedelta(days=days)).isoformat()


def post(title, days=1, summary="", tags=()):
    day = None if days is None else days_ago(days)
    return {"title": title, "date": day, "summary": summary, "tags": list(tags)}


def add_site(db, name, *topics, text="", written=(), **fields):
    """List `name`.test without a crawl, or list it anew."""
    domain = name if "." in name else f"{name}.test"
    record = {
        "domain": domain, "url": f"https://{domain}/", "title": "", "description": "", "language": "zh",
        "kind": "blog", "subjects": [], "title_words": [], "links": [], "feeds": [], "depth": 0,
        "keywords": [{"word": word, "count": 1, "score": 1.0} for word in topics],
        "last_posted": max(filter(None, (one["date"] for one in written)), default=None),
        "found_on": None, "fetched_at": "2026-01-01T00:00:00Z", "rendered": False, **fields,
    }  # fmt: skip
    with db.transaction():
        listings.save_unvisited(db, record, text)
        site = db.value("SELECT id FROM sites WHERE domain = ?", domain)
        found = [{"url": f"https://{domain}/{n}", **one} for n, one in enumerate(written)]
        posts.save(db, site, found, 1000)
    return site


def add_blogs(db):
    add_site(
        db, "ml", "机器学习", "算法", subjects=["ai", "programming"],
        written=[post("梯度下降", 2, "一种优化算法"), post("排序算法", 30), post("读书", 9, tags=["演算法"]), post("查找算法", 5)],
    )  # fmt: skip
    add_site(
        db, "en", "Machine Learning", "Algorithms", language="en", subjects=["ai"],
        written=[post("Two libraries", 400, "We go on with a cache", ["Go"])],
    )  # fmt: skip
    add_site(db, "exact", description="機器學習算法筆記", written=[post("无日期的算法", None)])
    add_site(
        db, "apart", description="A machine for learning, on Windows. Let us go!", language="en"
    )
    add_site(db, "gopher", "Go", "Git", "C++", subjects=["programming"])
    add_site(db, "x.github.io", "C#", ".NET", "NodeJS", description="digital 熊猫", kind="other")
    add_site(db, "film.net", "胶片", "暗房", description="Node.js 与 C 的 window，机器，学习")
