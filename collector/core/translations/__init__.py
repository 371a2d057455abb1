"""Translations of the speaker's pages that a lab has uploaded."""
