"""The methods of `Project` that write exports, shared pages and releases."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from atlabel.project.base import ProjectBase
from atlabel.services.context import Context

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import IO

    from atlabel.release.contents.manifest import Verified
    from atlabel.release.exporting.report import ExportReport
    from atlabel.release.privacy.secret_scan import SecretFinding
    from atlabel.reports.sharing.page_files import WrittenPage


class PublishingMethods(ProjectBase):
    def export(
        self,
        output: str | Path | IO[bytes],
        *,
        format: str | None = None,
        where: str | None = None,
        kinds: Sequence[str] = (),
        labelled_only: bool = False,
        workers: int = 1,
    ) -> ExportReport:
        """Write trajectories and their labels to a file or a binary stream.

        A file is written completely or not at all, and its name decides the default `format`. Each
        final label comes from the first of `kinds` that the trajectory has. By default those are
        `human` and `reference`. The trajectories are encoded in `workers` processes.
        """
        from atlabel.services.publishing.exports import ExportRequest, export_trajectories

        return export_trajectories(self.context, ExportRequest.from_arguments(locals()))

    def share(
        self,
        output: str | Path,
        trajectories: Sequence[str] = (),
        *,
        where: str | None = None,
        redact: bool = True,
    ) -> WrittenPage:
        """Write the trajectories with these ids, or a query's matches, to one .html or .md page."""
        from atlabel.reports.sharing.page_files import write_shared, written_page
        from atlabel.services.publishing.sharing import PageFileRequest

        request = PageFileRequest.from_arguments(locals())
        return written_page(write_shared(self.context, request, request.output), request.output)

    def create_release(
        self,
        name: str,
        output: str | Path | None = None,
        *,
        recipe: str | Path | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Write a release, by default to `exports/NAME`, and return its manifest.

        `settings` are fields of a recipe, and override those in the `recipe` file. If the release
        does not pass its gates, `GateError` is raised and nothing is written. The setting
        `workers` is the number of processes that encode the items, by default 1.
        """
        from atlabel.services.publishing.releases import ReleaseRequest, create_release

        return create_release(self.context, ReleaseRequest.from_arguments(locals(), **settings))

    def scan_release(
        self, *, recipe: str | Path | None = None, **settings: Any
    ) -> list[SecretFinding]:
        """List the possible secrets that a release would hold, without writing it.

        `recipe` and `settings` are those of `create_release`. These are the findings that fail the
        gate `no_secrets`.
        """
        from atlabel.services.publishing.releases import RecipeRequest, scan_release

        return scan_release(self.context, RecipeRequest.from_arguments(locals(), **settings))

    @staticmethod
    def verify_release(folder: str | Path) -> Verified:
        """Compare a release's files with its manifest. The result's `ok` says if all match."""
        from atlabel.services.publishing.releases import VerifyReleaseRequest, verify_release

        return verify_release(Context(), VerifyReleaseRequest(folder=folder))

    @staticmethod
    def diff_releases(old: str | Path, new: str | Path) -> dict[str, list[Any]]:
        """List the items that were `added`, `removed`, `relabelled` and `moved` to another split."""
        from atlabel.services.publishing.releases import DiffRequest, diff_releases

        return diff_releases(Context(), DiffRequest(old=old, new=new))
