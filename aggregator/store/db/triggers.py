"""Triggers that note in `stale_sites` each site whose lines in the files may have changed.

Dozens of statements change a site, and with triggers none of them can forget to say so.
They belong to a step of `MIGRATIONS`, so once that is released they are never edited.
"""

_SITE_DIFFERS = (
    "OLD.depth <> NEW.depth OR OLD.member <> NEW.member OR OLD.status <> NEW.status"
    " OR coalesce(OLD.found_on, '') <> coalesce(NEW.found_on, '')"
    " OR coalesce(OLD.reason, '') <> coalesce(NEW.reason, '')"
    " OR (NEW.reason IS NOT NULL AND OLD.state <> NEW.state)"
)
# By name: the event, a condition, and the rows to add.
_TRIGGERS = {
    "site_added": ("INSERT ON sites", "NEW.reason IS NOT NULL", "(NEW.id)"),
    "site_changed": (
        "UPDATE OF depth, member, status, found_on, reason, state ON sites",
        _SITE_DIFFERS,
        "(NEW.id)",
    ),
    "listing_added": ("INSERT ON listings", "TRUE", "(NEW.site)"),
    "listing_changed": ("UPDATE ON listings", "TRUE", "(NEW.site)"),
    "listing_removed": ("DELETE ON listings", "TRUE", "(OLD.site)"),
    "curation_added": ("INSERT ON curation", "TRUE", "(NEW.site)"),
    "curation_changed": ("UPDATE ON curation", "TRUE", "(NEW.site)"),
    "curation_removed": ("DELETE ON curation", "TRUE", "(OLD.site)"),
    "member_added": ("INSERT ON members", "TRUE", "(NEW.place)"),
    "member_changed": ("UPDATE ON members", "TRUE", "(OLD.place), (NEW.place)"),
    "member_removed": ("DELETE ON members", "TRUE", "(OLD.place)"),
}

FOR_SQLITE = ";".join(
    f"CREATE TRIGGER {name} AFTER {event} WHEN {condition}"
    f" BEGIN INSERT INTO stale_sites (site) VALUES {rows}; END"
    for name, (event, condition, rows) in _TRIGGERS.items()
)
FOR_POSTGRES = ";".join(
    f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql"
    f" AS $$ BEGIN INSERT INTO stale_sites (site) VALUES {rows}; RETURN NULL; END $$;"
    f" CREATE TRIGGER {name} AFTER {event} FOR EACH ROW WHEN ({condition})"
    f" EXECUTE FUNCTION {name}()"
    for name, (event, condition, rows) in _TRIGGERS.items()
)
