"""Writes trajectories as one page that can be sent to somebody, in HTML or Markdown."""
