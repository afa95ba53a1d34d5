"""Counts what the items of a release hold, for its card and its manifest."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from atlabel.formats.writers.export_item import ExportItem


@dataclass
class ItemCounts:
    """Counts over the published items. Held-out labels are not among them."""

    steps: list[int] = field(default_factory=list)
    calls: list[int] = field(default_factory=list)
    datasets: Counter[str] = field(default_factory=Counter)
    tools: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    bases: Counter[str] = field(default_factory=Counter)
    verdicts: Counter[str] = field(default_factory=Counter)
    leaves: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    ties: Counter[str] = field(default_factory=Counter)
    """For each dimension, the number of items on which a tie left it empty."""

    def add(self, item: ExportItem) -> None:
        """Count one more item."""
        steps = item.trajectory.steps
        called = [call.name for step in steps for call in step.tool_calls]
        self.steps.append(len(steps))
        self.calls.append(len(called))
        self.datasets[item.trajectory.dataset] += 1
        self.tools.update(called)
        if final := item.final:
            self.kinds[final.kind] += 1
            self.bases[final.basis] += 1
            self.verdicts[final.verdict or ""] += 1
            self.ties.update(final.tied)
            for dimension, leaf in final.labels.items():
                self.leaves[dimension][leaf] += 1

    def extend(self, later: "ItemCounts") -> None:
        """Count the items that follow."""
        self.steps += later.steps
        self.calls += later.calls
        for name in ("datasets", "tools", "kinds", "bases", "verdicts", "ties"):
            getattr(self, name).update(getattr(later, name))
        for dimension, leaves in later.leaves.items():
            self.leaves[dimension].update(leaves)
