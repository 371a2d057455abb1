"""Keeps an installation healthy: audit, backups, the doctor and metrics."""
