"""Turns trajectories and steps into numbers that can be compared, and keeps those numbers."""
