"""Prepares trajectories for other people's eyes, with pseudonyms, redaction and a scan for secrets."""
