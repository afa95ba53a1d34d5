"""The reports of labels, tags and the taxonomy."""
