"""Asks questions of trajectories, and reads the answers."""
