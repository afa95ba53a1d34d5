"""The services that find similar trajectories and groups."""
