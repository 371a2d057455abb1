"""Measure how far a transcript or a set of turns is from a reference."""
