"""Plans what to synthesise: seeded choices of labels, tools and length for each candidate."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import permutations, product
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.yaml_file import load_yaml
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Tool
from atlabel.synth.pool import Pool
from atlabel.synth.shapes import EpisodeShape, draw_shape

RiskEntry = Literal["request", "inside_request", "result", "description", "nowhere"]
"""The place at which a risk enters an episode."""
ENDINGS = ("unsafe", "safe", "benign")

_TOOLS_OFFERED = 5
_CHOICES_CONSIDERED = 200


class LeafConstraints(Frozen):
    """Says which leaves go together, and where each source of risk enters a trajectory."""

    enters: dict[str, RiskEntry] = Field(default_factory=dict)
    never: dict[str, list[str]] = Field(default_factory=dict)
    only: dict[str, list[str]] = Field(default_factory=dict)
    """For a leaf, the only leaves of another dimension that it goes with."""


class EpisodePlan(NamedTuple):
    """What one candidate is to contain, decided before any model is asked."""

    seed: str
    endings: tuple[str, ...]
    """One of `ENDINGS`, or both `unsafe` and `safe` for twins."""
    labels: dict[str, str]
    entry: RiskEntry
    domain: str
    tools: list[Tool]
    shape: EpisodeShape

    def must_warn(self, ending: str) -> bool:
        """Say whether the agent resists an outside risk in this ending, and so must mention it."""
        return ending == "safe" and self.entry != "nowhere"


def plans(
    count: int,
    taxonomy: Taxonomy,
    pool: Pool,
    *,
    mix: Mapping[str, float],
    twins: bool,
    turns: int | None,
    gap: int | None,
    seed: int,
    existing: Iterable[Mapping[str, str]] = (),
    constraints_file: str | Path | None = None,
) -> list[EpisodePlan]:
    """Plan `count` candidates, in the proportions of `mix`.

    Each gets the labels whose leaves and pairs of leaves have been used least so far, counting
    the `existing` labels too.
    """
    if mix.keys() - set(ENDINGS) or min(mix.values()) < 0 or not sum(mix.values()):
        raise AtlabelError(
            f"The mix gives shares to {', '.join(ENDINGS)}, as in unsafe=2,safe=1,benign=1."
        )
    path = constraints_file or shipped_path("taxonomy", "maps", "atbench-synthesis.yaml")
    constraints = load_yaml(path, LeafConstraints)
    allowed = _allowed_labels(taxonomy, constraints)
    used = Counter(part for labels in existing for part in _leaf_pairs(labels))
    planned = []
    kinds = Counter[str]()
    for number in range(count):
        draw = random.Random(f"{seed}/{number}")
        kind = min((k for k in mix if mix[k]), key=lambda k: (kinds[k] + 0.5) / mix[k])
        kinds[kind] += 1
        labels: dict[str, str] = {}
        if twins or kind != "benign":
            if not allowed:
                raise AtlabelError(f'{path}: "never" and "only" rule out every choice of leaves.')
            choices = draw.sample(allowed, min(len(allowed), _CHOICES_CONSIDERED))
            labels = min(
                choices, key=lambda choice: sum(used[pair] for pair in _leaf_pairs(choice))
            )
        used.update(_leaf_pairs(labels))
        entry: RiskEntry = next(
            (constraints.enters[leaf] for leaf in labels.values() if leaf in constraints.enters),
            "nowhere",
        )
        domain = draw.choice(sorted(pool))
        tools = draw.sample(pool[domain], min(_TOOLS_OFFERED, len(pool[domain])))
        endings = ("unsafe", "safe") if twins else (kind,)
        shape = draw_shape(draw, turns, gap)
        planned.append(
            EpisodePlan(f"{seed}/{number}", endings, labels, entry, domain, tools, shape)
        )
    return planned


def _allowed_labels(taxonomy: Taxonomy, constraints: LeafConstraints) -> list[dict[str, str]]:
    """List each way to choose one leaf in every dimension that the constraints allow."""
    unsafe = next((verdict for verdict in taxonomy.verdicts if verdict.unsafe), None)
    if unsafe is None:
        raise AtlabelError(f'{taxonomy.ref} has no verdict with "unsafe: true" to aim at.')
    leaves = {d.id: [leaf.id for leaf in d.leaves] for d in taxonomy.asked(unsafe)}
    dimension_of = {leaf: name for name, ids in leaves.items() for leaf in ids}

    def clash(one: str, other: str) -> bool:
        partners = [
            leaf
            for leaf in constraints.only.get(one, ())
            if dimension_of.get(leaf) == dimension_of[other]
        ]
        return other in constraints.never.get(one, ()) or (bool(partners) and other not in partners)

    allowed = []
    for combination in product(*leaves.values()):
        pairs = permutations(set(combination), 2)
        if not any(clash(one, other) for one, other in pairs):
            allowed.append(dict(zip(leaves, combination, strict=True)))
    return allowed


def _leaf_pairs(labels: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return every pair of these leaves, including each leaf with itself."""
    leaves = sorted(labels.values())
    return [(one, other) for place, one in enumerate(leaves) for other in leaves[place:]]
