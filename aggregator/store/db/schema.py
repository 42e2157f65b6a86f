"""The tables. A released step is never edited: a change of format is a new step."""

# sites.state:
#   queued    waiting, in the order of `priority`
#   claimed   being read by `worker` since time `at`, in one of its run's `remaining` places
#   late      being read, but so slowly that another site may take its place
#   done      settled at time `at`, and revisited once that is older than refresh_days
#   failed    to be tried again at time `at`
#   put_off   sent away from a busy server, and queued again at time `at`
#   excluded  known, but kept out by a rule, or cut off from every seed
# readings.title is the title as it was read, whatever a pipeline made of it.
# readings.posts_wanted is the `-a posts` of the visit, and posts.place is 0 for a site's newest.
# sites.named is 1 for a seed of the user's, and 2 if that insists on being a site.
# sites.moved_to with no reason marks a section of another site.
# members.site is the site as the list has it, and members.place where it has moved to since, or
# the same. sites.member marks the places. members.named is 0 if the list came from the web.
# sites.accepted is 1 from the approval of a held site until the visit that takes what is there.
# traces has what an unlisted site was known by, for as long as a person's word hangs on its name.
# links.role is friend, plain or comment. Only a full visit tells, so its step drops the validators.
# A site is listed if it has a row in `listings`, whatever its state.
MIGRATIONS = [
    """
    CREATE TABLE sites (
        id {serial},
        domain {text} NOT NULL UNIQUE,
        home {text} NOT NULL,
        state {text} NOT NULL,
        at DOUBLE PRECISION,
        worker BIGINT,
        depth INTEGER NOT NULL,
        found_on {text},
        turn INTEGER NOT NULL,
        family {text},
        nth_in_family INTEGER NOT NULL DEFAULT 0,
        named INTEGER NOT NULL DEFAULT 0,
        entries {text} NOT NULL DEFAULT '',
        pages INTEGER NOT NULL DEFAULT 1,
        reason {text},
        moved_to {text},
        moves_here INTEGER NOT NULL DEFAULT 0,
        wants_browser INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,
        failing_since DOUBLE PRECISION
    );
    CREATE INDEX sites_queue ON sites (turn, id, depth) WHERE state = 'queued';
    CREATE INDEX sites_by_state ON sites (state, at) WHERE state <> 'queued';
    CREATE INDEX sites_by_family ON sites (family, nth_in_family) WHERE family IS NOT NULL;
    CREATE INDEX sites_with_reason ON sites (id) WHERE reason IS NOT NULL;
    CREATE INDEX sites_wanting_browser ON sites (id) WHERE wants_browser = 1;
    CREATE INDEX sites_that_moved ON sites (moved_to) WHERE moved_to IS NOT NULL;

    CREATE TABLE links (
        source BIGINT NOT NULL,
        target BIGINT NOT NULL,
        PRIMARY KEY (source, target)
    ) {clustered};
    CREATE INDEX links_by_target ON links (target, source);

    CREATE TABLE listings (
        site BIGINT PRIMARY KEY,
        url {text} NOT NULL,
        title {text} NOT NULL,
        description {text} NOT NULL,
        language {text} NOT NULL,
        keywords {text} NOT NULL,
        title_words {text} NOT NULL,
        links {text} NOT NULL,
        feeds {text} NOT NULL,
        fetched_at {text} NOT NULL,
        rendered INTEGER NOT NULL
    );
    CREATE TABLE readings (
        site BIGINT PRIMARY KEY,
        validators {text} NOT NULL,
        pages {text} NOT NULL,
        passages {bytes} NOT NULL
    );

    CREATE TABLE filings (
        topic {text} NOT NULL,
        site BIGINT NOT NULL,
        word {text} NOT NULL,
        score DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (topic, site)
    ) {clustered};
    CREATE INDEX filings_by_site ON filings (site);
    CREATE TABLE topics (topic {text} PRIMARY KEY, word {text} NOT NULL, sites INTEGER NOT NULL);
    CREATE INDEX topics_by_size ON topics (sites DESC, topic);
    CREATE TABLE stale_topics (
        id {unique_serial},
        topic {text} NOT NULL,
        taken INTEGER NOT NULL DEFAULT 0
    );

    CREATE TABLE curation (
        site BIGINT PRIMARY KEY,
        starred INTEGER NOT NULL,
        hidden INTEGER NOT NULL,
        note {text} NOT NULL,
        added {text} NOT NULL,
        removed {text} NOT NULL
    );

    CREATE TABLE unindexed (id {unique_serial}, site BIGINT NOT NULL);
    CREATE TABLE searchable (
        id {unique_serial},
        site BIGINT NOT NULL UNIQUE,
        starred INTEGER NOT NULL,
        topics {text} NOT NULL,
        title {text} NOT NULL,
        about {text} NOT NULL
    );
    {full_text};

    CREATE TABLE workers (
        id {unique_serial},
        run BIGINT NOT NULL,
        seen_at DOUBLE PRECISION NOT NULL
    );
    CREATE TABLE ignored (name {text} PRIMARY KEY);
    CREATE TABLE runs (
        id {serial},
        command {text} NOT NULL,
        remaining BIGINT,
        depth INTEGER,
        pages INTEGER NOT NULL,
        refresh_days DOUBLE PRECISION NOT NULL,
        forever INTEGER NOT NULL,
        started_at DOUBLE PRECISION NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE facts (name {text} PRIMARY KEY, value {text} NOT NULL)
    """,
    """
    CREATE TABLE tickets (
        id {unique_serial},
        worker BIGINT NOT NULL,
        number BIGINT NOT NULL,
        server {text} NOT NULL,
        UNIQUE (worker, number)
    );
    CREATE INDEX tickets_by_server ON tickets (server, id)
    """,
    """
    ALTER TABLE sites RENAME COLUMN turn TO priority;
    ALTER TABLE listings ADD COLUMN extra {text} NOT NULL DEFAULT '{{}}';
    ALTER TABLE sites ADD COLUMN tried_at DOUBLE PRECISION;
    ALTER TABLE readings ADD COLUMN title {text};
    CREATE TABLE checkpoints (
        site BIGINT NOT NULL,
        part INTEGER NOT NULL,
        content {bytes} NOT NULL,
        PRIMARY KEY (site, part)
    )
    """,
    """
    ALTER TABLE listings ADD COLUMN kind {text} NOT NULL DEFAULT 'other';
    UPDATE listings SET kind = 'blog' WHERE feeds <> '[]';
    ALTER TABLE listings ADD COLUMN subjects {text} NOT NULL DEFAULT '[]';
    ALTER TABLE listings ADD COLUMN untagged_subjects {text};
    ALTER TABLE listings ADD COLUMN last_posted {text};
    ALTER TABLE readings ADD COLUMN posts_wanted INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE readings ADD COLUMN unedited_posts {text};
    ALTER TABLE runs ADD COLUMN posts INTEGER NOT NULL DEFAULT 20;
    ALTER TABLE runs ADD COLUMN only_blogs INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE posts (
        site BIGINT NOT NULL,
        place INTEGER NOT NULL,
        url {text} NOT NULL,
        title {text} NOT NULL,
        date {text},
        summary {text} NOT NULL,
        tags {text} NOT NULL,
        PRIMARY KEY (site, place)
    );
    CREATE INDEX posts_by_date ON posts (date DESC, site, place) WHERE date IS NOT NULL;
    {no_full_text}
    """,
    """
    ALTER TABLE listings ADD COLUMN shown INTEGER NOT NULL DEFAULT 1;
    UPDATE listings SET shown = 0 WHERE site IN (SELECT site FROM curation WHERE hidden = 1);

    ALTER TABLE curation ADD COLUMN approved INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE curation ADD COLUMN own_title {text} NOT NULL DEFAULT '';
    ALTER TABLE curation ADD COLUMN own_description {text} NOT NULL DEFAULT '';

    ALTER TABLE sites ADD COLUMN member INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE members (
        site BIGINT PRIMARY KEY,
        place BIGINT NOT NULL,
        address {text} NOT NULL,
        name {text} NOT NULL,
        description {text} NOT NULL,
        tags {text} NOT NULL,
        feed {text},
        named INTEGER NOT NULL
    );
    CREATE INDEX members_by_place ON members (place, site);
    CREATE INDEX sites_of_members ON sites (state, moved_to) WHERE member = 1;

    ALTER TABLE links ADD COLUMN role {text} NOT NULL DEFAULT 'plain';
    UPDATE readings SET validators = '{{}}';

    ALTER TABLE sites ADD COLUMN status {text} NOT NULL DEFAULT 'ok';
    ALTER TABLE sites ADD COLUMN status_since {text};
    ALTER TABLE sites ADD COLUMN status_detail {text} NOT NULL DEFAULT '';
    ALTER TABLE sites ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE changes (
        id {unique_serial},
        site BIGINT NOT NULL,
        at {text} NOT NULL,
        event {text} NOT NULL,
        detail {text} NOT NULL
    );
    CREATE INDEX changes_by_site ON changes (site, id);
    ALTER TABLE sites ADD COLUMN accepted INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE traces (site BIGINT PRIMARY KEY, content {bytes} NOT NULL);
    UPDATE sites SET status = 'failing', status_detail = reason
        WHERE failures > 0 AND reason IS NOT NULL;
    UPDATE sites SET status = 'ok', status_detail = 'couldn''t check: ' || reason
        WHERE status = 'failing' AND (reason IN ('a bot challenge', 'HTTP 403', 'HTTP 429')
        OR substr(reason, 1, 19) = 'turns crawlers away');
    UPDATE sites SET status = 'closed' WHERE status = 'failing'
        AND reason IN ('a parked or for-sale domain', 'a default server page');
    UPDATE sites SET status = 'moved', status_detail = 'now at ' || moved_to
        WHERE moved_to IS NOT NULL AND reason IS NOT NULL;

    ALTER TABLE readings ADD COLUMN feed_trouble {text} NOT NULL DEFAULT ''
    """,
    """
    CREATE TABLE stale_sites (id {serial}, site BIGINT NOT NULL);
    {stale_site_triggers};
    CREATE INDEX listings_by_subjects ON listings (subjects, language, shown, last_posted)
    """,
    """
    {phrase_indexes};
    DELETE FROM searchable;
    DELETE FROM unindexed;
    INSERT INTO unindexed (site) SELECT site FROM listings ORDER BY site
    """,
    """
    ALTER TABLE sites ADD COLUMN section_validators {text} NOT NULL DEFAULT ''
    """,
]
