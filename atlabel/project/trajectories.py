"""The methods of `Project` that import, list and read trajectories."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from atlabel.project.base import ProjectBase
from atlabel.services.context import Context

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from atlabel.ingest.import_report import ImportReport
    from atlabel.ingest.public_datasets import PublicSet
    from atlabel.model.summary import Summary
    from atlabel.model.trajectory import Trajectory
    from atlabel.services.trajectories.datasets import FetchedDataset


class TrajectoryMethods(ProjectBase):
    def import_paths(
        self,
        paths: str | Path | Sequence[str | Path] = (),
        *,
        dataset: str | None = None,
        format: str | None = None,
        mapping: Mapping[str, str] | None = None,
        family: str | None = None,
        limits: Mapping[str, float] | None = None,
        dry_run: bool = False,
        workers: int = 1,
        from_agent: str | None = None,
        mapping_file: str | Path | None = None,
    ) -> ImportReport:
        """Import trajectories from files, folders and archives. The path `-` is standard input.

        `from_agent` reads an agent's usual log folder instead, and `mapping_file` holds a saved
        mapping. The report's `warned` counts the logs that were not fully understood.

        Importing a file twice adds nothing. A bad record is listed in the report, and the good
        ones still arrive. `limits` may change `megabytes`, `steps`, `depth` and `ratio`. More than
        one worker starts processes, so the script then needs an `if __name__ == "__main__"` guard.
        """
        from atlabel.services.trajectories.imports import ImportRequest, import_paths

        return import_paths(self.context, ImportRequest.from_arguments(locals()))

    @staticmethod
    def public_datasets(registry: str | Path | None = None) -> dict[str, PublicSet]:
        """List the public datasets that `get_dataset` can fetch, with licence and citation."""
        from atlabel.services.trajectories.datasets import RegistryRequest, list_datasets

        return list_datasets(Context(), RegistryRequest(registry=registry))

    def get_dataset(
        self, name: str, output: str | Path | None = None, *, registry: str | Path | None = None
    ) -> FetchedDataset:
        """Download a public dataset into the folder `output`, or the cache, and import it."""
        from atlabel.services.trajectories.datasets import DatasetRequest, get_dataset

        return get_dataset(self.context, DatasetRequest.from_arguments(locals()))

    def count(self, where: str | None = None) -> int:
        """Count the trajectories that match a query."""
        from atlabel.services.trajectories.listing import count_trajectories

        return count_trajectories(self.context, where)

    def summaries(self, where: str | None = None, *, limit: int | None = None) -> Iterator[Summary]:
        """Yield a short summary of each trajectory, in the order of their import."""
        from atlabel.services.trajectories.listing import list_summaries

        return list_summaries(self.context, where, limit)

    def trajectory(self, name: str) -> Trajectory:
        """Load one trajectory, given its id, a unique prefix of its id, or its source id."""
        from atlabel.services.trajectories.reading import TrajectoryRequest, load_trajectory

        return load_trajectory(self.context, TrajectoryRequest(name=name))

    def trajectories(self, where: str | None = None) -> Iterator[Trajectory]:
        """Yield whole trajectories one at a time, in the order of their import."""
        from atlabel.services.requests import SelectionRequest
        from atlabel.services.trajectories.reading import load_trajectories

        return load_trajectories(self.context, SelectionRequest(where=where))

    def views(self) -> dict[str, str]:
        """Return the saved queries by name. Any query can use one as `view:NAME`."""
        from atlabel.services.trajectories.views import list_views

        return list_views(self.context)

    def save_view(self, name: str, query: str | None) -> None:
        """Save a query under a name. If `query` is None, the view is deleted."""
        from atlabel.services.trajectories.views import ViewRequest, change_view

        change_view(self.context, ViewRequest(name=name, query=query, delete=query is None))
