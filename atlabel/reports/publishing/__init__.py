"""The reports of exports and releases."""
