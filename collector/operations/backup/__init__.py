"""Backups that move between SQLite and PostgreSQL, and between a folder and a bucket."""
