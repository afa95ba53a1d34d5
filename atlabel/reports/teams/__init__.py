"""The reports of a team's work: its progress, its agreement and its merges."""
