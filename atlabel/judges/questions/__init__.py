"""Has models answer questions about trajectories, with quotations that are checked."""
