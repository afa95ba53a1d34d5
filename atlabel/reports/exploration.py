"""Describes the groups and outliers that `explore` finds."""

from typing import TYPE_CHECKING

from atlabel.discovery.groups.exploration import Exploration, FoundGroup, GroupTrait, Outlier
from atlabel.model.identity import SHORT_ID
from atlabel.model.text.hidden_text import reveal_line
from atlabel.model.text.phrases import counted
from atlabel.reports.rendering.document import Block, Document, Grid, Paragraph, Title

if TYPE_CHECKING:
    from atlabel.services.discovery.keeping_groups import KeptGroups

_SINGULAR = {"trajectories": "trajectory", "notes": "note", "answers": "answer"}
_LONGEST_EXAMPLE = 130
_TRAITS_SHOWN = 4


def exploration_heading(found: Exploration) -> str:
    """Say what was grouped, such as "12 groups of 564 notes"."""
    return f"{counted(len(found.groups), 'group')} of {counted(found.n, _SINGULAR[found.of])}"


def group_size(found: Exploration, group: FoundGroup) -> str:
    """Give a group's size, such as "41 notes, 7%"."""
    share = group.n / found.n
    return f"{counted(group.n, _SINGULAR[found.of])}, {'under 1%' if share < 0.005 else f'{share:.0%}'}"


def trait_shares(trait: GroupTrait) -> tuple[str, str]:
    """Give a trait's share in its group, and its share outside it."""
    return f"{trait.share:.0%}", f"{trait.elsewhere:.0%}"


def outlier_text(outlier: Outlier) -> str:
    """Say what is unusual about an outlier. For a note or an answer, that is its text."""
    return "; ".join(outlier.traits) or outlier.text


def exploration_document(found: Exploration) -> Document:
    """Build the report of `explore`."""
    blocks: list[Block] = []
    for group in found.groups:
        blocks += [
            Title(f"{group.group}. {reveal_line(group.name, 200)} ({group_size(found, group)})"),
            Grid(
                ["What sets it apart", "Here", "Elsewhere"],
                [[trait.trait, *trait_shares(trait)] for trait in group.traits[:_TRAITS_SHOWN]],
            ),
            Grid(
                ["Typical", "What the agent did" if found.of == "trajectories" else "Text"],
                [[m.id[:SHORT_ID], reveal_line(m.text, _LONGEST_EXAMPLE)] for m in group.typical],
            ),
        ]
    if found.outliers:
        rows = [
            [outlier.id[:SHORT_ID], reveal_line(outlier_text(outlier), 2 * _LONGEST_EXAMPLE)]
            for outlier in found.outliers
        ]
        blocks += [Title("Outliers"), Grid(["Id", "What is unusual"], rows)]
    blocks.append(
        Paragraph("Groups are a way to look, not a finding. Read a few members of each.", "quiet")
    )
    return Document(exploration_heading(found), blocks)


def kept_lines(kept: "KeptGroups") -> list[str]:
    """Say which tags and leaves were made from groups."""
    lines = [
        f"Tagged {counted(tag.changed, 'trajectory')} as {tag.name}."
        + ("" if tag.changed == tag.trajectories else f" {tag.trajectories:,} have that tag.")
        for tag in kept.tags
    ]
    if kept.draft is not None:
        lines.append(f"Added {', '.join(kept.leaves)} to {kept.draft}.")
    return lines
