"""Divides trajectories, notes or answers into named groups, and finds those that fit none."""
