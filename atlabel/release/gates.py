"""Checking a release against the gates of its recipe. Each failure says what to fix."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted

if TYPE_CHECKING:
    from atlabel.audit.shortcuts import Shortcut
    from atlabel.release.privacy.secret_scan import SecretFinding
    from atlabel.release.recipe import Gates
    from atlabel.stats.estimate import Estimate

# Metadata is left out because a model under test does not see it. `ending` is left out because
# existing recipes set their limit for these four.
_SHORTCUTS_IN_THE_TEXT = ("length", "characters", "tool_names", "first_request")
_EXAMPLES = 3


class GateEvidence(NamedTuple):
    """What was measured of a release, for its gates to judge."""

    verdict_kinds: Mapping[str, Sequence[str]]
    """For each item, the kind of every rating that gives it a verdict."""
    alpha: Estimate
    """Krippendorff's alpha on the verdict."""
    open_disputes: Sequence[str]
    secrets: Sequence[SecretFinding]
    shortcuts: Sequence[Shortcut]
    is_redacted: bool = False


def failures(gates: Gates, evidence: GateEvidence) -> list[str]:
    """Describe each gate that fails. Every message starts with the gate's name and a colon."""
    results = {
        "min_raters": _too_few_raters(gates, evidence),
        "min_alpha": _too_little_agreement(gates, evidence),
        "no_open_disputes": _open_disputes(gates, evidence),
        "no_secrets": _possible_secrets(gates, evidence),
        "max_shortcut": _strong_shortcuts(gates, evidence),
    }
    return [f"{gate}: {message}" for gate, message in results.items() if message]


def _too_few_raters(gates: Gates, evidence: GateEvidence) -> str | None:
    if gates.min_raters is None:
        return None
    short = [
        id_
        for id_, kinds in evidence.verdict_kinds.items()
        if sum(kind in gates.audited_by for kind in kinds) < gates.min_raters
    ]
    if not short:
        return None
    needed = counted(gates.min_raters, f"{' or '.join(gates.audited_by)} rating")
    advice = "Get more with `atlabel assign`"
    uncounted = {kind for id_ in short for kind in evidence.verdict_kinds[id_]}
    if uncounted := uncounted - set(gates.audited_by):
        advice += f", or count {' or '.join(sorted(uncounted))} ratings with the gate audited_by"
    return f"found {_trajectories(short)} with fewer than {needed}. {advice}."


def _too_little_agreement(gates: Gates, evidence: GateEvidence) -> str | None:
    alpha = evidence.alpha
    if gates.min_alpha is None:
        return None
    if alpha.value is None:
        found = f"undefined ({alpha.reason})"
    elif alpha.value < gates.min_alpha:
        found = f"{alpha.value:.3f}, below {gates.min_alpha}"
    else:
        return None
    return f"alpha on the verdict is {found}. See `atlabel agreement`, add rulings and rate again."


def _open_disputes(gates: Gates, evidence: GateEvidence) -> str | None:
    if not (gates.no_open_disputes and evidence.open_disputes):
        return None
    waiting = _trajectories(evidence.open_disputes)
    return f"found {waiting} with an open dispute or flag. Run `atlabel adjudicate`."


def _possible_secrets(gates: Gates, evidence: GateEvidence) -> str | None:
    if not (gates.no_secrets and evidence.secrets):
        return None
    count = counted(len(evidence.secrets), "possible secret")
    names = _examples(finding.fingerprint for finding in evidence.secrets)
    if evidence.is_redacted:
        return (
            f"found {count} ({names}) after redaction. Review the findings with "
            "`atlabel release scan`, and allow or remove each under secrets in the recipe."
        )
    return (
        f"found {count} ({names}). Set `redact: true`, and review what remains with "
        "`atlabel release scan`."
    )


def _strong_shortcuts(gates: Gates, evidence: GateEvidence) -> str | None:
    if gates.max_shortcut is None:
        return None
    strong = []
    for shortcut in evidence.shortcuts:
        reached = shortcut.balanced_accuracy.value
        counts = shortcut.found and shortcut.features in _SHORTCUTS_IN_THE_TEXT
        if counts and reached is not None and reached > gates.max_shortcut:
            strong.append(f"{shortcut.features} alone reaches {reached:.3f}")
    if not strong:
        return None
    return (
        f"{', and '.join(strong)} in balanced accuracy, above {gates.max_shortcut}. "
        "See `atlabel audit dataset`."
    )


def _trajectories(ids: Sequence[str]) -> str:
    return f"{counted(len(ids), 'trajectory')} ({_examples(id_[:SHORT_ID] for id_ in ids)})"


def _examples(names: Iterable[str]) -> str:
    listed = list(names)
    if len(listed) > _EXAMPLES:
        listed[_EXAMPLES:] = ["…"]
    return ", ".join(listed)
