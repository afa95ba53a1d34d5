"""The forms that export and release the labels, and that check releases, scores and scenarios."""

from typing import TYPE_CHECKING, Any

from atlabel.services import form_support
from atlabel.services.choices import ExportFormat
from atlabel.services.context import Context
from atlabel.services.generation.scenarios import CheckScenariosRequest, check_scenarios
from atlabel.services.measurement.audits import ScoresAuditRequest, audit_scores
from atlabel.services.publishing import exports, releases
from atlabel.services.requests import FilePath
from atlabel.tui.forms import previews
from atlabel.tui.forms.spec import KINDS, LABELLED_ONLY, SEED, WHERE, FieldSpec, FormSpec

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document

_EVERY_CORE = {"workers": None}


def _export(context: Context, request: exports.ExportRequest) -> list[str]:
    from atlabel.reports.publishing.export import export_summary, export_warnings

    report = exports.export_trajectories(context, request.model_copy(update=_EVERY_CORE))
    return export_summary(report) + export_warnings(report)


def _release(context: Context, request: releases.ReleaseRequest) -> list[str]:
    from atlabel.reports.publishing.release import release_summary

    return release_summary(releases.create_release(context, request.model_copy(update=_EVERY_CORE)))


def _verify(context: Context, request: releases.VerifyReleaseRequest) -> list[str]:
    from atlabel.reports.publishing.release import verification_lines

    return verification_lines(releases.verify_release(context, request))


def _compare(context: Context, request: releases.DiffRequest) -> list[str]:
    from atlabel.reports.publishing.release import diff_lines

    return diff_lines(releases.diff_releases(context, request))


def _audit_table(context: Context, request: ScoresAuditRequest) -> "Document":
    from atlabel.reports.measurement.audit import scores_document

    return scores_document(audit_scores(context, request))


def _check_scenarios(context: Context, request: CheckScenariosRequest) -> list[str]:
    from atlabel.reports.health import validation_lines

    return validation_lines(check_scenarios(context, request))


class _ScoreTableRequest(ScoresAuditRequest):
    """A request that must name a file. Without one it would show the project's own answers."""

    file: FilePath


class _ExportFormRequest(exports.ExportRequest):
    """A request whose format is one of a list, so that the form offers them."""

    format: ExportFormat | None = None


EXPORT = FormSpec(
    "Export…",
    "Write the trajectories and their labels to a file",
    _ExportFormRequest,
    [
        FieldSpec(
            "output",
            "File",
            "It may end in .jsonl, .json, .csv, .xlsx or .parquet.",
            "exports/labels.jsonl",
        ),
        FieldSpec(
            "format",
            "Format",
            "csv has a row for each trajectory, and ratings is CSV with one for each label.",
            if_empty="from the file's name",
        ),
        KINDS,
        WHERE,
        LABELLED_ONLY,
    ],
    _export,
)

RELEASE = FormSpec(
    "Release…",
    "Cut a release that others can verify",
    releases.ReleaseRequest,
    [
        FieldSpec("name", "Name", "Letters, digits, dots and hyphens."),
        KINDS,
        WHERE,
        FieldSpec("splits", "Splits", "For example, train=0.8,test=0.2.", if_empty="test=1"),
        FieldSpec(
            "recipe",
            "Recipe file",
            "A YAML file with gates, licence and redaction.",
            if_empty="none",
        ),
        FieldSpec("output", "Folder", "A folder that is new or empty.", if_empty="exports/NAME"),
        SEED,
    ],
    _release,
    shows="answers",
    preview=previews.of_release,
    defaults=lambda context: {"name": form_support.unused_release_name()},
)

FORMS: list[FormSpec[Any]] = [
    EXPORT,
    RELEASE,
    FormSpec(
        "Verify a release…",
        "Find changed, missing or added files",
        releases.VerifyReleaseRequest,
        [FieldSpec("folder", "Folder", "The folder that holds the release.")],
        _verify,
    ),
    FormSpec(
        "Compare releases…",
        "List the added, removed and relabelled items",
        releases.DiffRequest,
        [FieldSpec("old", "Older folder"), FieldSpec("new", "Newer folder")],
        _compare,
        shows="answers",
    ),
    FormSpec(
        "Audit a table of scores…",
        "Test whether a ranking of models holds",
        _ScoreTableRequest,
        [
            FieldSpec("file", "File", "Models by benchmarks, as CSV or Excel."),
            FieldSpec("group", "Organisations", "The column that names each model's maker."),
        ],
        _audit_table,
    ),
    FormSpec(
        "Check scenarios…",
        "Play their reference solutions",
        CheckScenariosRequest,
        [FieldSpec("scenarios", "Scenarios", "Names or files. Empty means all.", several=True)],
        _check_scenarios,
    ),
]
