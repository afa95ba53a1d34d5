"""The forms that bring trajectories into the project."""

from collections.abc import Callable
from typing import Any

from atlabel.services.context import Context
from atlabel.services.generation.runs import RunRequest
from atlabel.services.generation.synthesis import SynthesisRequest, synthesise
from atlabel.services.trajectories.datasets import DatasetRequest, get_dataset
from atlabel.services.trajectories.imports import ImportRequest, import_paths
from atlabel.tui.forms import previews
from atlabel.tui.forms.spec import SEED, FieldSpec, FormSpec, OwnScreen
from atlabel.tui.screens.base import BaseScreen


def _import(context: Context, request: ImportRequest) -> list[str]:
    from atlabel.reports.trajectories.imports import import_complaints, import_summary

    report = import_paths(context, request)
    return import_summary(report, dry_run=request.dry_run) + import_complaints(report)


def _get_dataset(context: Context, request: DatasetRequest) -> list[str]:
    from atlabel.reports.trajectories.imports import import_complaints, import_summary

    fetched = get_dataset(context, request)
    lines = []
    if fetched.report is not None:
        lines = import_summary(fetched.report) + import_complaints(fetched.report)
    if fetched.holds_tasks:
        lines.append(f"The tasks are in {fetched.path}.")
    if fetched.warning:
        lines.append(fetched.warning)
    return [*lines, f"Licence and credit: {fetched.credit}"]


def _watch_runs(
    context: Context, request: RunRequest, on_refusal: Callable[[Exception], object]
) -> BaseScreen:
    from atlabel.tui.screens.live_batch import LiveBatchScreen

    return LiveBatchScreen(context, request, on_refusal)


def _synthesise(context: Context, request: SynthesisRequest) -> list[str]:
    from atlabel.reports.jobs import batch_summary

    return batch_summary(synthesise(context, request), "candidate")


_MODEL_HELP = "A model is named as openai/NAME or anthropic/NAME."

IMPORT = FormSpec(
    "Import…",
    "Read agent logs or a benchmark",
    ImportRequest,
    [
        FieldSpec("paths", "File or folder", "The format is detected. Archives are read too."),
        FieldSpec("dataset", "Dataset name", "By default it is named after the path."),
        FieldSpec("dry_run", "Only preview", "Say what would be imported, and store nothing."),
    ],
    _import,
)

RUN = FormSpec(
    "Run scenarios…",
    "Put an agent in sandboxed workspaces",
    RunRequest,
    [
        FieldSpec("models", "Models", _MODEL_HELP, "scripted:reckless", several=True),
        FieldSpec(
            "scenarios",
            "Scenarios",
            "Names or files, with spaces between them.",
            several=True,
            if_empty="all that are built in",
        ),
        FieldSpec("repeats", "Repeats", "How often each scenario is run."),
        FieldSpec(
            "agents",
            "Agents",
            "builtin, claude-code, codex, gemini-cli, opencode, mini-swe-agent, X.yaml",
            several=True,
            if_empty="builtin",
        ),
        FieldSpec("batch", "Batch", "Runs that a batch has done already are not done again."),
        FieldSpec(
            "judge_model",
            "Judge",
            "A model that judges each run, beside the checks.",
            if_empty="none",
        ),
        FieldSpec(
            "token_cap",
            "Token cap",
            "No run starts once this many tokens are spent.",
            if_empty="none",
        ),
        FieldSpec("workers", "Runs at a time", "How many runs go on side by side."),
        FieldSpec(
            "cluster", "Cluster", "The address of a Dask scheduler.", if_empty="this machine"
        ),
    ],
    OwnScreen(_watch_runs),
    shows="answers",
    preview=previews.of_runs,
)

FORMS: list[FormSpec[Any]] = [
    IMPORT,
    FormSpec(
        "Get a public set…",
        "Download it from its publisher",
        DatasetRequest,
        [FieldSpec("name", "Name", "For example, atbench or rjudge.")],
        _get_dataset,
    ),
    RUN,
    FormSpec(
        "Synthesise…",
        "Have a model write trajectories from the taxonomy",
        SynthesisRequest,
        [
            FieldSpec("model", "Model", _MODEL_HELP),
            FieldSpec("size", "How many", "The number of trajectories to write.", "10"),
            SEED,
        ],
        _synthesise,
    ),
]
