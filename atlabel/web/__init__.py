"""Serves the app to invited people in a browser."""
