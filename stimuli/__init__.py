"""Imports, stores and serves the pictures and questions that speakers talk about."""
