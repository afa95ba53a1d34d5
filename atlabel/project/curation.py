"""The methods of `Project` that filter, sample and explore trajectories."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from atlabel.project.base import ProjectBase

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from atlabel.discovery.groups.exploration import Exploration
    from atlabel.review.curation.coverage import Coverage
    from atlabel.review.curation.funnel import Funnel
    from atlabel.review.curation.sampling import Sample
    from atlabel.services.choices import Explored, SamplingMethod
    from atlabel.services.curation.filtering import RuleTestResult


class CurationMethods(ProjectBase):
    def filter(
        self,
        packs: str | Path | Sequence[str | Path] = (),
        *,
        where: str | None = None,
        against: str | None = None,
        kind: str | None = None,
        workers: int = 1,
        cluster: str | None = None,
    ) -> Funnel:
        """Flag and exclude trajectories with rule packs, by default the built-in ones.

        Nothing is deleted. Copies of the items in the dataset `against` count as duplicates.
        Precision and recall are measured against labels of this `kind`. The rules run in `workers`
        processes, or on the Dask scheduler at the address `cluster`.
        """
        from atlabel.services.curation.filtering import FilterRequest, run_filter

        return run_filter(self.context, FilterRequest.from_arguments(locals()))

    def check_rules(self, packs: str | Path | Sequence[str | Path] = ()) -> RuleTestResult:
        """Run each rule on its own examples, and return those that fail."""
        from atlabel.services.curation.filtering import RuleTestRequest, check_rules

        return check_rules(self.context, RuleTestRequest(packs=packs))

    def restore(self, where: str | None = None, *, clear: bool = False) -> int:
        """Keep trajectories whatever rules exclude them, and count those that come back.

        With `clear=True`, every rule, hit, exclusion and exception is then forgotten.
        """
        from atlabel.services.curation.filtering import RestoreRequest, restore_excluded

        return restore_excluded(self.context, RestoreRequest(where=where, clear=clear))

    def sample(
        self,
        size: int,
        *,
        name: str | None = None,
        where: str | None = None,
        method: SamplingMethod | None = None,
        by: str | None = None,
        seed: int = 0,
    ) -> Sample:
        """Draw a seeded sample, which queries can then name as `sample:NAME`.

        By default the sample is random, or stratified if `by` names a field.
        """
        from atlabel.services.curation.sampling import SampleRequest, draw_sample

        return draw_sample(self.context, SampleRequest.from_arguments(locals()))

    def coverage(self, where: str | None = None, *, kinds: Sequence[str] = ()) -> Coverage:
        """Count the trajectories in each cell of the taxonomy, to show which cells are empty.

        Each is counted once, under its label from the first of `kinds` that it has. By default
        those are `human`, `reference` and `model`.
        """
        from atlabel.services.curation.coverage import CoverageRequest, measure_coverage

        return measure_coverage(self.context, CoverageRequest(where=where, kinds=kinds))

    def explore(
        self,
        of: Explored = "trajectories",
        where: str | None = None,
        *,
        name: str | None = None,
        kind: str | None = None,
        groups: int | None = None,
        seed: int = 0,
        embeddings: bool = False,
        cluster: str | None = None,
        tags: Mapping[int, str] | None = None,
        leaves: Mapping[int, str] | None = None,
        output: str | Path | None = None,
    ) -> Exploration:
        """Divide trajectories, notes or answers into named groups, and list the outliers.

        Notes are those of one `kind` of label, and answers those to the question `name`. `tags` and
        `leaves` map the numbers of groups to the names that they are kept under. Leaves go into the
        draft taxonomy `output`, which gets every group if there are no `leaves`.
        """
        from atlabel.services.discovery.exploring import ExploreRequest, explore
        from atlabel.services.discovery.keeping_groups import KeepGroupsRequest, keep_groups

        keeping = KeepGroupsRequest.from_arguments(locals())
        found = explore(self.context, ExploreRequest.from_arguments(locals()))
        keep_groups(self.context, found, keeping)
        return found
