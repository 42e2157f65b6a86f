"""SQLite and PostgreSQL behind one connection, and the tables."""
