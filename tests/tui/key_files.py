"""Writes the file in which a user remaps the app's keys."""

from pathlib import Path


def write_keys(text):
    Path("config/atlabel").mkdir(parents=True)
    Path("config/atlabel/keys.yaml").write_text(text)
