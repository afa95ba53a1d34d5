"""Puts corrections into prompts, and compares the versions of a prompt."""
