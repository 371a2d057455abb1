"""Scores recognisers against verified transcripts."""
