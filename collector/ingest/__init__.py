"""Brings existing audio into a campaign: earlier collections, and captioned media."""
