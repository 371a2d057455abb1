"""Long-form captioned media: from a curated sheet to recordings."""
