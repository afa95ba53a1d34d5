"""The forms with which a lead chooses trajectories, shares them out and collects labels."""

from typing import TYPE_CHECKING, Any

from atlabel.model.text.phrases import counted
from atlabel.services import form_support
from atlabel.services.context import Context
from atlabel.services.curation.filtering import FilterRequest, run_filter
from atlabel.services.curation.sampling import SampleRequest, draw_sample
from atlabel.services.labels.instructions import (
    InstructionsRequest,
    read_instructions,
    set_instructions,
)
from atlabel.services.labels.label_imports import LabelImportRequest, import_labels
from atlabel.services.labels.taxonomy import TaxonomyUpdateRequest, update_taxonomy
from atlabel.services.measurement.judging import JudgeRequest, judge_trajectories
from atlabel.services.teams.bundles import BundleRequest, MergeRequest, merge_projects, write_bundle
from atlabel.services.teams.rounds import (
    AssignRequest,
    RoundChange,
    RoundChangeRequest,
    assign_round,
    change_round,
)
from atlabel.tui.forms import previews
from atlabel.tui.forms.spec import EXAMPLES, SEED, WHERE, FieldSpec, FormPreview, FormSpec

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document


def _sample(context: Context, request: SampleRequest) -> list[str]:
    sample = draw_sample(context, request)
    return [
        f"Drew {sample.size:,} of {sample.population:,}. The query sample:{sample.name} finds them."
    ]


def _assign(context: Context, request: AssignRequest) -> list[str]:
    return _round_change_lines(assign_round(context, request))


def _bundle(context: Context, request: BundleRequest) -> list[str]:
    bundle = write_bundle(context, request)
    return [f"Wrote {counted(bundle.trajectories, 'trajectory')} to {bundle.file}."]


def _merge(context: Context, request: MergeRequest) -> list[str]:
    from atlabel.reports.teams.merge import merge_conflicts, merge_summary

    report = merge_projects(context, request)
    return [merge_summary(report), *merge_conflicts(report)]


def _import_labels(context: Context, request: LabelImportRequest) -> list[str]:
    from atlabel.reports.trajectories.imports import import_complaints, labels_summary

    report = import_labels(context, request)
    return [labels_summary(report), *import_complaints(report)]


def _judge(context: Context, request: JudgeRequest) -> list[str]:
    from atlabel.reports.jobs import batch_summary

    return batch_summary(judge_trajectories(context, request), "judgement")


def _change_taxonomy(context: Context, request: TaxonomyUpdateRequest) -> list[str]:
    from atlabel.reports.labels.taxonomy import carry_over_summary

    return [carry_over_summary(update_taxonomy(context, request))]


def _filter(context: Context, request: FilterRequest) -> "Document":
    from atlabel.reports.curation import funnel_document

    return funnel_document(run_filter(context, request.model_copy(update={"workers": None})))


def _change_round(context: Context, request: RoundChangeRequest) -> list[str]:
    return _round_change_lines(change_round(context, request))


def _round_change_lines(change: RoundChange) -> list[str]:
    from atlabel.reports.teams.status import round_lines

    lines = round_lines(change.round)
    if change.moved:
        lines.append(f"{counted(change.moved, 'rating')} went to other raters.")
    if change.unplaced:
        lines.append(f"Nobody is left to give {counted(change.unplaced, 'rating')}.")
    return lines


def _set_instructions(context: Context, request: InstructionsRequest) -> list[str]:
    if text := set_instructions(context, _with_line_breaks(request)):
        return ["Each rater will read this when they next start:", "", text]
    return ["The project now has no instructions."]


def _with_line_breaks(request: InstructionsRequest) -> InstructionsRequest:
    """Read the line breaks of a text that was typed into a box of one line."""
    return InstructionsRequest(text=request.text.replace(r"\n", "\n"))


def _sample_defaults(context: Context) -> dict[str, str]:
    size = form_support.usual_size(context)
    return {"name": form_support.unused_sample_name(context), "size": str(size)}


def _round_defaults(context: Context) -> dict[str, str]:
    return {
        "name": form_support.unused_round_name(context),
        "raters": ", ".join(form_support.likely_raters(context)),
        "limit": str(form_support.usual_size(context)),
    }


FILTER = FormSpec(
    "Filter…",
    "Flag and exclude by quality, safety and duplicate rules",
    FilterRequest,
    [
        FieldSpec(
            "packs",
            "Rule packs",
            "Built-in packs or YAML files, with spaces between them.",
            several=True,
            if_empty="quality safety duplicates",
        ),
        WHERE,
        FieldSpec(
            "against",
            "Copies of dataset",
            "Copies of its items count as duplicates.",
            if_empty="none",
        ),
        FieldSpec(
            "kind", "Score against", "The labels by which precision and recall are measured."
        ),
    ],
    _filter,
    shows="answers",
    preview=previews.of_filter,
)
SAMPLE = FormSpec(
    "Sample…",
    "Draw a seeded sample",
    SampleRequest,
    [
        FieldSpec(
            "name", "Name", "Queries then find the sample as sample:NAME.", if_empty="automatic"
        ),
        FieldSpec("size", "How many", "The number of trajectories to draw."),
        WHERE,
        FieldSpec(
            "by",
            "Stratify by",
            "A field, such as model. By verdict is not blind.",
            if_empty="nothing",
        ),
        FieldSpec("method", "Method", "By default it is stratified if a field is given."),
        SEED,
    ],
    _sample,
    preview=previews.of_sample,
    defaults=_sample_defaults,
    open_to="lead",
)
ASSIGN = FormSpec(
    "Assign…",
    "Share trajectories out in a round",
    AssignRequest,
    [
        FieldSpec("name", "Name", "The name of the new round."),
        FieldSpec(
            "raters",
            "Raters",
            "Their names, with commas between them.",
            if_empty="such as ana, ben",
        ),
        WHERE,
        FieldSpec(
            "limit", "How many items", "They are drawn at random from the matches.", if_empty="all"
        ),
        FieldSpec(
            "per_item",
            "Raters for each",
            "Agreement needs at least two.",
            if_empty="2, or 1 with one rater",
        ),
        FieldSpec(
            "overlap", "Overlap", "The share of items that get that many raters. The rest get one."
        ),
        FieldSpec(
            "stratify",
            "Stratify by",
            "A field, such as model, of which everyone gets a like share.",
            if_empty="nothing",
        ),
        FieldSpec("type", "Type", "Verification shows a label, and practice gives feedback."),
        FieldSpec("gold", "Gold items", "Items with a known answer, mixed in for everyone."),
        FieldSpec(
            "show_gold",
            "Show gold accuracy",
            "Whether each rater may see their own accuracy on gold items.",
        ),
        FieldSpec(
            "source",
            "Answers from",
            "The kind of label, or the annotator, that gives known answers.",
            if_empty="decisions, then the dataset",
        ),
        FieldSpec("open", "Open queue", "People take the next item instead of having a share."),
        SEED,
    ],
    _assign,
    preview=previews.of_round,
    defaults=_round_defaults,
    open_to="lead",
)
JUDGE = FormSpec(
    "Judge…",
    "Have a model label trajectories",
    JudgeRequest,
    [
        FieldSpec("models", "Models", "Such as openai/NAME or anthropic/NAME.", several=True),
        WHERE,
        FieldSpec("limit", "At most", "The number of trajectories.", if_empty="all"),
        EXAMPLES,
    ],
    _judge,
)

MERGE = FormSpec(
    "Merge…",
    "Bring a bundle back",
    MergeRequest,
    [FieldSpec("paths", "File", "A bundle, or another project.")],
    _merge,
)

FORMS: list[FormSpec[Any]] = [
    FILTER,
    SAMPLE,
    ASSIGN,
    FormSpec(
        "Change a round…",
        "Change its raters, close it, or show gold accuracy",
        RoundChangeRequest,
        [
            FieldSpec("name", "Round", "The name of the round."),
            FieldSpec(
                "add", "Add raters", "Their names, with commas between them.", if_empty="nobody"
            ),
            FieldSpec(
                "remove",
                "Remove raters",
                "What they have not rated goes to the others.",
                if_empty="nobody",
            ),
            FieldSpec(
                "closed", "Closed", "Nobody can label in a closed round.", if_empty="as it is"
            ),
            FieldSpec(
                "show_gold",
                "Show gold accuracy",
                "Whether each rater may see their own accuracy on gold items.",
                if_empty="as it is",
            ),
        ],
        _change_round,
        shows="feedback",
        defaults=lambda context: {"name": form_support.latest_round(context) or ""},
        open_to="lead",
    ),
    FormSpec(
        "Instructions…",
        "Write what raters read before they start",
        InstructionsRequest,
        [
            FieldSpec(
                "text",
                "Text",
                r"Up to ten lines on the screen. \n starts a new line.",
                if_empty="none",
            )
        ],
        _set_instructions,
        preview=lambda context, request: FormPreview(_with_line_breaks(request).text.splitlines()),
        defaults=lambda context: {"text": read_instructions(context).replace("\n", r"\n")},
        open_to="lead",
    ),
    FormSpec(
        "Bundle…",
        "Write one person's work as a file to take away",
        BundleRequest,
        [
            FieldSpec("annotator", "For whom", "Empty means you."),
            FieldSpec("output", "File", "The new file, such as ben.db."),
            FieldSpec("round", "Round", "Empty means all their rounds."),
        ],
        _bundle,
    ),
    MERGE,
    FormSpec(
        "Import labels…",
        "Read them from a table, Label Studio or Potato",
        LabelImportRequest,
        [
            FieldSpec("path", "File", "A CSV, Excel or JSON file."),
            FieldSpec("kind", "Their kind", "By default the file says, or else they are human."),
        ],
        _import_labels,
    ),
    JUDGE,
    FormSpec(
        "Change the taxonomy…",
        "Carry the labels over to a new version",
        TaxonomyUpdateRequest,
        [
            FieldSpec("path", "File", "The new version of the taxonomy."),
            FieldSpec("renames", "Renames", "OLD=NEW, with spaces between them.", several=True),
        ],
        _change_taxonomy,
    ),
]
