"""The database: the queue and the results. All SQL is here."""
