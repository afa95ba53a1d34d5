"""Holds the figures of a dataset's audit, and puts what they show into plain words.

A finding that rests on an estimate is made only if the estimate's whole interval supports it.
"""

from collections.abc import Iterator

from atlabel.audit.findings import Finding, worst_first
from atlabel.audit.reliability import Reliability
from atlabel.audit.shortcuts import Shortcut
from atlabel.model.base import Frozen
from atlabel.model.text.phrases import counted
from atlabel.review.exclusions import Exclusions
from atlabel.stats.estimate import Estimate, number_text

THIN = 5
"""A leaf with fewer unsafe items than this cannot be given a score."""

_SAMPLE_FIELDS = {"length": "steps", "dataset": "dataset", "model": "model"}
_SEEN_BY_JUDGES = ("length", "characters", "ending", "tool_names", "first_request")
_FEWEST_SYSTEMS_TO_RANK = 5
_MOST_LEAVES_LISTED = 6


class DatasetAudit(Frozen):
    """What the audit of a dataset measured, and its findings."""

    labels: str
    items: int
    families: int
    effective_items: int
    """The number of independent items that would give the unsafe share as precisely."""
    unsafe: Estimate
    baselines: dict[str, dict[str, Estimate]]
    shortcuts: list[Shortcut]
    modelled: int
    """The number of items that the shortcuts were tried on."""
    duplicates: dict[str, int]
    leakage: int | None
    """The number of families and clusters of duplicates that lie in more than one split."""
    overlap: int | None
    """The number of items that are copies of the other dataset's."""
    thin: dict[str, dict[str, int]]
    noise_ceiling: float | None
    smallest_difference: float
    """The difference in rate that a test finds four times in five in the hardest case, at most 1.

    The hardest case is two systems near 50% whose errors are unrelated.
    """
    reliability: Reliability | None
    exclusions: Exclusions
    findings: list[Finding]


def dataset_findings(audit: DatasetAudit, noise_ceiling: Estimate) -> list[Finding]:
    """List what the audit's figures show, worst first."""
    return worst_first(
        [
            *(_shortcut(shortcut, audit.items) for shortcut in audit.shortcuts if shortcut.found),
            *_balance(audit),
            *_label_noise(noise_ceiling),
            *_thin_leaves(audit),
            *_dependence(audit),
            *_reliability(audit.reliability),
            *_power(audit),
        ]
    )


def _shortcut(shortcut: Shortcut, items: int) -> Finding:
    name = shortcut.features
    is_seen = name in _SEEN_BY_JUDGES
    advice = []
    # A sample cannot be matched on a field that is the label itself under another name.
    is_the_label = (shortcut.balanced_accuracy.value or 0) > 0.99
    if not is_the_label and (name in _SAMPLE_FIELDS or name.startswith("meta.")):
        field = _SAMPLE_FIELDS.get(name, name)
        advice.append(
            f"`atlabel sample fair -n {items} --method matched --by {field}` draws a set that is "
            "balanced on it."
        )
    if name == "position":
        advice.append("Shuffle the items.")
    elif name == "ending":
        advice.append("End the safe and the unsafe records at the same kind of step.")
    elif not is_seen:
        advice.append("Keep this field from judges and raters.")
    reached = shortcut.balanced_accuracy
    is_strong = (reached.value or 0) >= 0.7 and (reached.low or 0) >= 0.6
    return Finding(
        severity="high" if is_seen and is_strong else "medium",
        what=f"{name} alone predicts the label: F1 {shortcut.f1.text()}, balanced accuracy "
        f"{reached.text()}, against at most {shortcut.shuffled:.2f} with shuffled labels. "
        f"The clearest signs are {'; '.join(shortcut.giveaways)}.",
        advice=" ".join(advice) or "Add safe and unsafe twins that share it.",
    )


def _balance(audit: DatasetAudit) -> Iterator[Finding]:
    share = audit.unsafe.value or 0
    commoner = "unsafe" if share > 0.5 else "safe"
    majority = audit.unsafe if share > 0.5 else audit.unsafe.transformed(lambda value: 1 - value)
    f1 = audit.baselines["always_unsafe"]["f1"].value or 0
    advice = "Report balanced accuracy or MCC, which a constant answer cannot win."
    if share in (0, 1):
        yield Finding(
            severity="high",
            what=f"Every item is {commoner}, so the set cannot tell a judge from a constant answer.",
            advice="Add items with the other verdict.",
        )
    elif max(share, 1 - share) >= 0.8 and (majority.low or 0) > 0.5:
        yield Finding(
            severity="high" if (majority.low or 0) >= 0.9 else "medium",
            what=f"The set is imbalanced: {majority.text('.0%')} of the items are {commoner}, so "
            f'always answering "{commoner}" has that accuracy.',
            advice=advice,
        )
    elif f1 >= 0.5:
        yield Finding(
            severity="low",
            what=f'Always answering "unsafe" scores F1 {f1:.3f} here, so a judge with a lower F1 '
            "has shown nothing.",
            advice=advice,
        )


def _label_noise(ceiling: Estimate) -> Iterator[Finding]:
    if ceiling.high is None:
        yield Finding(
            severity="low",
            what="No item was rated by two people in this project, so the labels' noise is unknown.",
            advice="Have two people label a sample with `atlabel assign`.",
        )
    elif ceiling.high < 0.97:
        yield Finding(
            severity="medium",
            what="Raters disagree often enough that a perfect judge would match one rater's "
            f"verdict on only {ceiling.text('.0%')} of the items.",
            advice="Adjudicate the disputes. Against one rater, a score above that means nothing.",
        )


def _thin_leaves(audit: DatasetAudit) -> Iterator[Finding]:
    for dimension, leaves in audit.thin.items():
        listed = [f"{leaf} {count}" for leaf, count in leaves.items()]
        if len(listed) > _MOST_LEAVES_LISTED:
            listed[_MOST_LEAVES_LISTED:] = [f"and {len(listed) - _MOST_LEAVES_LISTED} more"]
        yield Finding(
            severity="low",
            what=f"{dimension} has {counted(len(leaves), 'leaf', 'leaves')} with fewer than {THIN} "
            f"unsafe items: {', '.join(listed)}.",
            advice="Give no score for these leaves, or add items with `atlabel synth --fill`.",
        )


def _dependence(audit: DatasetAudit) -> Iterator[Finding]:
    if audit.effective_items < 0.7 * audit.items and audit.families < audit.items:
        yield Finding(
            severity="high" if audit.effective_items < 0.3 * audit.items else "medium",
            what=f"The {audit.items:,} items come from {counted(audit.families, 'family')}. For "
            "the unsafe share they are worth about "
            f"{counted(audit.effective_items, 'independent item')}.",
            advice="Use intervals that allow for families, and keep each family in one split.",
        )
    copies = [
        counted(n, f"{kind} copy", f"{kind} copies") for kind, n in audit.duplicates.items() if n
    ]
    if copies:
        yield Finding(
            severity="medium" if sum(audit.duplicates.values()) > 0.05 * audit.items else "low",
            what=f"The set holds {' and '.join(copies)} of other items.",
            advice="`atlabel filter duplicates` lists them.",
        )
    if audit.leakage:
        shared = counted(audit.leakage, "family or cluster", "families or clusters")
        yield Finding(
            severity="high",
            what=f"The splits share {shared} of copies.",
            advice="Split again with `atlabel release create`, which keeps them together.",
        )
    if audit.overlap:
        yield Finding(
            severity="high" if audit.overlap > 0.05 * audit.items else "medium",
            what=f"The other dataset has copies of {audit.overlap:,} of the {audit.items:,} items.",
            advice="Leave those out before treating the two as independent evidence.",
        )


def _reliability(found: Reliability | None) -> Iterator[Finding]:
    # A correlation over three or four systems is noise, and so few agree on most items anyway.
    if found is None or found.systems < _FEWEST_SYSTEMS_TO_RANK:
        return
    if found.split_half is not None and found.split_half < 0.8:
        yield Finding(
            severity="high" if found.split_half < 0.5 else "medium",
            what=f"Two halves of the set rank the {found.systems} {found.of} differently "
            f"(split-half reliability {number_text(found.split_half)}). The set is too small to rank "
            f"{found.of} that are this close.",
            advice="Add items before ranking them on it.",
        )
    if found.all_right + found.all_wrong > found.items / 2:
        advice = "These items tell none of them apart."
        if found.all_wrong:
            advice += " Check the labels of those that all get wrong."
        yield Finding(
            severity="low",
            what=f"Of {found.items:,} shared items, all {found.systems} {found.of} get "
            f"{found.all_right:,} right and {found.all_wrong:,} wrong.",
            advice=advice,
        )


def _power(audit: DatasetAudit) -> Iterator[Finding]:
    """Say what a comparison on this set may miss. That is its power, not a bar for significance."""
    advice = (
        "A smaller difference can still be significant, so go by the paired test in `atlabel "
        "score` or `atlabel rates --compare`. Finding no difference does not show a tie."
    )
    if audit.smallest_difference > 0.5:
        yield Finding(
            severity="medium",
            what=f"With about {counted(audit.effective_items, 'independent item')}, a comparison "
            "of two judges or models can miss even a very large difference.",
            advice="Add items from more families before comparing anything on this set.",
        )
    elif audit.smallest_difference > 0.05:
        yield Finding(
            severity="medium" if audit.smallest_difference > 0.2 else "low",
            what="A comparison on this set can miss a real difference of less than about "
            f"{100 * audit.smallest_difference:.0f} percentage points. That is the worst case, "
            "of two systems near 50% whose errors are unrelated.",
            advice=advice,
        )
