"""Reads what `similar:` and `explore` work on, and keeps what they have computed."""
