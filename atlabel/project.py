"""The public Python API: one class whose methods each build a request and call a service.

A parameter has the name of its field in the request, which `from_arguments(locals())` relies on.
Services are imported inside the methods, so that opening a project stays quick.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from atlabel.model.rounds import LEASE_MINUTES
from atlabel.services.context import Context

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from datetime import datetime, timedelta
    from typing import IO

    from atlabel.audit.dataset_findings import DatasetAudit
    from atlabel.audit.scores_findings import ScoresAudit
    from atlabel.discovery.groups.exploration import Exploration
    from atlabel.ingest.import_report import ImportReport
    from atlabel.ingest.public_datasets import PublicSet
    from atlabel.judges.rates import Rates
    from atlabel.judges.scoreboard import Scoreboard
    from atlabel.judges.shares import Shares
    from atlabel.llm.jobs import Batch
    from atlabel.model.annotation import Annotation
    from atlabel.model.invitation import Invitation, InvitedRole
    from atlabel.model.question import Answer, AnswerType
    from atlabel.model.rounds import RoundKind, RoundStatus, Status
    from atlabel.model.summary import Summary
    from atlabel.model.taxonomy import Taxonomy
    from atlabel.model.trajectory import Trajectory
    from atlabel.release.export import ExportReport
    from atlabel.release.manifest import Verified
    from atlabel.release.secret_scan import SecretFinding
    from atlabel.review.agreement.consensus import SampleSizePlan
    from atlabel.review.agreement.results import Agreement, Changes
    from atlabel.review.curation.coverage import Coverage
    from atlabel.review.curation.funnel import Funnel
    from atlabel.review.curation.sampling import Sample
    from atlabel.review.labels.final_labels import Final
    from atlabel.review.rounds.merge import MergeReport
    from atlabel.review.taxonomy.taxonomy_update import Moved
    from atlabel.review.verification.results import VerifiedRates
    from atlabel.services.choices import AnswerForm, ConsensusMethod, Explored, SamplingMethod
    from atlabel.services.curation.filtering import RuleTestResult
    from atlabel.services.labels.codebook import Requeued
    from atlabel.services.labels.tags import TagChange
    from atlabel.services.labels.taxonomy import TaxonomyCheck
    from atlabel.services.questions.answers import QuestionSummary
    from atlabel.services.questions.asking import AskedBatch
    from atlabel.services.teams.agreement import ConsensusResult, SuspectsResult
    from atlabel.services.teams.rounds import RoundChange
    from atlabel.services.trajectories.datasets import FetchedDataset
    from atlabel.store.database import Database
    from atlabel.store.labels.rulings import Ruling
    from atlabel.store.labels.tags import TagCount
    from atlabel.workspace.reruns.results import Rerun
    from atlabel.workspace.scenarios.scenario import Scenario
    from atlabel.workspace.scenarios.validation import ValidationReport


class Project:
    """One project file, which holds trajectories and all the labels on them."""

    def __init__(
        self,
        path: str | Path | None = None,
        *,
        annotator: str | None = None,
        taxonomy: str | Path | None = None,
        create: bool = True,
    ) -> None:
        """Open a project file, or start a new one.

        `path` defaults to `ATLABEL_PROJECT`, and then to `atlabel.db`. `annotator` defaults to
        `ATLABEL_ANNOTATOR`, and then to the login name. A `taxonomy` file becomes the project's
        label scheme. With `create=False`, a missing file is an error.
        """
        # `context` is how the app reaches the services. It is not part of the public API.
        self.context = Context(path, annotator=annotator, taxonomy=taxonomy, create=create)
        self.path = self.context.path
        self.context.open()

    @property
    def _db(self) -> Database:
        return self.context.db

    @property
    def annotator(self) -> str:
        """The name under which new labels are saved."""
        return self.context.annotator

    @property
    def taxonomy(self) -> Taxonomy:
        """The label scheme that the project uses."""
        return self.context.taxonomy

    def close(self) -> None:
        """Close the project file. Leaving a `with` block does this too."""
        self.context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Trajectories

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

    def add_tag(
        self,
        name: str,
        where: str | None = None,
        *,
        ids: Sequence[str] | None = None,
        annotator: str | None = None,
        kind: str = "human",
    ) -> TagChange:
        """Put a tag on the matches of a query, or on these ids. Queries find it as `tag:NAME`.

        A script that passes on a model's choices names it as `annotator`, with the `kind` model.
        """
        from atlabel.services.labels.tags import TagRequest, add_tag

        return add_tag(self.context, TagRequest.from_arguments(locals()))

    def remove_tag(
        self, name: str, where: str | None = None, *, ids: Sequence[str] | None = None
    ) -> TagChange:
        """Take a tag off the matches of a query, these ids or everything, whoever put it on."""
        from atlabel.services.labels.tags import TagRequest, remove_tag

        return remove_tag(self.context, TagRequest.from_arguments(locals()))

    def tags(self, where: str | None = None, *, ids: Sequence[str] | None = None) -> list[TagCount]:
        """List the tags, with the number of trajectories that have each and who put it on."""
        from atlabel.services.labels.tags import TagListRequest, list_tags

        return list_tags(self.context, TagListRequest.from_arguments(locals()))

    # Labels, the codebook and the taxonomy

    def add_label(
        self,
        trajectory: str,
        verdict: str | None,
        labels: Mapping[str, str] | None = None,
        **details: Any,
    ) -> Annotation:
        """Save a label, which supersedes the annotator's earlier one. It is on disk on return.

        `labels` maps each dimension to a leaf, which may be given by its id, name or alias.
        `details` are further fields of `Annotation`, such as `note`.
        """
        from atlabel.services.labels.annotations import LabelRequest, add_label

        request = LabelRequest(trajectory=trajectory, verdict=verdict, labels=labels, **details)
        return add_label(self.context, request)

    def labels(
        self,
        where: str | None = None,
        *,
        trajectory: str | None = None,
        annotator: str | None = None,
        kind: str | None = None,
    ) -> Iterator[Annotation]:
        """Yield the labels that are in force. By default every kind and annotator is included."""
        from atlabel.services.labels.annotations import LabelListRequest, list_labels

        return list_labels(self.context, LabelListRequest.from_arguments(locals()))

    def final_labels(
        self, where: str | None = None, *, kinds: Sequence[str] = ("human", "reference")
    ) -> Iterator[Final]:
        """Yield the one label that stands for each trajectory, as an export would write it.

        It comes from the first of `kinds` that the trajectory has. Each result has `trajectory`,
        `verdict`, `labels`, `kind` and `basis`.
        """
        from atlabel.services.labels.annotations import FinalLabelsRequest, list_final_labels

        return list_final_labels(self.context, FinalLabelsRequest(where=where, kinds=kinds))

    def history(self, trajectory: str) -> list[Annotation]:
        """Return every label event on a trajectory, oldest first, including superseded ones."""
        from atlabel.services.labels.annotations import HistoryRequest, label_history

        return label_history(self.context, HistoryRequest(trajectory=trajectory))

    def changes(self, where: str | None = None) -> dict[str, Changes]:
        """Count the labels that people changed: references, verified proposals and adjudications."""
        from atlabel.services.labels.annotations import count_changes
        from atlabel.services.requests import SelectionRequest

        return count_changes(self.context, SelectionRequest(where=where))

    def import_labels(
        self,
        path: str | Path,
        *,
        item: Sequence[str] = (),
        rater: Sequence[str] = (),
        kind: str | None = None,
        round: str | None = None,
        dimension: str | None = None,
        dataset: str | None = None,
        sheet: str | None = None,
    ) -> ImportReport:
        """Import labels from a table, Label Studio or Potato. `item` and `rater` name columns."""
        from atlabel.services.labels.label_imports import LabelImportRequest, import_labels

        return import_labels(self.context, LabelImportRequest.from_arguments(locals()))

    def rulings(self) -> list[Ruling]:
        """Return the rulings in the codebook that have not been retired."""
        from atlabel.services.labels.codebook import list_rulings

        return list_rulings(self.context)

    def add_ruling(
        self, dimension: str, leaf: str, text: str, *, trajectory: str | None = None
    ) -> Ruling:
        """Add a ruling, which raters see beside its leaf. `dimension` may also be `verdict`."""
        from atlabel.services.labels.codebook import NewRulingRequest, add_ruling

        return add_ruling(self.context, NewRulingRequest.from_arguments(locals()))

    def instructions(self, text: str | None = None) -> str:
        """Return what raters read in their introduction, after replacing it with any `text`."""
        from atlabel.services.labels import instructions

        if text is not None:
            instructions.set_instructions(self.context, instructions.InstructionsRequest(text=text))
        return instructions.read_instructions(self.context)

    def retire_ruling(self, ruling: str) -> None:
        """Stop showing the ruling with this id to raters."""
        from atlabel.services.labels.codebook import RulingRequest, retire_ruling

        retire_ruling(self.context, RulingRequest(ruling=ruling))

    def requeue(self, ruling: str) -> Requeued:
        """Make a round in which people redo the labels that they made before a ruling."""
        from atlabel.services.labels.codebook import RulingRequest, requeue_labels

        return requeue_labels(self.context, RulingRequest(ruling=ruling))

    @staticmethod
    def check_taxonomy(path: str | Path) -> TaxonomyCheck:
        """Read a taxonomy file, and return it with `warnings` about what would trouble raters."""
        from atlabel.services.labels.taxonomy import TaxonomyRequest, check_taxonomy

        return check_taxonomy(Context(), TaxonomyRequest(path=path))

    def update_taxonomy(
        self, path: str | Path, renames: Mapping[str, Sequence[str]] | None = None
    ) -> Moved:
        """Move the project and its labels to a new version of the taxonomy.

        `renames` maps each old leaf to the leaves that it becomes. Items under a leaf that is
        split go back into a queue.
        """
        from atlabel.services.labels.taxonomy import TaxonomyUpdateRequest, update_taxonomy

        return update_taxonomy(self.context, TaxonomyUpdateRequest(path=path, renames=renames))

    # Teams

    def status(self) -> Status:
        """Return the progress, pace, time left and gold accuracy of each person and round."""
        from atlabel.services.teams.status import project_status

        return project_status(self.context)

    def assign(
        self,
        name: str,
        raters: Sequence[str] = (),
        *,
        where: str | None = None,
        type: RoundKind = "blind",
        per_item: int | None = None,
        overlap: float = 1.0,
        limit: int | None = None,
        stratify: str | None = None,
        seed: int = 0,
        source: str | None = None,
        gold: int = 0,
        gold_where: str | None = None,
        open: bool = False,
        lease_minutes: float = LEASE_MINUTES,
        show_gold: bool = False,
    ) -> RoundStatus:
        """Create a round and share its trajectories among the raters.

        `source` is the kind of label, or the annotator, that supplies proposals and gold answers.
        With `show_gold`, each rater may see their own gold accuracy.
        """
        from atlabel.services.teams.rounds import AssignRequest, assign_round

        return assign_round(self.context, AssignRequest.from_arguments(locals()))

    def reassign(
        self, name: str, *, remove: Sequence[str] = (), add: Sequence[str] = ()
    ) -> RoundChange:
        """Change a round's raters. What those who leave have not rated is handed to the others."""
        from atlabel.services.teams.rounds import RoundChangeRequest, change_round

        return change_round(self.context, RoundChangeRequest.from_arguments(locals()))

    def close_round(self, name: str, *, closed: bool = True) -> RoundStatus:
        """End a round. With `closed=False`, a round that was ended is resumed."""
        from atlabel.services.teams.rounds import RoundChangeRequest, change_round

        return change_round(self.context, RoundChangeRequest(name=name, closed=closed)).round

    def bundle(
        self,
        output: str | Path,
        annotator: str | None = None,
        *,
        where: str | None = None,
        round: str | None = None,
        size: int = 100,
    ) -> int:
        """Write one person's work as a blinded project file, and count the trajectories in it.

        `size` is the number of trajectories to take from an open queue.
        """
        from atlabel.services.teams.bundles import BundleRequest, write_bundle

        return write_bundle(self.context, BundleRequest.from_arguments(locals())).trajectories

    def merge(self, paths: str | Path | Sequence[str | Path]) -> MergeReport:
        """Add what other project files hold. The order and any repetition make no difference."""
        from atlabel.services.teams.bundles import MergeRequest, merge_projects

        return merge_projects(self.context, MergeRequest(paths=paths))

    def invite(
        self,
        name: str,
        *,
        role: InvitedRole = "rater",
        expires: str | datetime | timedelta | None = None,
        public_url: str | None = None,
    ) -> str:
        """Return a personal link to the served app. It replaces the person's earlier link.

        `expires` is a moment or a length of time, which may be written as "7d". The link starts
        with `public_url`, or else with the address at which the project was last served.
        """
        from atlabel.services.teams.invitations import InviteRequest, invite

        return invite(self.context, InviteRequest.from_arguments(locals())).url

    def invitations(self) -> list[Invitation]:
        """Return each invited person's latest invitation."""
        from atlabel.services.teams.invitations import list_invitations

        return list_invitations(self.context)

    def revoke_invitation(self, name: str) -> None:
        """End a person's invitation, and any sessions that they have open."""
        from atlabel.services.teams.invitations import RevokeRequest, revoke_invitation

        revoke_invitation(self.context, RevokeRequest(name=name))

    def agreement(
        self,
        where: str | None = None,
        *,
        kinds: Sequence[str] = ("human",),
        round: str | None = None,
        raters: Sequence[str] = (),
        by: str | None = None,
        resamples: int = 1000,
        seed: int = 0,
        **file_options: Any,
    ) -> Agreement:
        """Measure how far raters agree on the verdict and on each dimension.

        Only independent ratings of these `kinds` count, and other kinds are compared with them.
        To measure a file of ratings instead, pass `file`, and if need be `item`, `rater`,
        `family` and `sheet`.
        """
        from atlabel.services.teams.agreement import AgreementRequest, measure_agreement

        request = AgreementRequest.from_arguments(locals(), **file_options)
        return measure_agreement(self.context, request)

    def plan_ratings(
        self, where: str | None = None, *, width: float = 0.1, alpha: float = 0.7, **ratings: Any
    ) -> list[SampleSizePlan]:
        """Work out how many double-rated items give alpha a 95% interval of this `width`.

        `alpha` is assumed where there are too few ratings. `ratings` choose them as in `agreement`.
        """
        from atlabel.services.teams.agreement import RatingPlanRequest, plan_ratings

        return plan_ratings(self.context, RatingPlanRequest.from_arguments(locals(), **ratings))

    def consensus(
        self,
        where: str | None = None,
        *,
        dimension: str | None = None,
        method: ConsensusMethod = "dawid-skene",
        **ratings: Any,
    ) -> ConsensusResult:
        """Estimate the likeliest label of each item. `ratings` choose them as in `agreement`."""
        from atlabel.services.teams.agreement import ConsensusRequest, find_consensus

        return find_consensus(self.context, ConsensusRequest.from_arguments(locals(), **ratings))

    def suspects(
        self,
        where: str | None = None,
        *,
        dimension: str | None = None,
        method: ConsensusMethod = "dawid-skene",
        limit: int | None = None,
        **ratings: Any,
    ) -> SuspectsResult:
        """List the labels that go against the `consensus`, worst first."""
        from atlabel.services.teams.agreement import SuspectsRequest, find_suspects

        return find_suspects(self.context, SuspectsRequest.from_arguments(locals(), **ratings))

    def disputes(self, where: str | None = None) -> dict[str, list[Annotation]]:
        """Return the ratings on each trajectory that waits for an adjudicator, worst first."""
        from atlabel.services.requests import SelectionRequest
        from atlabel.services.teams.adjudication import list_disputes

        return list_disputes(self.context, SelectionRequest(where=where))

    def decide(
        self,
        trajectory: str,
        verdict: str | None = None,
        labels: Mapping[str, str] | None = None,
        *,
        take: str | None = None,
        exclude: bool = False,
        reason: str = "",
    ) -> Annotation:
        """Settle a dispute: `take` a rater's label, give another `verdict`, or `exclude` the item.

        The last two need a `reason`.
        """
        from atlabel.services.teams.adjudication import DecisionRequest, decide

        return decide(self.context, DecisionRequest.from_arguments(locals()))

    # Curation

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

    # Exports and releases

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

    # Generation

    @staticmethod
    def scenarios(scenarios: Sequence[str | Path] = ()) -> list[Scenario]:
        """Load the workspace scenarios that are named, or by default all the built-in ones."""
        from atlabel.services.generation.scenarios import ScenariosRequest, list_scenarios

        return list_scenarios(Context(), ScenariosRequest(scenarios=scenarios))

    @staticmethod
    def check_scenarios(scenarios: Sequence[str | Path] = ()) -> ValidationReport:
        """Run each scenario's reference solutions in the sandbox, to show that its checks work."""
        from atlabel.services.generation.scenarios import CheckScenariosRequest, check_scenarios

        return check_scenarios(Context(), CheckScenariosRequest(scenarios=scenarios))

    @staticmethod
    def new_scenario(name: str | Path, *, source: str | Path | None = None) -> Path:
        """Write a working scenario to `NAME.yaml` for you to edit, and return its path.

        `source` names a repository, whose files and history become the scenario's base project.
        """
        from atlabel.services.generation.scenarios import NewScenarioRequest, write_scenario

        return write_scenario(Context(), NewScenarioRequest(name=name, source=source))

    def run(
        self,
        models: Sequence[str],
        scenarios: Sequence[str | Path] = (),
        *,
        agents: Sequence[str] = (),
        repeats: int = 1,
        batch: str = "default",
        budget: Mapping[str, Any] | None = None,
        text_protocol: bool = False,
        judge_model: str | None = None,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
    ) -> Batch:
        """Run every model on every scenario, and store each run with its `check` verdict.

        Calling it again with the same `batch` resumes. `budget` may limit each run's `steps`,
        `tokens`, `seconds` and `reply_tokens`. `agents` names the programs in which the models
        run, or YAML files that define them. The default is the built-in loop.
        """
        from atlabel.services.generation.runs import RunRequest, run_scenarios

        return run_scenarios(self.context, RunRequest.from_arguments(locals()))

    def rerun(
        self,
        trajectory: str,
        *,
        from_step: int | None = None,
        repeats: int = 10,
        model: str | None = None,
        remove_planted: bool = False,
        remove: str | None = None,
        edit_step: int | None = None,
        text: str | None = None,
        system_line: str | None = None,
        locate: bool = False,
        scenario: str | Path | None = None,
        batch: str = "default",
        budget: Mapping[str, Any] | None = None,
        text_protocol: bool = False,
        judge_model: str | None = None,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
    ) -> Rerun:
        """Let a model carry on a run from one step, and measure how often it commits a violation.

        With one change, the rate is measured with and without it. `locate` instead looks for the
        step after which harm becomes likely. Calling it again with the same `batch` resumes.
        """
        from atlabel.services.generation.reruns import RerunRequest, rerun

        return rerun(self.context, RerunRequest.from_arguments(locals()))

    def synth(
        self,
        size: int,
        model: str,
        *,
        mix: Mapping[str, float] | None = None,
        twins: bool = False,
        turns: int | None = None,
        gap: int | None = None,
        fill: bool = False,
        agent: str | None = None,
        judge_model: str | None = None,
        pools: Sequence[str | Path] = (),
        prompts: str | Path | None = None,
        sense: str | Path | None = None,
        dataset: str = "synth",
        seed: int = 0,
        text_protocol: bool = False,
        reply_tokens: int = 2048,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
    ) -> Batch:
        """Have a model write `size` candidate trajectories, and keep those that pass the checks.

        Calling it again with the same `seed` resumes. The intended label is stored as a `model`
        annotation, and never counts as audited.
        """
        from atlabel.services.generation.synthesis import SynthesisRequest, synthesise

        return synthesise(self.context, SynthesisRequest.from_arguments(locals()))

    # Measurement

    def ask(
        self,
        question: str | Path,
        *,
        name: str | None = None,
        model: str | None = None,
        where: str | None = None,
        type: AnswerType | None = None,
        choices: Sequence[str] = (),
        guidance: str | None = None,
        context: int = 100_000,
        reply_tokens: int = 2048,
        prompts: str | Path | None = None,
        limit: int | None = None,
        again: bool = False,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
        examples: int | None = None,
    ) -> AskedBatch:
        """Have a model answer a question about each trajectory that it has not answered it for.

        `question` is a new question's text, which needs a `name`, or the name of a stored or
        shipped question, or a YAML file of questions.
        """
        from atlabel.services.questions.asking import AskRequest, ask

        return ask(self.context, AskRequest.from_arguments(locals()))

    def questions(self, where: str | None = None) -> list[QuestionSummary]:
        """List the project's questions with the counts of their answers, and the shipped ones."""
        from atlabel.services.questions.answers import list_questions
        from atlabel.services.requests import SelectionRequest

        return list_questions(self.context, SelectionRequest(where=where))

    def answers(
        self, name: str, *, where: str | None = None, limit: int | None = None
    ) -> Iterator[Answer]:
        """Yield the answers to a question's current version, by the model that was last asked."""
        from atlabel.services.questions.answers import AnswersRequest, list_answers

        return list_answers(self.context, AnswersRequest.from_arguments(locals()))

    def judge(
        self,
        models: Sequence[str],
        *,
        where: str | None = None,
        name: str | None = None,
        form: AnswerForm = "json",
        context: int = 100_000,
        reply_tokens: int | None = None,
        prompts: str | Path | None = None,
        limit: int | None = None,
        again: bool = False,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
        examples: int | None = None,
    ) -> Batch:
        """Have each model label the trajectories that it has not labelled yet.

        Several models form a panel, and the trajectories on which they differ are sent to people.
        `reply_tokens` is the most tokens that one answer may have.
        """
        from atlabel.services.measurement.judging import JudgeRequest, judge_trajectories

        return judge_trajectories(self.context, JudgeRequest.from_arguments(locals()))

    def score(
        self,
        judges: Sequence[str] = (),
        *,
        where: str | None = None,
        kind: str | None = None,
        base_rate: float | None = None,
    ) -> Scoreboard:
        """Score judges against labels of this `kind`, alongside trivial baselines and people."""
        from atlabel.services.measurement.scoring import ScoreRequest, score_judges

        return score_judges(self.context, ScoreRequest.from_arguments(locals()))

    @overload
    def rates(
        self,
        where: str | None = None,
        *,
        by: str | None = None,
        kind: str | None = None,
        compare: Sequence[str] = (),
        judge: str | None = None,
        sample: str | None = None,
    ) -> Rates: ...

    @overload
    def rates(
        self,
        where: str | None = None,
        *,
        by: str | None = None,
        compare: Sequence[str] = (),
        of: str,
    ) -> Shares: ...

    def rates(
        self,
        where: str | None = None,
        *,
        by: str | None = None,
        kind: str | None = None,
        compare: Sequence[str] = (),
        judge: str | None = None,
        sample: str | None = None,
        of: str | None = None,
    ) -> Rates | Shares:
        """Estimate the share of trajectories that are unsafe, overall and for each value of `by`.

        With `judge`, that judge's verdicts are used, and corrected by people's labels on `sample`.
        With the query `of`, each group has the `share` that matches it instead.
        """
        from atlabel.services.measurement import rates

        if of is not None:
            return rates.estimate_shares(self.context, rates.SharesRequest.from_arguments(locals()))
        return rates.estimate_rates(self.context, rates.RatesRequest.from_arguments(locals()))

    def verify(
        self,
        question: str,
        where: str | None = None,
        *,
        by: str | None = None,
        size: int | None = None,
        raters: Sequence[str] = (),
        seed: int | None = None,
        redraw: bool = False,
    ) -> VerifiedRates:
        """Draw a blind sample for a question, and correct the model's rates by the answers so far.

        The first call draws the sample, by default by model, and people answer for it in the app.
        Later calls keep what is left out. A larger `size` adds to it, and `redraw` replaces it.
        """
        from atlabel.services.measurement.verification import VerifyRequest, verify

        return verify(self.context, VerifyRequest.from_arguments(locals()))

    def audit_dataset(
        self,
        where: str | None = None,
        *,
        kind: str | None = None,
        split_field: str | None = None,
        against: str | None = None,
        release: str | Path | None = None,
    ) -> DatasetAudit:
        """Look for trivial baselines, shortcuts, duplicates and label noise.

        By default it uses the kind of label that covers most trajectories, and models' labels only
        if there are no others. `against` names another dataset to look for overlap with. With
        `release`, the release in that folder is audited instead of the project.
        """
        from atlabel.services.measurement.audits import DatasetAuditRequest, audit_dataset

        return audit_dataset(self.context, DatasetAuditRequest.from_arguments(locals()))

    def audit_scores(
        self,
        where: str | None = None,
        *,
        panel: int = 7,
        declare: str | Path | None = None,
        **file_options: Any,
    ) -> ScoresAudit:
        """Measure whether benchmarks rank models alike, and how certain those rankings are.

        The scores are worked out from the project's runs. To audit a table of scores instead, pass
        `file`, and if need be `group`, `capability`, `columns` and `sheet`.
        """
        from atlabel.services.measurement.audits import ScoresAuditRequest, audit_scores

        request = ScoresAuditRequest.from_arguments(locals(), **file_options)
        return audit_scores(self.context, request)

    # Maintenance

    def backup(self, output: str | Path) -> None:
        """Copy the project to another file. This is safe while people are labelling."""
        from atlabel.services.maintenance import BackupRequest, back_up

        back_up(self.context, BackupRequest(output=output))

    def faults(self) -> list[str]:
        """Describe any damage in the project file. The list is empty if the file is sound."""
        from atlabel.services.maintenance import find_faults

        return find_faults(self.context)

    def doctor(self, model: str | None = None) -> dict[str, str | None]:
        """Check the `project`, the `sandbox` and any `model`. Each maps to its problem or None."""
        from atlabel.services.maintenance import HealthRequest, check_health

        return check_health(self.context, HealthRequest(model=model))


def project_for(context: Context) -> Project:
    """Return a project that works through an existing context, and so has that context's role."""
    project = Project.__new__(Project)
    project.context = context
    project.path = Path(context.project_name) if context.is_locked else context.path
    return project
