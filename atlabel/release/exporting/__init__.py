"""Writes a selection of trajectories and their labels to a file, in any format."""
