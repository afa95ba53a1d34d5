"""Finds what a rater can choose to look at beside a trajectory: rule hits and related runs."""
