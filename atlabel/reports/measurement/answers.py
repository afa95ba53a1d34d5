"""Describes questions and their answers."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from atlabel.model.identity import SHORT_ID
from atlabel.model.question import Answer, Quotation
from atlabel.model.text.phrases import counted
from atlabel.reports.rendering.safe_text import safe_line, safe_text, table
from atlabel.services.questions.answers import QuestionSummary

NOT_FOUND_STYLE = "bold red"


def counts_line(summary: QuestionSummary) -> str:
    """Say how often each answer was given, as in "yes 12, no 60"."""
    line = ", ".join(f"{name} {count:,}" for name, count in summary.counts.items())
    return line if summary.mean is None else f"{line}; mean {summary.mean:.3g}"


def summary_lines(summary: QuestionSummary) -> list[str]:
    """Say how a question was answered, and how many of the answers quote what is not there."""
    lines = [f"{summary.name}, by {summary.model}: {counts_line(summary)}."]
    if summary.misquoted:
        lines.append(
            f"Quotations that are not in the transcript: in {counted(summary.misquoted, 'answer')}. "
            f"The query answer.{summary.name}:misquoted finds them."
        )
    return lines


def quotation_place(quotation: Quotation) -> str:
    """Say where a quotation was found, or that it was not."""
    if not quotation.found:
        cited = "" if quotation.step is None else f" (cited as step {quotation.step})"
        return f"✗ not in the transcript{cited}"
    place = "outside the steps" if quotation.step is None else f"step {quotation.step}"
    if quotation.cited_step is not None:
        place += f" (cited as step {quotation.cited_step})"
    return f"✓ {place}"


def quotation_line(quotation: Quotation) -> Text:
    """Show a quotation on one line, after the result of its check."""
    place = (quotation_place(quotation), "green" if quotation.found else NOT_FOUND_STYLE)
    return Text.assemble(place, "  ", safe_line(f"“{quotation.text}”"))


def answer_block(answer: Answer) -> Iterator[RenderableType]:
    """Show one answer with its reason and its quotations."""
    parts = f"  read in {answer.parts} parts" if answer.parts > 1 else ""
    value = safe_line(answer.words, "bold")
    yield Text.assemble((answer.trajectory[:SHORT_ID], "cyan"), "  ", value, (parts, "dim"))
    lines = [safe_text(answer.reason)] if answer.reason else []
    for line in [*lines, *map(quotation_line, answer.quotations)]:
        yield Padding(line, (0, 0, 0, 4), expand=False)


def questions_tables(summaries: Sequence[QuestionSummary]) -> Iterator[RenderableType]:
    """List the questions that were asked, with their counts, and then those that could be."""
    asked = [[s.name, s.model, counts_line(s), s.misquoted] for s in summaries if s.model]
    if asked:
        yield table(["question", "model", "answers", "misquoted"], asked)
        yield Text()
    ready = [[s.name, s.type, s.text] for s in summaries if not s.model]
    if ready:
        yield table(["ready to ask", "type", "question"], ready)
