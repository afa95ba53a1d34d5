"""Lists the versions of prompts, and reports how two of them differ."""

from collections.abc import Mapping, Sequence

from atlabel.judges.improvement.comparison import PromptComparison
from atlabel.judges.improvement.history import UsedPrompt
from atlabel.model.identity import SHORT_ID
from atlabel.reports.figures import p_text
from atlabel.reports.rendering.document import Block, Document, Grid, Link, Paragraph, Title

_MOST_CHANGES_LISTED = 50


def versions_document(histories: Mapping[str, Sequence[UsedPrompt]]) -> Document:
    """List each judge's and each question's versions."""
    blocks: list[Block] = []
    for name, history in histories.items():
        rows = [
            [
                v.number,
                v.id,
                v.first_used[:16].replace("T", " "),
                len(v.prompt.examples),
                len(v.answers),
                v.model,
            ]
            for v in history
        ]
        blocks += [
            Title(name),
            Grid(["", "id", "first used", "examples", "answers", "model"], rows),
        ]
    return Document(
        "Prompts", blocks or [Paragraph("No model has been asked in this project yet.")]
    )


def comparison_document(found: PromptComparison) -> Document:
    """Give the paired difference on each set, and then the trajectories whose answers changed."""
    rows = [
        [
            name,
            s.n,
            s.old.text(".0%", interval=False),
            s.new.text(".0%", interval=False),
            s.difference.text("+.0%"),
            p_text(s.p),
        ]
        for name, s in {"test": found.test, "development": found.development}.items()
        if s.n
    ]
    blocks: list[Block] = [
        Paragraph(_conclusion(found)),
        Grid(
            ["set", "items", f"version {found.old}", f"version {found.new}", "difference", "p"],
            rows,
        ),
        Paragraph(
            f"This is the share of answers that agree with {found.against}. Examples come from the "
            "development set, so only the test set shows whether a change helps.",
            "quiet",
        ),
        *(Paragraph(warning, "warning") for warning in found.warnings),
        Title(f"{len(found.changed):,} of {found.shared:,} answers changed"),
        Grid(
            ["id", "change", "old", "new", "right", "set"],
            [
                [
                    c.trajectory[:SHORT_ID],
                    c.change,
                    c.old or "none",
                    c.new or "none",
                    c.truth,
                    c.set,
                ]
                for c in found.changed[:_MOST_CHANGES_LISTED]
            ],
        ),
    ]
    if len(found.changed) > _MOST_CHANGES_LISTED:
        blocks.append(Paragraph(f"Only the first {_MOST_CHANGES_LISTED} are listed here.", "quiet"))
    groups: dict[str, list[str]] = {}
    for item in found.changed:
        groups.setdefault(f"{item.change}, {item.set} set", []).append(item.trajectory)
    links = [Link(title, ids) for title, ids in groups.items()]
    return Document(f"{found.name}: version {found.new} against {found.old}", blocks, links)


def _conclusion(found: PromptComparison) -> str:
    difference = found.test.difference
    if difference.value is None:
        return (
            "No labelled trajectory of the test set has answers from both. Label some of is:test."
        )
    if not difference.is_beyond():
        return "The test set shows no clear difference between the two."
    return (
        f"Version {found.new} is {'better' if difference.value > 0 else 'worse'} on the test set."
    )
