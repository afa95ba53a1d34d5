"""The reports of importing trajectories."""
