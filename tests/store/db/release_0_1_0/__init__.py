"""A crawl that release 0.1.0 (commit f610480) made of the web below, and left unfinished.

`sqlite.sql` and `postgresql.sql` are dumps of its databases, by sqlite3 and pg_dump. `output/` has
the files that it exported, and `answers.json` what it printed for `QUESTIONS`. Those were the same
on both databases, but for the times. Only the output folder's host and path, which a database
remembers, have been replaced. To make them again:

    python -m tests.store.db.release_0_1_0 CHECKOUT_OF_0_1_0
"""

from pathlib import Path

from tests.support.web import redirect

FOLDER = Path(__file__).parent
PORT = 48642
ARGUMENTS = {"max_sites": 11, "ignore": "spam.test"}
FARM = [f"s{n}.farm.test" for n in range(1, 8)]
FORMATS = ("jsonl", "markdown", "csv", "graphml", "opml")
QUESTIONS = (
    "status --json",
    "search 摄影",
    "search 显影液",  # in a text alone
    "search 值得常读",  # in a note
    "search 天文",  # an added topic
    "search 园艺",  # on the hidden site
    "similar seed.test",
    *(f"why {name}.test" for name in ("film", "old", "new", "gone", "spam", "s7.farm")),
)


def fill(web):
    near = ("film.test", "old.test", "hidden.test", "gone.test", "shy.test", "spam.test")
    head = '<link rel="alternate" type="application/rss+xml" href="/feed.xml"><meta name="description" content="住在山里">'
    web.site("seed.test", *near, title="山间的暗房", text="摄影和旅行，摄影和咖啡。", head=head)
    web.site("film.test", "slow.test", *FARM, "last.test", title="胶片日记", text="胶片摄影，咖啡，咖啡。<nav>显影液</nav>")  # fmt: skip
    web.add("old.test", {"/": redirect(web.url("new.test"))})
    web.site("new.test", "seed.test", title="Go & 围棋's", text="围棋，围棋和摄影。")
    web.site("hidden.test", title="花园", text="园艺，园艺和摄影。")
    web.site("shy.test", head='<meta name="robots" content="noindex">')
    web.site("slow.test", "more.spam.test", "spam.test", "hidden.test")
    for host in (*FARM, "last.test", "spam.test", "more.spam.test"):
        web.site(host)
