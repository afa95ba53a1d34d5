"""The label screen, and the parts that label, mark, explore and adjudicate on it."""
