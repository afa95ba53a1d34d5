"""Scores a judge as a live monitor, which sees a run only as far as it has got."""
