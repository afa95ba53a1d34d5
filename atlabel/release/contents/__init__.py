"""Writes what a release's folder holds: the items, the card, the metadata and the manifest."""
