"""The roles that a person can have."""

from typing import Literal

Role = Literal["owner", "lead", "rater"]
"""The owner works on the host and may do everything. Leads and raters are invited to a browser."""
