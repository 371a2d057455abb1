"""Makes and restores backups, which move between SQLite and PostgreSQL, a folder and a bucket."""
