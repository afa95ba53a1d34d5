"""Finds what deserves attention: similar trajectories, groups, outliers, and likely unsafe ones."""
