"""Captions say what a picture shows. Checks and releases use them; speakers never see them."""
