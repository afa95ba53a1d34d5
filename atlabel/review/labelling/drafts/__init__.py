"""Builds a label one choice at a time, keeps it while it is half made, and takes it back."""
