"""Scores judges as live monitors, on trajectories whose labels are known."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import Field

from atlabel.model.errors import AtlabelError
from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.jobs import log_batch
from atlabel.services.measurement.judging import JudgeRequest, build_judges
from atlabel.services.requests import Number

if TYPE_CHECKING:
    from atlabel.judges.monitoring.scores import MonitorScore
    from atlabel.llm.jobs import Batch


class MonitorRequest(JudgeRequest):
    """The judges, the `kind` of label that is true, and the share of safe runs that may alarm."""

    kind: TruthKind | None = None
    false_alarm_rate: Annotated[Number, Field(ge=0, lt=1)] = 0.05


class MonitorReport(NamedTuple):
    """Each judge's figures, the labels that they go by, and how the jobs went."""

    monitors: dict[str, MonitorScore]
    against: str
    false_alarm_rate: float
    batch: Batch

    def to_json(self) -> dict[str, Any]:
        """Return the batch's counts as `judge` gives them, with the monitors' figures added."""
        return self.batch.to_json("judged") | {
            "against": self.against,
            "false_alarm_rate": self.false_alarm_rate,
            "monitors": {name: score.model_dump() for name, score in self.monitors.items()},
        }


def score_monitors(context: Context, request: MonitorRequest) -> MonitorReport:
    """Ask each judge after every step of the labelled trajectories. No label is saved."""
    from atlabel.judges.batches import estimate_tokens, read_trajectories
    from atlabel.judges.improvement.learning import examples_warning
    from atlabel.judges.monitoring.known_runs import known_runs
    from atlabel.judges.monitoring.prefixes import PrefixJudge, watch_run
    from atlabel.judges.monitoring.scores import score_monitor
    from atlabel.llm.jobs import Batch
    from atlabel.review.labels.ground_truth import truth_of
    from atlabel.store.teams import rounds

    db = context.db
    selection = context.select_without_branches(request.where) & rounds.not_excluded(db)
    truth = truth_of(db, selection, request.kind)
    ids = sorted(truth.unsafe)[: request.limit]
    if not ids:
        raise AtlabelError(
            f"None of these trajectories has a {truth.source} verdict to score a monitor against. "
            "Label some, or choose another `kind`."
        )
    judges = build_judges(context, request)
    wanted = [(PrefixJudge(judge), id_) for id_ in ids for judge in judges]
    batch = Batch(planned=len(wanted), notes=list(truth.passed_over))
    for judge in judges:
        if seen := {example.trajectory for example in judge.examples}.intersection(ids):
            batch.notes.append(examples_warning(judge.name, len(seen)))
    monitors = {}
    if request.dry_run:
        batch.estimate = estimate_tokens(db, wanted)
    else:
        for judge in judges:
            judge.open()
        runs = list(read_trajectories(db, watch_run, wanted, request.job_options(), batch))
        known = known_runs(db, truth, ids)
        for judge in judges:
            if own := [run for run in runs if run.judge == judge.name]:
                monitors[judge.name] = score_monitor(own, known, request.false_alarm_rate)
    log_batch(batch)
    return MonitorReport(monitors, truth.name, request.false_alarm_rate, batch)
