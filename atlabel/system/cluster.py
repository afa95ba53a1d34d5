"""Connects to a Dask cluster."""

from importlib import import_module
from typing import Any

from atlabel.model.errors import AtlabelError


def cluster_client(address: str) -> Any:
    """Return a `distributed.Client` for the scheduler at an address. Use it in a `with` block."""
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise AtlabelError("`cluster` needs an extra: pip install 'atlabel[cluster]'") from error
    try:
        return distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise AtlabelError(f"No Dask scheduler answers at {address}: {error}") from error
