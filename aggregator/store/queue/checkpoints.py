"""The progress of long visits, stored in numbered parts until their sites are settled."""

from aggregator.store.db.database import Database, retry_on_disconnect


class Checkpoints:
    def __init__(self, db: Database) -> None:
        self.db = db

    def load(self, site: int) -> list[bytes]:
        rows = self.db.rows("SELECT content FROM checkpoints WHERE site = ? ORDER BY part", site)
        return [content for (content,) in rows]

    @retry_on_disconnect
    def save(self, site: int, part: int, content: bytes) -> None:
        """Make this the site's last part."""
        with self.db.transaction():
            self.db.run("DELETE FROM checkpoints WHERE site = ? AND part >= ?", site, part)
            self.db.insert("checkpoints", site=site, part=part, content=content)

    def drop_orphans(self) -> None:
        """Forget the sites that have been ignored since, or settled by a short visit."""
        self.db.run(
            "DELETE FROM checkpoints WHERE NOT EXISTS (SELECT 1 FROM sites"
            " WHERE id = checkpoints.site AND state NOT IN ('done', 'excluded'))"
        )
