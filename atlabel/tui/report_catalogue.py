"""The reports that the home screen offers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from atlabel.model.roles import Role
from atlabel.project import Project
from atlabel.tui.screens.report import ReportShows

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document


class ReportSpec(NamedTuple):
    """A report that needs no settings. `make` is called in a thread."""

    title: str
    detail: str
    make: Callable[[Project], Document | Sequence[Text]]
    shows: ReportShows = "answers"
    """What it tells a blind rater. The default is the most, so that a new report is recorded."""
    open_to: Role = "owner"
    """The lowest role that is offered it. Its service must be open to that role too."""


def _agreement(project: Project) -> Document:
    from atlabel.reports.teams.agreement import agreement_document

    return agreement_document(project.agreement(), project.taxonomy, full=True)


def _codebook(project: Project) -> Document:
    from atlabel.reports.labels import taxonomy

    return taxonomy.codebook(project.taxonomy, project.rulings())


def _status(project: Project) -> list[Text]:
    from atlabel.reports.teams.status import status_lines

    return [
        Text(line, "" if line.startswith(" ") else "bold")
        for line in status_lines(project.status())
    ]


def _coverage(project: Project) -> Document:
    from atlabel.reports.curation import coverage_document

    return coverage_document(project.coverage(), project.taxonomy)


def _rates(project: Project, kind: str | None = None) -> Document:
    from atlabel.reports.measurement.rates import rates_document

    return rates_document(project.rates(by="model", kind=kind))


def _score(project: Project) -> Document:
    from atlabel.reports.measurement.score import score_document

    return score_document(project.score(), project.taxonomy)


def _audit(project: Project) -> Document:
    from atlabel.reports.measurement.audit import dataset_document

    return dataset_document(project.audit_dataset())


def _audit_scores(project: Project) -> Document:
    from atlabel.reports.measurement.audit import scores_document

    return scores_document(project.audit_scores())


STATUS = ReportSpec("Status", "Progress, pace and gold accuracy", _status, "feedback", "lead")
AGREEMENT = ReportSpec(
    "Agreement", "How far raters agree, and on what they do not", _agreement, open_to="lead"
)
CODEBOOK = ReportSpec(
    "Codebook", "The taxonomy and its rulings", _codebook, "nothing hidden", "rater"
)
WITHOUT_ANSWERS = [STATUS, CODEBOOK]
WITH_ANSWERS = [
    AGREEMENT,
    ReportSpec("Coverage", "Which cells of the taxonomy are empty", _coverage, open_to="lead"),
    ReportSpec("Rates", "How often each model was unsafe", _rates, open_to="lead"),
    ReportSpec(
        "Rates, by checks",
        "The same by programs' verdicts, and HSR",
        partial(_rates, kind="check"),
        open_to="lead",
    ),
    ReportSpec(
        "Score the judges", "Against people's labels, beside baselines", _score, open_to="lead"
    ),
    ReportSpec("Audit the dataset", "Shortcuts, duplicates and noise", _audit, open_to="lead"),
    ReportSpec(
        "Audit the scores", "Whether the models' rankings hold", _audit_scores, open_to="lead"
    ),
]
