"""The tables. A released step is never edited: a change of format is a new step."""

# sites.state:
#   queued    waiting for its turn
#   claimed   being read, and holding one of the run's `remaining` places
#   late      being read, but so slowly that another site may take its place
#   done      settled at time `at`, and revisited once that is older than refresh_days
#   failed    to be tried again at time `at`
#   put_off   sent away from a busy server, and queued again at time `at`
#   excluded  known, but kept out by a rule
# A site is listed if it has a row in `listings`, whatever its state.
MIGRATIONS = [
    """
    CREATE TABLE sites (
        id {serial},
        domain TEXT NOT NULL UNIQUE,
        home TEXT NOT NULL,
        state TEXT NOT NULL,
        at DOUBLE PRECISION,
        depth INTEGER NOT NULL,
        found_on TEXT,
        turn INTEGER NOT NULL,
        family TEXT,
        nth_in_family INTEGER NOT NULL DEFAULT 0,
        named INTEGER NOT NULL DEFAULT 0,
        entries TEXT NOT NULL DEFAULT '',
        pages INTEGER NOT NULL DEFAULT 1,
        reason TEXT,
        moved_to TEXT,
        moves_here INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,
        failing_since DOUBLE PRECISION
    );
    CREATE INDEX sites_queue ON sites (turn, id, depth) WHERE state = 'queued';
    CREATE INDEX sites_by_state ON sites (state, at) WHERE state <> 'queued';
    CREATE INDEX sites_by_family ON sites (family, nth_in_family) WHERE family IS NOT NULL;
    CREATE INDEX sites_with_reason ON sites (id) WHERE reason IS NOT NULL;

    CREATE TABLE links (
        source BIGINT NOT NULL,
        target BIGINT NOT NULL,
        PRIMARY KEY (source, target)
    ) {clustered};
    CREATE INDEX links_by_target ON links (target, source);

    CREATE TABLE listings (
        site BIGINT PRIMARY KEY,
        url TEXT NOT NULL,
        title TEXT NOT NULL,
        description TEXT NOT NULL,
        language TEXT NOT NULL,
        keywords TEXT NOT NULL,
        title_words TEXT NOT NULL,
        links TEXT NOT NULL,
        feeds TEXT NOT NULL,
        fetched_at TEXT NOT NULL
    );
    CREATE TABLE readings (
        site BIGINT PRIMARY KEY,
        validators TEXT NOT NULL,
        pages TEXT NOT NULL,
        passages {bytes} NOT NULL
    );

    CREATE TABLE filings (
        topic TEXT NOT NULL,
        site BIGINT NOT NULL,
        word TEXT NOT NULL,
        score DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (topic, site)
    ) {clustered};
    CREATE INDEX filings_by_site ON filings (site);
    CREATE TABLE topics (topic TEXT PRIMARY KEY, word TEXT NOT NULL, sites INTEGER NOT NULL);
    CREATE INDEX topics_by_size ON topics (sites DESC, topic);
    CREATE TABLE stale_topics (id {unique_serial}, topic TEXT NOT NULL);

    CREATE TABLE curation (
        site BIGINT PRIMARY KEY,
        starred INTEGER NOT NULL,
        hidden INTEGER NOT NULL,
        note TEXT NOT NULL,
        added TEXT NOT NULL,
        removed TEXT NOT NULL
    );

    CREATE TABLE unindexed (id {unique_serial}, site BIGINT NOT NULL);
    CREATE TABLE searchable (
        id {unique_serial},
        site BIGINT NOT NULL UNIQUE,
        starred INTEGER NOT NULL,
        topics TEXT NOT NULL,
        title TEXT NOT NULL,
        about TEXT NOT NULL
    );
    {full_text};

    CREATE TABLE workers (id {unique_serial}, seen_at DOUBLE PRECISION NOT NULL);
    CREATE TABLE ignored (name TEXT PRIMARY KEY);
    CREATE TABLE runs (
        id {serial},
        command TEXT NOT NULL,
        remaining BIGINT,
        depth INTEGER,
        pages INTEGER NOT NULL,
        refresh_days DOUBLE PRECISION NOT NULL,
        forever INTEGER NOT NULL,
        started_at DOUBLE PRECISION NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)
    """,
]
