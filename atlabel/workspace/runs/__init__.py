"""Runs a model on a scenario, judges what it did, and stores batches of such runs."""
