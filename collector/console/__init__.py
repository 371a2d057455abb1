"""Serves a coordinator's pages that span features: home, speakers, people, pool and settings."""
