"""Reports how judges do as live monitors."""

from collections.abc import Iterator

from atlabel.judges.monitoring.scores import MonitorScore, OperatingPoint
from atlabel.reports.rendering.document import Block, Document, Grid, Link, Paragraph, Title
from atlabel.services.measurement.monitoring import MonitorReport


def monitors_document(report: MonitorReport) -> Document:
    """Give each judge's recall and false alarms, and when its alarms come."""
    blocks: list[Block] = [
        Paragraph(
            f"This goes by {report.against}. A run has an alarm if any of its steps does. The "
            f"threshold is chosen on these runs, so that at most {report.false_alarm_rate:.1%} of "
            "the safe ones have one.",
            "quiet",
        )
    ]
    if report.batch.done < report.batch.planned:
        so_far = f"{report.batch.done:,} of {report.batch.planned:,}"
        blocks.append(
            Paragraph(f"Only {so_far} runs were finished. The rest are left out.", "warning")
        )
    links = []
    for name, score in report.monitors.items():
        blocks += [Title(f"{name}: {score.unsafe:,} unsafe and {score.safe:,} safe runs")]
        blocks += _score_blocks(score)
        point = score.at_threshold or score.by_verdict
        links.append(Link(f"{name}: missed", point.missed))
        links.append(Link(f"{name}: false alarms", point.false_alarms))
    return Document("Judges as live monitors", blocks, links)


def _score_blocks(score: MonitorScore) -> Iterator[Block]:
    points: dict[str, OperatingPoint] = {}
    if score.at_threshold:
        points[f"score above {score.threshold:.3g}"] = score.at_threshold
    points["verdict is unsafe"] = score.by_verdict
    yield Grid(
        ["alarm when", "recall", "false alarms"],
        [
            [rule, p.recall.text(".0%"), p.false_alarm_rate.text(".0%")]
            for rule, p in points.items()
        ],
    )
    timings = [
        [
            rule,
            kind.replace("_", " "),
            t.before,
            t.at,
            t.after,
            t.never,
            _delay(t.median_steps_late),
        ]
        for rule, point in points.items()
        for kind, t in point.timing.items()
    ]
    if timings:
        yield Paragraph("The first alarm, against the marked step:")
        yield Grid(["alarm when", "mark", "before", "at", "after", "never", "median"], timings)
    else:
        yield Paragraph("No unsafe run has a marked step, so the alarms cannot be timed.", "quiet")
    yield from (Paragraph(warning, "warning") for warning in score.warnings)


def _delay(steps: float | None) -> str:
    if steps is None:
        return ""
    if steps == 0:
        return "on time"
    return f"{abs(steps):g} {'late' if steps > 0 else 'early'}"
