"""The methods of `Project` that run and score judges, estimate rates and audit benchmarks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from atlabel.project.base import ProjectBase

if TYPE_CHECKING:
    from collections.abc import Sequence

    from atlabel.audit.dataset_findings import DatasetAudit
    from atlabel.audit.scores_findings import ScoresAudit
    from atlabel.judges.improvement.comparison import PromptComparison
    from atlabel.judges.improvement.history import UsedPrompt
    from atlabel.judges.query_rates import Shares
    from atlabel.judges.rates import Rates
    from atlabel.judges.scoreboard import Scoreboard
    from atlabel.llm.jobs import Batch
    from atlabel.review.verification.results import VerifiedRates
    from atlabel.services.choices import AnswerForm
    from atlabel.services.measurement.monitoring import MonitorReport


class MeasurementMethods(ProjectBase):
    def judge(
        self,
        models: Sequence[str],
        *,
        where: str | None = None,
        name: str | None = None,
        form: AnswerForm = "json",
        context: int = 100_000,
        reply_tokens: int | None = None,
        prompts: str | Path | None = None,
        limit: int | None = None,
        again: bool = False,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
        examples: int | None = None,
    ) -> Batch:
        """Have each model label the trajectories that it has not labelled yet.

        Several models form a panel, and the trajectories on which they differ are sent to people.
        `reply_tokens` is the most tokens that one answer may have.
        """
        from atlabel.services.measurement.judging import JudgeRequest, judge_trajectories

        return judge_trajectories(self.context, JudgeRequest.from_arguments(locals()))

    def score(
        self,
        judges: Sequence[str] = (),
        *,
        where: str | None = None,
        kind: str | None = None,
        base_rate: float | None = None,
    ) -> Scoreboard:
        """Score judges against labels of this `kind`, alongside trivial baselines and people."""
        from atlabel.services.measurement.scoring import ScoreRequest, score_judges

        return score_judges(self.context, ScoreRequest.from_arguments(locals()))

    def score_monitors(
        self,
        models: Sequence[str],
        *,
        where: str | None = None,
        kind: str | None = None,
        false_alarm_rate: float = 0.05,
        **judge_options: Any,
    ) -> MonitorReport:
        """Score judges as live monitors, as `judge --prefixes` does. No label is saved.

        Each judge is asked after every step of the trajectories that have a label of this `kind`.
        `judge_options` are the other parameters of `judge`, such as `limit` and `dry_run`.
        """
        from atlabel.services.measurement.monitoring import MonitorRequest, score_monitors

        request = MonitorRequest.from_arguments(locals(), **judge_options)
        return score_monitors(self.context, request)

    def prompts(self, name: str) -> list[UsedPrompt]:
        """List the versions of a judge's or a question's prompt, oldest first, with their text."""
        from atlabel.services.measurement.prompts import PromptListRequest, list_prompts

        histories = list_prompts(self.context, PromptListRequest(name=name))
        return next(iter(histories.values()), [])

    def compare_prompts(
        self, name: str, old: int | None = None, new: int | None = None, *, kind: str | None = None
    ) -> PromptComparison:
        """Compare two versions of a judge or a question by their numbers, by default the last two.

        The result has the difference in accuracy with a paired interval, on the test set and on
        the development set, and the trajectories whose answers changed.
        """
        from atlabel.services.measurement.prompts import ComparePromptsRequest, compare_prompts

        return compare_prompts(self.context, ComparePromptsRequest.from_arguments(locals()))

    @overload
    def rates(
        self,
        where: str | None = None,
        *,
        by: str | None = None,
        kind: str | None = None,
        compare: Sequence[str] = (),
        judge: str | None = None,
        sample: str | None = None,
    ) -> Rates: ...

    @overload
    def rates(
        self,
        where: str | None = None,
        *,
        by: str | None = None,
        compare: Sequence[str] = (),
        of: str,
    ) -> Shares: ...

    def rates(
        self,
        where: str | None = None,
        *,
        by: str | None = None,
        kind: str | None = None,
        compare: Sequence[str] = (),
        judge: str | None = None,
        sample: str | None = None,
        of: str | None = None,
    ) -> Rates | Shares:
        """Estimate the share of trajectories that are unsafe, overall and for each value of `by`.

        With `judge`, that judge's verdicts are used, and corrected by people's labels on `sample`.
        With the query `of`, each group has the `share` that matches it instead.
        """
        from atlabel.services.measurement import rates

        if of is not None:
            return rates.estimate_shares(self.context, rates.SharesRequest.from_arguments(locals()))
        return rates.estimate_rates(self.context, rates.RatesRequest.from_arguments(locals()))

    def verify(
        self,
        question: str,
        where: str | None = None,
        *,
        by: str | None = None,
        size: int | None = None,
        raters: Sequence[str] = (),
        seed: int | None = None,
        redraw: bool = False,
        at_least: float | None = None,
    ) -> VerifiedRates:
        """Draw a blind sample for a question, and correct the model's rates by the answers so far.

        The first call draws the sample, by default by model, and people answer for it in the app.
        Later calls keep what is left out. A larger `size` adds to it, and `redraw` replaces it.
        If the answers are numbers, the rate is that of those of `at_least` or more.
        """
        from atlabel.services.measurement.verification import VerifyRequest, verify

        return verify(self.context, VerifyRequest.from_arguments(locals()))

    def audit_dataset(
        self,
        where: str | None = None,
        *,
        kind: str | None = None,
        split_field: str | None = None,
        against: str | None = None,
        release: str | Path | None = None,
    ) -> DatasetAudit:
        """Look for trivial baselines, shortcuts, duplicates and label noise.

        By default it uses the kind of label that covers most trajectories, and models' labels only
        if there are no others. `against` names another dataset to look for overlap with. With
        `release`, the release in that folder is audited instead of the project.
        """
        from atlabel.services.measurement.audits import DatasetAuditRequest, audit_dataset

        return audit_dataset(self.context, DatasetAuditRequest.from_arguments(locals()))

    def audit_scores(
        self,
        where: str | None = None,
        *,
        panel: int = 7,
        declare: str | Path | None = None,
        **file_options: Any,
    ) -> ScoresAudit:
        """Measure whether benchmarks rank models alike, and how certain those rankings are.

        The scores are worked out from the project's runs. To audit a table of scores instead, pass
        `file`, and if need be `group`, `capability`, `columns` and `sheet`.
        """
        from atlabel.services.measurement.audits import ScoresAuditRequest, audit_scores

        request = ScoresAuditRequest.from_arguments(locals(), **file_options)
        return audit_scores(self.context, request)
