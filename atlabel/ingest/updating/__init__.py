"""Brings stored trajectories up to date when their logs are imported again."""
