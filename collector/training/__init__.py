"""Trains a recogniser on a campaign's own transcripts."""
