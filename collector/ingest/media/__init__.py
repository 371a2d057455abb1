"""Brings in long-form captioned media, from a curated sheet to recordings."""
