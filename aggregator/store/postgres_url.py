"""Naming a PostgreSQL database without its password."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from aggregator.errors import InputError

_ADVICE = (
    "the database's URL is not of the form postgresql://user:password@host:port/name. "
    "In a user or a password, write @ as %40, / as %2F, & as %26 and % as %25"
)


def public_name(url: str) -> str:
    """Refuses a URL that libpq would misread, since its errors then quote the password."""
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise InputError(_ADVICE) from None
    host, port, database = (str(parts.get(name, "")) for name in ("host", "port", "dbname"))
    if "@" in host + database or not re.fullmatch(r"[\d,]*", port):
        raise InputError(_ADVICE)
    return f"postgresql://{host}{':' * bool(port)}{port}/{database}"
