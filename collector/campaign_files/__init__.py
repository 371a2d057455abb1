"""A campaign's settings as one document: a TOML file, or JSON in the API."""
