"""The methods of `Project` that share out work, measure agreement and settle disputes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from atlabel.model.rounds import LEASE_MINUTES
from atlabel.project.base import ProjectBase

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from datetime import datetime, timedelta

    from atlabel.model.annotation import Annotation
    from atlabel.model.invitation import Invitation, InvitedRole
    from atlabel.model.rounds import RoundKind, RoundStatus, Status
    from atlabel.review.agreement.consensus import SampleSizePlan
    from atlabel.review.agreement.results import Agreement
    from atlabel.review.rounds.merge import MergeReport
    from atlabel.services.choices import ConsensusMethod
    from atlabel.services.teams.agreement import ConsensusResult, SuspectsResult
    from atlabel.services.teams.rounds import RoundChange


class TeamMethods(ProjectBase):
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

        return assign_round(self.context, AssignRequest.from_arguments(locals())).round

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
