"""Who may see a listed site. Every page and export goes by these conditions."""

KEPT = "coalesce(hidden, 0) = 0"
"""For the keeper's own data, such as sites.jsonl. It needs `curation` in an outer join."""
SHOWN = "listings.shown = 1"
"""For all that is published. `listings` keeps the column true."""
MAY_BE_SHOWN = (
    f"({KEPT} AND held = 0"
    " AND (member = 1 OR coalesce(approved, 0) = 1 OR NOT EXISTS (SELECT 1 FROM members)))"
)
"""What that column is to be. It needs `sites`, and `curation` in an outer join."""
