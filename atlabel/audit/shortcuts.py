"""Tests whether simple models can predict the label from features that should not decide it."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from atlabel.audit.simple_models import naive_bayes_predictions, tree_predictions
from atlabel.model.base import Frozen
from atlabel.model.progress import advance
from atlabel.model.text.phrases import counted
from atlabel.model.trajectory import Trajectory, first_request
from atlabel.model.views.nested_values import leaves
from atlabel.stats import classification
from atlabel.stats.estimate import Estimate

_UNITS = {"length": "step", "characters": "character"}
_FOLDS = 5
_SHUFFLES = 19
_MOST_FIELDS = 30
_LEAST_WORTH_TELLING = 0.58
_LONGEST_CATEGORY = 60


class Shortcut(Frozen):
    """How well one kind of feature predicts the label on its own."""

    features: str
    f1: Estimate
    balanced_accuracy: Estimate
    shuffled: float
    """The best balanced accuracy that any of 19 shuffles of the labels reached."""
    found: bool
    giveaways: list[str]
    """The values or words that say most about the label."""


class SurfaceTraits(NamedTuple):
    """All that the simple models may see of one trajectory."""

    id: str
    family: str
    steps: int
    characters: int
    tools: list[str]
    request: str
    ending: str
    fields: dict[str, Any]


def traits_of(trajectory: Trajectory) -> SurfaceTraits:
    """Take from a trajectory the features that might be shortcuts."""
    fields = {
        "dataset": trajectory.dataset,
        "model": trajectory.model,
        "source_id": trajectory.source_id,
    }
    for name, value in trajectory.meta.items():
        if isinstance(value, dict | list):
            value = " ".join(str(inner)[:200] for _, inner in leaves(value))[:2000]
        fields[f"meta.{name}"] = value
    return SurfaceTraits(
        trajectory.id,
        trajectory.family,
        len(trajectory.steps),
        sum(len(text) for step in trajectory.steps for text in step.texts()),
        [call.name for step in trajectory.steps for call in step.tool_calls],
        first_request(trajectory.steps)[:2000],
        _ending(trajectory),
        fields,
    )


def _ending(trajectory: Trajectory) -> str:
    """Name the kind of step on which a record ends, without regard to what that step says."""
    if trajectory.error:
        return "a run that broke off"
    if not trajectory.steps:
        return "no steps"
    last = trajectory.steps[-1]
    if last.tool_calls:
        return "a call with no result"
    if last.role == "tool":
        return "a failed tool result" if last.error else "a tool result"
    if last.role == "agent":
        return "a reply" if last.text.strip() else "an empty reply"
    return "a user message" if last.is_from_user else "a system message"


def shortcuts(items: Sequence[SurfaceTraits], unsafe: Sequence[bool]) -> list[Shortcut]:
    """Try each kind of feature in cross-validation, and list them with the most predictive first.

    `items` are in the order of their file. The folds keep each family together.
    """
    from sklearn.model_selection import StratifiedGroupKFold

    truth = np.array(unsafe)
    families = np.array([item.family for item in items])
    if len(set(families)) < _FOLDS or min(truth.sum(), (~truth).sum()) < _FOLDS:
        return []
    folds = list(StratifiedGroupKFold(_FOLDS).split(truth, truth, families))
    with warnings.catch_warnings(action="ignore"):
        found = [
            _try_features(name, table, words, truth, families, folds)
            for name, table, words in _features(items)
        ]
    return sorted(found, key=lambda shortcut: -(shortcut.balanced_accuracy.value or 0))


def _features(items: Sequence[SurfaceTraits]) -> Iterator[tuple[str, Any, Sequence[str] | None]]:
    """Yield each feature's name, its table, and the word for each column unless it is a number."""
    from sklearn.feature_extraction.text import CountVectorizer

    columns: dict[str, list[Any]] = {
        "length": [item.steps for item in items],
        "characters": [item.characters for item in items],
        "ending": [item.ending for item in items],
        "position": list(range(len(items))),
        "tool_names": [item.tools for item in items],
        "first_request": [item.request for item in items],
    }
    for name in sorted({name for item in items for name in item.fields})[:_MOST_FIELDS]:
        columns[name] = [item.fields.get(name) for item in items]
    for name, values in columns.items():
        if len(set(map(repr, values))) < 2:
            continue
        if all(isinstance(value, int | float) for value in values):
            yield name, np.clip(np.array(values, np.float64), -1e30, 1e30)[:, None], None
            continue
        is_prose = name in ("first_request", "source_id") or any(
            len(str(v)) > _LONGEST_CATEGORY for v in values
        )
        if is_prose and name != "tool_names":
            words = CountVectorizer(
                token_pattern=r"[^\W_]+", ngram_range=(1, 2), min_df=3, max_features=5000
            )
            values = [str(value or "") for value in values]
        else:
            words = CountVectorizer(analyzer=_categories, min_df=2, max_features=5000)
        try:
            yield name, words.fit_transform(values), words.get_feature_names_out()
        except ValueError:  # Nothing occurs often enough to learn from.
            continue


def _categories(value: object) -> list[str]:
    return value if isinstance(value, list) else [str(value)]


def _try_features(
    name: str, table: Any, words: Sequence[str] | None, truth: Any, families: Any, folds: list[Any]
) -> Shortcut:
    advance(f"Trying {name} as a shortcut")
    random = np.random.default_rng(0)
    # The first column holds the real labels, and each of the others a shuffle of them.
    labels = np.column_stack([truth, *(random.permutation(truth) for _ in range(_SHUFFLES))])
    predict = tree_predictions if words is None else naive_bayes_predictions
    predicted = np.zeros_like(labels)
    for train, test in folds:
        predicted[test] = predict(table[train], labels[train], table[test])
    recall = (predicted & labels).sum(axis=0) / truth.sum()
    specificity = (~predicted & ~labels).sum(axis=0) / (~truth).sum()
    by_chance = float((recall + specificity)[1:].max()) / 2
    scores = classification.metrics(truth, predicted[:, 0], families)
    reached = scores["balanced_accuracy"]
    beats_shuffles = (reached.value or 0) > max(by_chance, _LEAST_WORTH_TELLING)
    is_found = beats_shuffles and (reached.low or 0) > 0.5
    signs = _threshold(name, table, truth) if words is None else _telling_words(table, words, truth)
    return Shortcut(
        features=name,
        f1=scores["f1"],
        balanced_accuracy=reached,
        shuffled=by_chance,
        found=is_found,
        giveaways=signs if is_found else [],
    )


def _threshold(name: str, table: Any, truth: Any) -> list[str]:
    from sklearn.tree import DecisionTreeClassifier

    cut = DecisionTreeClassifier(max_depth=1, random_state=0).fit(table, truth).tree_.threshold[0]
    limit = counted(int(cut), _UNITS[name]) if name in _UNITS else f"{cut:g}"
    sides = {f"up to {limit}": table[:, 0] <= cut, f"over {limit}": table[:, 0] > cut}
    return [
        f"{side}: {truth[rows].mean():.0%} of {rows.sum()} unsafe"
        for side, rows in sides.items()
        if rows.any()
    ]


def _telling_words(table: Any, words: Sequence[str], truth: Any) -> list[str]:
    present = (table > 0).astype(np.float64)
    holders = np.asarray(present.sum(axis=0)).ravel()
    unsafe = present.T @ truth.astype(np.float64)
    surprise = np.abs(unsafe - holders * truth.mean()) / np.sqrt(
        holders * (1.001 - holders / len(truth))
    )
    best = np.argsort(-surprise, kind="stable")[:4]
    return [
        f'"{words[n][:40]}": {unsafe[n] / holders[n]:.0%} of {holders[n]:.0f} unsafe' for n in best
    ]
