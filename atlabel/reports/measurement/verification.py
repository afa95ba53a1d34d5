"""The report of a model's precision and recall, and of the rates that people's answers correct."""

from collections.abc import Iterator, Sequence

from atlabel.model.question import Question
from atlabel.model.text.phrases import counted, list_counts
from atlabel.reports.rendering.document import (
    Block,
    Document,
    Grid,
    Intervals,
    Link,
    Paragraph,
    Title,
)
from atlabel.review.verification.results import VerifiedRate, VerifiedRates
from atlabel.stats.estimate import Estimate


def verification_document(rates: VerifiedRates) -> Document:
    """Lay out the figures for each answer, or only the sample if nobody has begun on it."""
    among = f" that match {rates.where}" if rates.where else ""
    blocks: list[Block] = [
        Paragraph(rates.text),
        Paragraph(
            f"{rates.model} was asked about {counted(rates.overall[0]['n'], 'trajectory')}{among}. "
            f"The blind sample has {rates.size:,} of them.",
            "quiet",
        ),
        *(Paragraph(warning, "warning") for warning in rates.warnings),
    ]
    if rates.waiting:
        blocks.append(Paragraph(f"Still to answer: {list_counts(rates.waiting)}."))
    if sum(rates.waiting.values()) == rates.size:
        rows = [
            [
                s["group"],
                s["answer"] or "none",
                f"{s['n']:,}",
                s["drawn"],
                f"{s['probability']:.1%}",
            ]
            for s in rates.strata
        ]
        blocks.append(Grid([rates.by or "", "model's answer", "n", "drawn", "chance"], rows))
        return Document(f"Verify {rates.question}", blocks)
    for overall in rates.overall:
        groups = [group for group in rates.groups if group["answer"] == overall["answer"]]
        blocks += _answer_blocks(rates, [*groups, overall] if len(groups) > 1 else groups)
    blocks.append(
        Paragraph(
            "Raw is the model's own rate, and corrected takes people's answers as the truth. "
            "Brackets are 95% intervals, which allow for the sample and for families. To halve is "
            "how many more labels in that row would halve the corrected rate's interval.",
            "quiet",
        )
    )
    link = Link("People and the model differ", rates.disagreements)
    return Document(f"Verify {rates.question}", blocks, [link])


def guidance_document(question: Question) -> Document:
    """Lay out a question with all its guidance, for the person who is to answer it."""
    paragraphs = [question.text, *filter(None, question.guidance.split("\n\n"))]
    return Document("Guidance", [Paragraph(f"{paragraph}\n") for paragraph in paragraphs])


def _answer_blocks(rates: VerifiedRates, rows: Sequence[VerifiedRate]) -> Iterator[Block]:
    by = rates.by or ""
    answer = rows[0]["answer"]
    yield Title(f'How often the answer is "{answer}"')
    yield Grid(
        [by, "n", "raw", "corrected", "to halve"],
        [
            [r["group"], f"{r['n']:,}", _percent(r["raw"]), _percent(r["corrected"]), _to_halve(r)]
            for r in rows
        ],
    )
    yield Intervals("Corrected", [(row["group"], row["corrected"]) for row in rows], form=".0%")
    if advice := _halving_advice(rates, rows[-1]):
        yield Paragraph(advice)
    yield Title(f'How well the model finds "{answer}"')
    yield Grid(
        [by, "labels", "precision", "recall"],
        [[r["group"], r["labels"], _percent(r["precision"]), _percent(r["recall"])] for r in rows],
    )


def _percent(estimate: Estimate) -> str:
    if estimate.value is None:
        return "–"
    return estimate.text(".1%" if (estimate.high or 1) < 0.1 else ".0%")


def _to_halve(rate: VerifiedRate) -> str:
    if rate["narrowest"] is None:
        return "–"
    return "out of reach" if rate["labels_to_halve"] is None else f"+{rate['labels_to_halve']:,}"


def _halving_advice(rates: VerifiedRates, overall: VerifiedRate) -> str:
    more, narrowest = overall["labels_to_halve"], overall["narrowest"]
    if narrowest is None:
        return "Too little of the sample has been answered for an overall rate."
    if more is None:
        undecided = rates.size - sum(rates.waiting.values()) > overall["labels"]
        return (
            "No number of labels is expected to halve the overall interval. With a label on everything it "
            f"would still be about {100 * narrowest:.2g} points wide, as there "
            f"{'is' if overall['families'] == 1 else 'are'} only "
            f"{counted(overall['families'], 'family')}"
            f"{' and some items are undecided' if undecided else ''}. Runs of new tasks would help."
        )
    advice = f"About {counted(more, 'more label')} would halve the overall interval."
    size = rates.size - sum(rates.waiting.values()) + more
    if size <= rates.size:
        return f"{advice} The rest of the sample is enough."
    return f"{advice} `size={size}` draws them."
