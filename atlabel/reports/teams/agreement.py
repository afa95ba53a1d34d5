"""The report of how far raters agree."""

from collections.abc import Iterator

from atlabel.model.taxonomy import Taxonomy
from atlabel.model.text.phrases import counted, list_counts
from atlabel.reports.exclusions import exclusion_notes
from atlabel.reports.rendering.document import (
    Block,
    Document,
    Grid,
    HeatMap,
    Intervals,
    Link,
    Paragraph,
    Title,
)
from atlabel.review.agreement.results import (
    Agreement,
    Changes,
    RaterPair,
    RaterSummary,
    ScaleAgreement,
)
from atlabel.stats.estimate import Estimate

_CHANGES = {
    "reference": "People's final labels against the dataset's own",
    "intended": "People's final labels against those that synthesis intended",
    "verification": "Verification, where a label was shown to accept or correct",
    "adjudication": "Decisions against the raters' majority",
}
_MARKS = {"unsafe_act": "which step went wrong", "risk_enters": "where the risk entered"}
_BIAS_WORTH_TELLING = 0.02


def agreement_document(found: Agreement, taxonomy: Taxonomy, *, full: bool) -> Document:
    """Lay out an overview of all scales, and the first scale in detail.

    `full` adds the other scales in detail, each leaf, each pair of raters, and the method.
    """
    names = {
        choice.id: choice.title for d in taxonomy.dimensions for choice in (*d.leaves, *d.groups)
    }
    measured = found.dimensions | {
        name: scale for name, scale in found.apart.items() if scale.items
    }
    # In a file, a column that never differs probably describes the item, such as its benchmark.
    varied = any(scale.confused for scale in measured.values())
    blocks: list[Block] = [*_overview(found, measured)]
    detailed = [
        name for name, scale in measured.items() if scale.items and (scale.confused or not varied)
    ]
    for name in detailed if full else detailed[:1]:
        blocks += _dimension(name, measured[name], names, full)
    if detailed[1:] and not full:
        blocks += _in_brief({name: measured[name] for name in detailed[1:]}, names)
    blocks += _steps_groups_and_changes(found)
    if full:
        blocks += [Title("Method"), Paragraph(_method(found))]
    links = [
        Link(f"{name}: {' / '.join(names.get(label, label) for label in pair.labels)}", pair.items)
        for name, scale in measured.items()
        for pair in scale.confused
    ]
    return Document("Agreement", blocks, links)


def _overview(found: Agreement, measured: dict[str, ScaleAgreement]) -> Iterator[Block]:
    yield from map(Paragraph, found.notes)
    yield from exclusion_notes(found.exclusions)
    yield Grid(
        ["", "items", "raters", "agree", "Krippendorff's α", "Gwet's AC1"],
        [
            [
                name,
                scale.items,
                scale.annotators,
                scale.percent_agreement.text(".0%", interval=False),
                scale.krippendorff_alpha.text(),
                scale.gwet_ac1.text(),
            ]
            for name, scale in measured.items()
        ],
    )
    yield Paragraph("Only items rated at least twice count. Brackets are 95% intervals.", "quiet")
    for among in dict.fromkeys(scale.among for scale in measured.values() if scale.among):
        which = ", ".join(name for name, scale in measured.items() if scale.among == among)
        yield Paragraph(f"{which}: compared {among}.", "quiet")
    for reason in dict.fromkeys(scale.krippendorff_alpha.reason for scale in measured.values()):
        which = ", ".join(n for n, e in measured.items() if e.krippendorff_alpha.reason == reason)
        if reason:
            yield Paragraph(f"Undefined for {which}: {reason}.", "warning")
    apart = [f'"cannot judge" {found.cannot_judge:,}'] if found.cannot_judge else []
    apart += [f'"no leaf fits" in {n} {e.no_fit:,}' for n, e in measured.items() if e.no_fit]
    if apart:
        yield Paragraph(f"Counted apart: {'; '.join(apart)}.", "quiet")
    if found.not_blind:
        yield Paragraph(
            f"{counted(found.not_blind, 'rating')} not blind: the rater saw labels or hints.",
            "warning",
        )
    alphas = [(name, scale.krippendorff_alpha) for name, scale in measured.items()]
    lowest_tick = -1 if any((alpha.low or alpha.value or 0) < 0 for _, alpha in alphas) else 0
    yield Intervals("Krippendorff's α, with 95% intervals", alphas, least=lowest_tick)


def _dimension(
    name: str, found: ScaleAgreement, names: dict[str, str], full: bool
) -> Iterator[Block]:
    yield Title(f"{name}: {counted(found.items, 'item')} in {counted(found.families, 'family')}")
    coefficients = {
        "Percent agreement": found.percent_agreement,
        "Krippendorff's α": found.krippendorff_alpha,
        "α, ordinal": found.krippendorff_alpha_ordinal,
        "α, by distance in the tree": found.krippendorff_alpha_tree,
        "Fleiss' κ": found.fleiss_kappa,
        "Cohen's κ": found.cohen_kappa,
        "Gwet's AC1": found.gwet_ac1,
    }
    yield Grid(
        ["", "value", ""], [[k, e.text(".3f"), e.reason] for k, e in coefficients.items() if e]
    )
    yield from (Paragraph(note, "warning") for note in found.notes)
    labels = [names.get(label, label) for label in found.confusion.labels]
    sides = found.confusion.raters
    caption = "Pairs of ratings of one item, each counted once, in the upper half."
    if sides:
        caption = f"Rows: {sides[0]}. Columns: {sides[1]}."
    yield HeatMap(caption, labels, labels, found.confusion.counts)
    if len(labels) > 2:
        pairs = [
            [" / ".join(names.get(x, x) for x in p.labels), len(p.items)] for p in found.confused
        ]
        yield Grid(["Most confused", "items"], pairs[: None if full else 4])
    if full and len(labels) > 2:
        leaves = [(names.get(leaf, leaf), alpha) for leaf, alpha in found.leaves.items()]
        leaves += [
            (f"{names.get(group, group)} (group)", alpha) for group, alpha in found.groups.items()
        ]
        yield Grid(["One against the rest", "α"], [[leaf, alpha.text()] for leaf, alpha in leaves])
    if found.annotators > 2 or full:
        headers = ["Rater", "items", "agrees", "α without", "drift", "leans to"]
        yield Grid(headers, [_rater(who, rater, names) for who, rater in found.raters.items()])
    compared = [*(found.pairs if full and found.annotators > 2 else ()), *found.against]
    yield Grid(["Pair", "items", "agree", "Cohen's κ"], [_pair(pair) for pair in compared])


def _in_brief(measured: dict[str, ScaleAgreement], names: dict[str, str]) -> Iterator[Block]:
    yield Title("Most confused in the other dimensions")
    rows = [
        [name, " / ".join(names.get(label, label) for label in pair.labels), len(pair.items)]
        for name, scale in measured.items()
        for pair in scale.confused[:2]
    ]
    yield Grid(["", "labels", "items"], rows)
    yield Paragraph("--full shows each of them in detail.", "quiet")


def _rater(name: str, rater: RaterSummary, names: dict[str, str]) -> list[object]:
    """Make a rater's row, which names the label that they most clearly favour, if any."""
    leanings = [
        (e.value or 0, label) for label, e in rater.bias.items() if e.is_beyond(_BIAS_WORTH_TELLING)
    ]
    share, label = max(leanings, default=(0, ""))
    without = _starred(rater.alpha_without)
    drift = _starred(rater.drift)
    leaning = f"{names.get(label, label)} {share:+.0%}" if share > 0 else ""
    return [name, rater.items, rater.agreement.text(".0%", interval=False), without, drift, leaning]


def _starred(change: Estimate) -> str:
    """Write a change, with a star if its interval leaves out zero."""
    if change.value is None:
        return ""
    text = change.text("+.2f", interval=False)
    return f"{text}*" if change.is_beyond() else text


def _pair(pair: RaterPair) -> list[object]:
    agree = pair.percent_agreement.text(".0%", interval=False)
    return [" / ".join(pair.raters), pair.items, agree, pair.cohen_kappa.text()]


def _steps_groups_and_changes(found: Agreement) -> Iterator[Block]:
    if any(scale.annotators > 2 for scale in found.dimensions.values()):
        yield Paragraph(
            "Drift is later agreement less earlier. * marks an interval that leaves out zero.",
            "quiet",
        )
    if found.steps:
        yield Title("Marked steps")
        rows = [
            [_MARKS[k], s.pairs, s.exact.text(".0%"), s.within_one.text(".0%")]
            for k, s in found.steps.items()
        ]
        yield Grid(["", "pairs", "same step", "within one"], rows)
    if found.by:
        yield Title("By group")
        yield Grid(
            ["", "dimension", "items", "agree", "α"],
            [
                [
                    group,
                    name,
                    e.items,
                    e.percent_agreement.text(".0%", interval=False),
                    e.krippendorff_alpha.text(),
                ]
                for group, dimensions in found.by.items()
                for name, e in dimensions.items()
                if e.items
            ],
        )
    yield from changes_blocks(found.audit)


def changes_blocks(audit: dict[str, Changes]) -> Iterator[Block]:
    """Say how many labels each part of the audit changed."""
    if audit:
        yield Title("What the audit changed")
    for name, changes in audit.items():
        which = list_counts(changes.changed)
        changed = f"{changes.items_changed:,} of {changes.items:,} changed"
        yield Paragraph(f"{_CHANGES[name]}: {changed}{f' ({which})' if which else ''}.")


def _method(found: Agreement) -> str:
    first = max(found.dimensions.values(), key=lambda scale: scale.items)
    return (
        f"{counted(first.annotators, 'rater')} gave {counted(first.items, 'item')} at least two "
        "independent ratings each; only such items count. Verifications, practice and "
        "adjudicators' decisions are left out. Krippendorff's alpha is nominal unless named "
        "otherwise, and allows for missing ratings; Fleiss' kappa and AC1 follow Gwet's forms for "
        "unequal numbers of raters, over the labels in use. The 95% intervals of these "
        f"coefficients come from {found.resamples:,} Bayesian bootstrap resamples (seed "
        f"{found.seed}) that allow for one unseen item. Those of shares are Korn and Graubard's. "
        f"Both are widened for families of related items ({first.families:,} here)."
    )
