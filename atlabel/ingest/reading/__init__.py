"""Turns files into checked, packed trajectories. Worker processes run this, without the project."""
