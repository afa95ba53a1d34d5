"""Describes how a batch of jobs went."""

from collections.abc import Sequence

from atlabel.llm.jobs import Batch
from atlabel.model.text.phrases import counted


def batch_summary(batch: Batch, noun: str, outcomes: Sequence[str] = ()) -> list[str]:
    """Return the lines that sum up a batch. `noun` is what one of its jobs is called."""
    verb = "was" if batch.skipped == 1 else "were"
    before = f"; {batch.skipped:,} {verb} done before" if batch.skipped else ""
    if batch.estimate is not None:
        return [
            f"Would do {counted(batch.planned, noun)}, for roughly {batch.estimate:,} tokens{before}.",
            *batch.notes,
        ]
    lines = [
        f"Finished {counted(batch.done, noun)}{before}; {batch.failed:,} failed; {batch.tokens:,} tokens."
    ]
    lines += [
        f"  {count:>6,}  {outcome.replace('_', ' ')}"
        for outcome, count in batch.counts.most_common()
    ]
    lines += outcomes
    lines += [f"Failed: {error['job']}: {error['message']}" for error in batch.errors[:5]]
    if batch.stopped:
        lines.append(f"Stopped, because {batch.stopped}. The same command carries on.")
    return lines + batch.notes
