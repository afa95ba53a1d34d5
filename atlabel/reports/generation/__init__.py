"""The reports of runs in a sandbox."""
